#include "semiden/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/ranking.hpp"
#include "semiden/enforce.hpp"
#include "semiden/published.hpp"
#include "semiden/robust.hpp"
#include "semiden/rounding.hpp"

namespace inkspread::semiden {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Stripes that rounding made are blurred for this step alone.
Partition expand_across_stripes(const Sites& sites, const std::vector<double>& steps,
                                const Constraints& constraints, const Settings& settings,
                                Executor& executor) {
  if (*std::max_element(steps.begin(), steps.end()) == 0) {
    return expand_robustly(sites, constraints, settings.min_cluster_size, executor);
  }
  Buffer<Site> new_site;
  const Sites blurred = move_sites(sites, dither(sites, steps, executor), new_site, executor);
  Partition partition = expand_robustly(blurred, constraints, settings.min_cluster_size, executor);
  for (Site& site : new_site) site = partition.labels[site];
  partition.labels.swap(new_site);
  return partition;
}

// Eps is a sum of k distances, which the robust algorithm turns into three mean ones. Rows that
// repeat or lie in stripes stand for the space around them, which their Eps does not show.
Buffer<double> robust_reach(const Sites& sites, const DensityLevels& levels,
                            const std::vector<double>& steps, Executor& executor) {
  const Neighbors& neighbors = sites.neighbors;
  std::vector<double> radii{0};
  for (Index site = 0; neighbors.k > 0 && site < sites.size();
       site += ceil_div(sites.size(), 1024)) {
    radii.push_back(neighbors.distances_of(site)[neighbors.k - 1]);
  }
  std::nth_element(radii.begin(), radii.begin() + length(radii) / 2, radii.end());
  const double typical = radii[radii.size() / 2];
  const double blur = std::accumulate(steps.begin(), steps.end(), 0.0) / 2;
  Buffer<double> reach(sites.size());
  in_parallel(sites.size(), executor, [&](Index site) {
    const bool repeats = sites.repeats[site] > 1 && neighbors.k > 0;
    const double cell = repeats ? std::min(typical, neighbors.distances_of(site)[0]) : 0;
    reach[site] = 3 * levels.eps[levels.level[site]] / sites.k + cell + blur;
  });
  return reach;
}

// Numbers the clusters by falling size, in the labels of both rows and sites, and returns the
// sizes.
std::vector<Index> rank_clusters(Buffer<Label>& row_labels, Partition& partition,
                                 Executor& executor) {
  std::vector<Index> sizes(partition.n_clusters, 0);
  for (const Label label : row_labels) {
    if (label != kNoise) ++sizes[label];
  }
  const std::vector<Label> ranks = labels_by_falling_size(sizes);
  for (Buffer<Label>* labels : {&row_labels, &partition.labels}) {
    in_parallel(length(*labels), executor, [&](Index i) {
      if ((*labels)[i] != kNoise) (*labels)[i] = ranks[(*labels)[i]];
    });
  }
  sizes.erase(std::remove(sizes.begin(), sizes.end(), 0), sizes.end());
  std::sort(sizes.rbegin(), sizes.rend());
  return sizes;
}

std::vector<double> find_bounds(const Rows& rows, const Buffer<Label>& labels, Index n_clusters,
                                Executor& executor) {
  const Index width = rows.n_columns;
  std::vector<double> bounds(n_clusters * 2 * width);
  for (Index i = 0; i < length(bounds); ++i)
    bounds[i] = i / width % 2 == 0 ? kInfinity : -kInfinity;
  in_order(rows.n_rows, executor, [&](Index row) {
    if (labels[row] == kNoise) return;
    double* low = &bounds[labels[row] * 2 * width];
    for (Index column = 0; column < width; ++column) {
      const double value = rows.at(row, column);
      low[column] = std::min(low[column], value);
      low[width + column] = std::max(low[width + column], value);
    }
  });
  return bounds;
}

// Unlike the mean, the densest row lies inside a cluster of any shape.
std::vector<double> find_centers(const Rows& rows, const Buffer<Label>& labels, Index n_clusters,
                                 const Buffer<double>& density, const Sites& sites,
                                 Executor& executor) {
  std::vector<double> least(n_clusters, kInfinity);
  std::vector<Index> densest(n_clusters, -1);
  const auto standing = [&](Index row) {
    return std::pair(-sites.repeats[sites.of_row[row]], sites.of_row[row]);
  };
  in_order(rows.n_rows, executor, [&](Index row) {
    const Label label = labels[row];
    if (label == kNoise || density[row] > least[label]) return;
    const bool is_tied = density[row] == least[label] && densest[label] >= 0;
    if (is_tied && standing(row) >= standing(densest[label])) return;
    least[label] = density[row];
    densest[label] = row;
  });
  std::vector<double> centers;
  for (const Index row : densest) {
    for (Index column = 0; column < rows.n_columns; ++column)
      centers.push_back(rows.at(row, column));
  }
  return centers;
}

template <class Value>
Buffer<Value> for_rows(const Buffer<Value>& of_sites, Value missing, const Sites& sites,
                       Executor& executor) {
  Buffer<Value> values(sites.of_row.size());
  in_parallel(length(values), executor, [&](Index row) {
    values[row] = sites.of_row[row] == kNoSite ? missing : of_sites[sites.of_row[row]];
  });
  return values;
}

}  // namespace

Fit fit(const Rows& rows, const Knowledge& knowledge, const Settings& settings,
        Executor& executor) {
  const Constraints constraints(rows, knowledge, executor);
  Frame frame = Frame::around(rows, settings.feature_weights);
  Sites sites = find_sites(rows, frame, settings.n_neighbors, executor);
  DensityLevels levels = find_density_levels(sites, settings.algorithm, executor);

  Partition partition;
  Buffer<double> reach;
  Index n_voters = 0;
  if (settings.algorithm == Algorithm::kPaper) {
    partition = expand_as_published(sites, levels, constraints, executor);
    drop_small_clusters(partition, sites, settings.min_cluster_size.value_or(1), executor);
    for (const Index level : levels.level) reach.push_back(levels.eps[level]);
  } else {
    const std::vector<double> steps = stripe_steps(sites, executor);
    partition = expand_across_stripes(sites, steps, constraints, settings, executor);
    reach = robust_reach(sites, levels, steps, executor);
    n_voters = sites.neighbors.k;
  }
  const std::vector<Label> of_groups = enforce(constraints, sites, n_voters, partition, executor);

  executor.stage("labelling rows");
  Buffer<Label> labels = for_rows(partition.labels, kNoise, sites, executor);
  for (const auto& member : constraints.members()) labels[member.row] = of_groups[member.group];
  std::vector<Index> sizes = rank_clusters(labels, partition, executor);
  std::vector<double> bounds = find_bounds(rows, labels, length(sizes), executor);
  for (double& density : levels.density) density /= frame.scale;
  for (double& eps : levels.eps) eps /= frame.scale;
  Buffer<double> density =
      for_rows(levels.density, std::numeric_limits<double>::quiet_NaN(), sites, executor);
  std::vector<double> centers = find_centers(rows, labels, length(sizes), density, sites, executor);
  return {std::move(labels),
          std::move(density),
          for_rows(levels.level, -1, sites, executor),
          std::move(levels.eps),
          std::move(sizes),
          std::move(centers),
          std::move(bounds),
          sites.k,
          rows.n_rows - sites.n_finite_rows,
          Predictor(std::move(frame), std::move(sites.tree), std::move(partition.labels),
                    std::move(reach))};
}

}  // namespace inkspread::semiden
