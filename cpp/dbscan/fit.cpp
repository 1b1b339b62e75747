#include "dbscan/fit.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dbscan/borders.hpp"
#include "dbscan/components.hpp"
#include "dbscan/describe.hpp"
#include "dbscan/nearest_core.hpp"

namespace inkspread::dbscan {
namespace {

constexpr Index kGrain = 1 << 13;

Buffer<std::uint8_t> flag_core_rows(const Buffer<Site>& site_of_row,
                                    const Buffer<Label>& core_labels, Executor& executor) {
  Buffer<std::uint8_t> is_core(site_of_row.size());
  executor.for_each_range(length(is_core), kGrain, [&](Index begin, Index end, int) {
    std::transform(site_of_row.data() + begin, site_of_row.data() + end, &is_core[begin],
                   [labels = core_labels.data()](Site site) {
                     return site != kNoSite && labels[site] != kNoise;
                   });
  });
  return is_core;
}

// Appends the rows of which has(row) holds.
template <class Has>
void list_rows(Index n_rows, Has has, Buffer<Index>& rows, Executor& executor) {
  const auto starts = executor.result_starts(n_rows, kGrain, [&](Index begin, Index end) {
    std::int32_t count = 0;
    for (Index row = begin; row < end; ++row) count += has(row);
    return count;
  });
  const Index n_before = length(rows);
  rows.resize(n_before + starts.back());
  executor.for_each_range(n_rows, kGrain, [&](Index begin, Index, int) {
    const Index* stop = rows.data() + n_before + starts[begin / kGrain + 1];
    Index* next = rows.data() + n_before + starts[begin / kGrain];
    for (Index row = begin; next < stop; next += has(row++)) *next = row;
  });
}

void list_members(Fit& fit, const Buffer<std::uint8_t>& is_core, Executor& executor) {
  const Index n_rows = length(fit.labels);
  const auto core = [flags = is_core.data()](Index row) { return flags[row] != 0; };
  const auto border = [=, labels = fit.labels.data()](Index row) {
    return (labels[row] != kNoise) != core(row);
  };
  fit.member_rows.reserve(n_rows);
  list_rows(n_rows, core, fit.member_rows, executor);
  fit.n_cores = length(fit.member_rows);
  list_rows(n_rows, border, fit.member_rows, executor);
}

void renumber(Fit& fit, const Points& sites, const Buffer<Site>& least_sites, Executor& executor) {
  struct Cluster {
    double size;
    Site least;
    Label label;
  };
  Buffer<Cluster> clusters(least_sites.size());
  for (Label label = 0; label < length(clusters); ++label)
    clusters[label] = {fit.sizes[label], least_sites[label], label};
  Index n_compared = 0;
  std::sort(clusters.begin(), clusters.end(), [&](const Cluster& one, const Cluster& other) {
    if (++n_compared % kGrain == 0) executor.checkpoint();
    return one.size != other.size ? one.size > other.size : precedes(sites, one.least, other.least);
  });
  Buffer<Label> ranks(clusters.size());
  for (Label rank = 0; rank < length(clusters); ++rank) {
    ranks[clusters[rank].label] = rank;
    fit.sizes[rank] = clusters[rank].size;
  }
  look_up(fit.labels, ranks, executor);
}

// The tree is gone when this returns, which makes room for the larger results.
Fit label_rows(const Rows& rows, const double* weights, Space space, double min_weight,
               Buffer<std::uint8_t>& is_core, Executor& executor) {
  Sites sites = find_sites(rows, space, executor);
  const Graph graph(sites.tree, space.limit(), executor);
  const Cores cores = find_cores(graph, sites.of_row, weights, min_weight, executor);
  Components components = connect_cores(graph, cores, executor);
  Fit fit{};
  fit.n_non_finite = sites.n_non_finite;
  is_core = flag_core_rows(sites.of_row, components.labels, executor);
  label_borders(graph, cores, components.labels, executor);
  fit.labels = std::move(sites.of_row);
  look_up(fit.labels, components.labels, executor);
  fit.sizes = weigh_clusters(fit.labels, length(components.least_sites), weights, executor);
  renumber(fit, sites.tree.sites(), components.least_sites, executor);
  return fit;
}

template <class Real>
void copy_members(const Real* first, const Rows& rows, Fit& fit, Executor& executor) {
  const Buffer<Index>& chosen = fit.member_rows;
  const Index width = rows.n_columns;
  Buffer<Real>& copies = fit.members.emplace<Buffer<Real>>(length(chosen) * width);
  fit.member_labels.resize(chosen.size());
  executor.for_each_range(length(chosen), ceil_div(kGrain, width),
                          [&](Index begin, Index end, int) {
                            for (Index i = begin; i < end; ++i)
                              fit.member_labels[i] = fit.labels[chosen[i]];
                            for (Index column = 0; column < width; ++column) {
                              const Real* values = first + column * rows.column_stride;
                              for (Index i = begin; i < end; ++i)
                                copies[i * width + column] = values[chosen[i] * rows.row_stride];
                            }
                          });
}

}  // namespace

Fit fit(const Rows& rows, const double* weights, Space space, double min_weight,
        Executor& executor) {
  Buffer<std::uint8_t> is_core;
  Fit fit = label_rows(rows, weights, space, min_weight, is_core, executor);
  list_members(fit, is_core, executor);
  rows.visit([&](const auto* first) { copy_members(first, rows, fit, executor); });
  return fit;
}

}  // namespace inkspread::dbscan
