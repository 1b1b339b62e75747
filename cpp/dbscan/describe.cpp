#include "dbscan/describe.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace inkspread::dbscan {
namespace {

constexpr Index kGrain = 1 << 16;

// One column of one cluster. Offsets from `low` are halved, so that they never overflow.
struct Extent {
  double low = kInfinity;
  double high = -kInfinity;
  double scale = 0;
  std::int64_t sum = 0;
};

Buffer<Extent> measure_column(const Rows& rows, Index column, const Buffer<Label>& labels,
                              const Buffer<double>& sizes, const double* weights,
                              Executor& executor) {
  Buffer<Extent> extents(sizes.size());
  in_order(rows.n_rows, executor, [&](Index row) {
    Extent& own = extents[labels[row]];
    own.low = std::min(own.low, rows.at(row, column));
    own.high = std::max(own.high, rows.at(row, column));
  });
  for (Extent& own : extents) own.scale = std::min(0x1p1000, 1 / (own.high / 2 - own.low / 2));
  in_order(rows.n_rows, executor, [&](Index row) {
    Extent& own = extents[labels[row]];
    const double share = (weights ? weights[row] : 1) / sizes[labels[row]];
    const double term = (rows.at(row, column) / 2 - own.low / 2) * own.scale * share;
    // It is NaN if the cluster weighs nothing.
    if (term < 2) own.sum += static_cast<std::int64_t>(term * 0x1p62);
  });
  return extents;
}

Description average(const Rows& rows, const Buffer<Label>& labels, const Buffer<double>& sizes,
                    const double* weights, Executor& executor) {
  const Index width = rows.n_columns;
  const Index n_clusters = length(sizes);
  if (n_clusters == 0) return {};
  Description found{Buffer<double>(n_clusters * width), Buffer<double>(n_clusters * 2 * width)};
  const Index grain = ceil_div(kGrain / 4, rows.n_rows);
  executor.for_each_range(width, grain, [&](Index begin, Index end, int) {
    for (Index column = begin; column < end; ++column) {
      const Buffer<Extent> extents = measure_column(rows, column, labels, sizes, weights, executor);
      in_order(n_clusters, executor, [&](Index label) {
        const auto [low, high, scale, sum] = extents[label];
        const double half =
            sizes[label] > 0 ? static_cast<double>(sum) * 0x1p-62 / scale : high / 4 - low / 4;
        found.centers[label * width + column] = std::min(high, low + half + half);
        found.bounds[label * 2 * width + column] = low;
        found.bounds[(label * 2 + 1) * width + column] = high;
      });
    }
  });
  return found;
}

}  // namespace

Buffer<double> weigh_clusters(const Buffer<Label>& labels, Index n_clusters, const double* weights,
                              Executor& executor) {
  // Cluster i has slot i + 1. Counting the noise in slot 0 is cheaper than a branch.
  const auto for_each_row = [&](auto step) {
    in_order(length(labels), executor, [&](Index row) { step(row, labels[row] + 1); });
  };
  Buffer<Index> counts(n_clusters + 1, 0);
  for_each_row([&](Index, Index slot) { ++counts[slot]; });
  if (weights == nullptr) return {counts.begin() + 1, counts.end()};
  // The unit is a power of two, as small as a cluster's total allows.
  Buffer<double> units(counts.size(), std::numeric_limits<double>::min());
  for_each_row([&](Index row, Index slot) { units[slot] = std::max(units[slot], weights[row]); });
  in_order(length(units), executor, [&](Index slot) {
    const int exponent =
        std::ilogb(units[slot]) + std::ilogb(static_cast<double>(counts[slot] | 1));
    units[slot] = std::ldexp(1.0, std::max(exponent - 60, -1074));
    counts[slot] = 0;
  });
  for_each_row([&](Index row, Index slot) {
    counts[slot] += static_cast<Index>(weights[row] / units[slot]);
  });
  in_order(length(units), executor,
           [&](Index slot) { units[slot] *= static_cast<double>(counts[slot]); });
  return {units.begin() + 1, units.end()};
}

Description describe(const Rows& rows, Metric metric, const Buffer<Label>& labels,
                     const Buffer<double>& sizes, const double* weights, Executor& executor) {
  executor.stage("describing clusters");
  Description found = average(rows, labels, sizes, weights, executor);
  if (metric != Metric::kHaversine) return found;
  // The mean of unit vectors is right across longitude 180 and over a pole too.
  Buffer<double> vectors(rows.n_rows * 3);
  executor.for_each_range(rows.n_rows, kGrain / 16, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      const auto vector = unit_vector(rows.at(row, 0), rows.at(row, 1));
      std::copy(vector.begin(), vector.end(), &vectors[row * 3]);
    }
  });
  const Buffer<double> means =
      average(Rows::row_major(vectors.data(), rows.n_rows, 3), labels, sizes, weights, executor)
          .centers;
  in_order(length(sizes), executor, [&](Index label) {
    const double* mean = &means[label * 3];
    found.centers[label * 2] = std::atan2(mean[2], std::hypot(mean[0], mean[1]));
    found.centers[label * 2 + 1] = std::atan2(mean[1], mean[0]);
  });
  return found;
}

}  // namespace inkspread::dbscan
