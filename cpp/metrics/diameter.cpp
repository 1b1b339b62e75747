// Two sweeps of each cluster give a long pair. A longer one can only join rows far from the middle
// of their cluster, so only those are searched.
#include "metrics/dunn.hpp"
#include "metrics/search.hpp"

namespace inkspread::metrics {
namespace {

constexpr Index kBlock = 512;
constexpr Index kSitesPerTask = 2048;

template <class Use>
void for_each_square(const double* point, Columns rows, Executor& executor, Use&& use) {
  std::array<double, kBlock> squares;
  for (Index begin = 0; begin < rows.n_rows; begin += kBlock) {
    if (begin > 0) executor.checkpoint();
    const Index end = std::min(rows.n_rows, begin + kBlock);
    squared_distances(point, rows.slice(begin, end), squares.data());
    for (Index row = begin; row < end; ++row) use(row, squares[row - begin]);
  }
}

// Moves `point` to the row farthest from it, and returns the distance.
double move_to_farthest(double* point, Columns rows, Executor& executor) {
  double largest = -1;
  Index farthest = 0;
  for_each_square(point, rows, executor, [&](Index row, double square) {
    if (square > largest) std::tie(largest, farthest) = std::pair(square, row);
  });
  rows.copy_row(farthest, point);
  return std::sqrt(largest);
}

// The middle of the bounding box, which for a ring or a ball is far nearer its centre than the
// mean.
void find_middle(Columns rows, double* middle) {
  for (Index axis = 0; axis < rows.n_columns; ++axis) {
    double least = kInfinity;
    double greatest = -kInfinity;
    for (Index row = 0; row < rows.n_rows; ++row) {
      least = std::min(least, rows.column(axis)[row]);
      greatest = std::max(greatest, rows.column(axis)[row]);
    }
    middle[axis] = (least + greatest) / 2;
  }
}

// The rows beyond `radius` from the middle, column by column, with the middle as their origin.
Buffer<double> outer_rows(Columns rows, double radius, Executor& executor) {
  std::vector<double> middle(rows.n_columns);
  find_middle(rows, middle.data());
  std::vector<Index> outer;
  for_each_square(middle.data(), rows, executor, [&](Index row, double square) {
    if (square >= radius * radius) outer.push_back(row);
  });
  Buffer<double> values;
  values.reserve(outer.size() * rows.n_columns);
  for (Index axis = 0; axis < rows.n_columns; ++axis) {
    for (const Index row : outer) values.push_back(rows.column(axis)[row] - middle[axis]);
  }
  return values;
}

// The farthest pair's distance, or `known` if that is larger. Besides a box's far corner, the bound
// uses |p - q|^2 = 2|p|^2 + 2|q|^2 - |p + q|^2, without which rings and shells would be quadratic.
Score farthest_pair(Columns rows, double known, double allowance, Executor& executor) {
  const Tree tree(rows, executor);
  Buffer<double> norms(tree.sites().n_rows);
  squared_distances(std::vector<double>(rows.n_columns, 0).data(), tree.sites(), norms.data());
  const Buffer<double> node_norms = tree.largest_by_node(norms);
  const auto search_from_site = [&](Index site, double& negated, Search& search) {
    const double* point = search.aim(tree.sites(), site);
    const auto bound = [&](Index node) {
      if (tree.node(node).end <= site) return kInfinity;
      const double by_antipode =
          2 * (norms[site] + node_norms[node]) - tree.squared_distance_to_box(point, node, -1);
      return -std::min(by_antipode, tree.squared_distance_to_far_corner(point, node));
    };
    search.minimize(negated, bound, [&](Index leaf) {
      const double* squares = search.squares_to_leaf(leaf);
      negated = std::min(negated, -*std::max_element(squares, squares + tree.sites(leaf).n_rows));
    });
  };
  const Score farthest = least_over({tree, length(norms), kSitesPerTask, allowance}, -known * known,
                                    executor, search_from_site);
  return {std::sqrt(-farthest.value), farthest.exact};
}

}  // namespace

Score largest_diameter(const Clusters& clusters, bool exact, Executor& executor) {
  Buffer<double> radii(clusters.n_clusters());
  Buffer<double> spans(clusters.n_clusters());
  clusters.for_each_cluster(executor, [&](Index cluster, std::vector<double>& point) {
    const Columns members = clusters.members(cluster);
    find_middle(members, point.data());
    radii[cluster] = move_to_farthest(point.data(), members, executor);
    spans[cluster] = move_to_farthest(point.data(), members, executor);
  });

  Score largest{*std::max_element(spans.begin(), spans.end()), true};
  for (Index cluster = 0; cluster < clusters.n_clusters(); ++cluster) {
    const Columns members = clusters.members(cluster);
    if (2 * radii[cluster] <= largest.value || members.n_rows <= 2) continue;
    const Buffer<double> outer =
        outer_rows(members, std::max(0.0, largest.value - radii[cluster]), executor);
    const Index count = length(outer) / members.n_columns;
    if (count < 2) continue;
    const double allowance = allowance_per_row(clusters, exact) * members.n_rows / count;
    const Score found = farthest_pair({outer.data(), count, members.n_columns, count},
                                      largest.value, allowance, executor);
    largest = {found.value, largest.exact && found.exact};
  }
  return largest;
}

}  // namespace inkspread::metrics
