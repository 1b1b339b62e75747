#include "ualm/auto/units.hpp"

#include <cfloat>
#include <cmath>

#include "base/quantile.hpp"
#include "density/engine.hpp"
#include "density/rounding.hpp"

namespace inkspread::ualm {
namespace {

// The survey is in the order of its hashes, so its first rows are a fair sample too.
constexpr Index kEnoughRows = 2048;

// The unit is the span of all but the extreme values, or 0 if they differ by round-off alone.
Column describe_column(const Rows& sample, Index axis) {
  std::vector<double> values(std::min(sample.n_rows, kEnoughRows));
  if (values.empty()) return {};
  for (Index row = 0; row < length(values); ++row) values[row] = sample.at(row, axis);
  const auto span = [&](double tail) {
    return std::min(quantile(values, 1 - tail) - quantile(values, tail), DBL_MAX);
  };
  const auto is_float = [](double value) {
    return std::abs(value) <= FLT_MAX && static_cast<float>(value) == value;
  };
  const double median = quantile(values, 0.5);
  const double epsilon =
      std::all_of(values.begin(), values.end(), is_float) ? FLT_EPSILON : DBL_EPSILON;
  const double unit = span(0.06) > 0 ? span(0.06) : span(0);
  return {median, span(0) > 8 * epsilon * std::abs(median) ? unit : -unit,
          density::rounding_step(values)};
}

density::ClusterTree cluster_sample(const Rows& sample, const std::vector<Column>& columns,
                                    Executor& executor) {
  Buffer<Site> site_of_row;
  const KdTree tree(in_units(sample, std::min(sample.n_rows, kEnoughRows), columns), site_of_row,
                    executor);
  const Buffer<double> weights(tree.size(), 1);
  return density::grow_tree({tree, weights, density::rounding_steps(tree.sites())}, {}, {},
                            executor);
}

}  // namespace

Points in_units(const Rows& sample, Index count, const std::vector<Column>& columns) {
  constexpr double kFarthest = 1e15;  // keeps the arithmetic on far rows finite
  Points points(count, sample.n_columns);
  for (Index axis = 0; axis < sample.n_columns; ++axis) {
    for (Index row = 0; row < count; ++row) {
      const double offset = (sample.at(row, axis) - columns[axis].median) / columns[axis].unit;
      points.column(axis)[row] =
          std::abs(offset) < 1e-100 ? 0 : std::clamp(offset, -kFarthest, kFarthest);
    }
  }
  return points;
}

std::vector<Column> describe_columns(const Rows& sample, bool cubic, Executor& executor) {
  std::vector<Column> own;
  double widest = 0;
  for (Index axis = 0; axis < sample.n_columns; ++axis) {
    own.push_back(describe_column(sample, axis));
    widest = std::max(widest, std::abs(own.back().unit));
  }
  if (widest == 0) widest = 1;
  std::vector<Column> shared = own;
  double ratio = 1;
  for (Index axis = 0; axis < sample.n_columns; ++axis) {
    shared[axis].unit = widest;
    // Round-off is never stretched into a shape, be it around 0 or around another value.
    if (own[axis].unit <= 1e-13 * widest) own[axis].unit = widest;
    ratio = std::max(ratio, widest / own[axis].unit);
  }
  if (cubic || ratio < 4) return shared;
  // A long row of clusters has one wide column too, so only the clusters can tell.
  const density::ClusterTree as_given = cluster_sample(sample, shared, executor);
  const density::ClusterTree rescaled = cluster_sample(sample, own, executor);
  const Index n_given = as_given.hierarchy.n_default;
  const Index n_rescaled = rescaled.hierarchy.n_default;
  if (ratio > 1000) return n_rescaled >= n_given ? own : shared;
  // With rows enough to show the narrow column's breadth, what still looks like a curve is one.
  if (as_given.dimension < 1.2 && 30 * ratio < as_given.points.tree.size()) return shared;
  // Unlike units squash the data flat. Stretching what is not squashed only bends it.
  const double gain = rescaled.dimension - as_given.dimension;
  const bool shows_more = gain > 0.12 && 4 * n_rescaled > 5 * n_given;
  return shows_more || (gain > 0.5 && n_rescaled >= n_given) ? own : shared;
}

}  // namespace inkspread::ualm
