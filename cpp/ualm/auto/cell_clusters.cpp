#include "ualm/auto/cell_clusters.hpp"

#include <cmath>

#include "neighbors/nearest.hpp"

namespace inkspread::ualm {
namespace {

// Whether few points would change their cluster, in all and in each cluster, if they moved to the
// middle of their cell.
bool is_fine_enough(const density::ClusterTree& tree, const std::vector<Label>& holders,
                    double width, Executor& executor) {
  const KdTree& points = tree.points.tree;
  const auto cluster_of = [&](Index point) {
    const Label leaf = tree.hierarchy.leaf_of[point];
    return leaf == kNoise ? kNoise : holders[leaf];
  };
  // Enough of the points to judge each cluster by.
  const Index stride = std::max<Index>(1, points.size() / (2048 + 32 * tree.hierarchy.n_default));
  Buffer<Label> moved_to(points.size() / stride);
  for_each_nearest(
      points, length(moved_to), executor,
      [&](Index i, double* out) {
        points.sites().read(i * stride, out);
        for (Index axis = 0; axis < points.n_columns(); ++axis) {
          out[axis] = (std::floor(out[axis] / width) + 0.5) * width;
        }
      },
      [&](Index i, Nearest nearest) {
        const bool is_reached = std::sqrt(nearest.squared) <= tree.reach[nearest.site];
        moved_to[i] = is_reached ? cluster_of(nearest.site) : kNoise;
      });
  std::vector<double> room(tree.hierarchy.n_default, 0);
  double total_room = 0;
  for (Index i = 0; i < length(moved_to); ++i) {
    const Label own = cluster_of(i * stride);
    if (own == kNoise) continue;
    const double lost = moved_to[i] == own ? 0 : moved_to[i] == kNoise ? 0.25 : 1;
    room[own] += 0.1 - lost;
    total_room += 0.003 - lost;
  }
  const auto n_harmed =
      std::count_if(room.begin(), room.end(), [](double left) { return left < 0; });
  return total_room >= 0 && 200 * n_harmed <= length(room);
}

}  // namespace

density::ClusterTree cluster_cells(const Counts& counts, std::vector<double> steps,
                                   double n_distinct_rows, const density::Options& options,
                                   Executor& executor) {
  Points middles(counts.size(), counts.cells.width);
  in_parallel(counts.size(), executor, [&](Index cell) {
    for (int axis = 0; axis < counts.cells.width; ++axis) {
      middles.column(axis)[cell] = static_cast<double>(counts.cells[cell][axis]) + 0.5;
    }
  });
  Buffer<Site> site_of_cell;
  const KdTree tree(std::move(middles), site_of_cell, executor);
  Buffer<double> weights(tree.size(), 0);
  for (Index cell = 0; cell < counts.size(); ++cell) {
    weights[site_of_cell[cell]] += counts.tallies[cell].value();
  }
  steps.resize(counts.cells.width);
  for (double& step : steps) step = std::max(step, 1.0);
  return density::grow_tree({tree, weights, steps, n_distinct_rows}, options, {}, executor);
}

double choose_coarsening(const density::ClusterTree& tree, Executor& executor) {
  const std::vector<Label> holders = tree.hierarchy.cut(tree.hierarchy.n_default);
  // Odd, so that the middle of a joined cell is the middle of a cell.
  const auto odd = [](double width) { return 2 * std::floor(std::min(width, 0x1p40) / 2) + 1; };
  double width = odd(0.7 * tree.radius);
  while (width > 1 && !is_fine_enough(tree, holders, width, executor)) width = odd(width * 0.55);
  return width;
}

}  // namespace inkspread::ualm
