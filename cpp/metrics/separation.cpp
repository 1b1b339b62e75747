// The sites of one leaf go down the tree together. They pass over nodes that hold only their own
// cluster, and over those that are no nearer than the closest pair so far.
#include "metrics/dunn.hpp"
#include "metrics/search.hpp"

namespace inkspread::metrics {
namespace {

constexpr Label kMixed = -1;
constexpr Index kLeavesPerTask = 128;
constexpr Index kFirstPairs = 1 << 12;
constexpr Index kProbeStride = 32;

struct LabelledTree {
  const Tree& tree;
  const Buffer<Label>& by_site;
  Buffer<Label> by_node;
};

// Each site's cluster, or nothing if two clusters share a site.
Buffer<Label> label_sites(const Clusters& clusters, const Tree& tree, Executor& executor) {
  Buffer<Label> labels(tree.sites().n_rows, kMixed);
  for (Label cluster = 0; cluster < clusters.n_clusters(); ++cluster) {
    for (Index row = clusters.starts[cluster]; row < clusters.starts[cluster + 1]; ++row) {
      if (row % (1 << 16) == 0) executor.checkpoint();
      const Label earlier = std::exchange(labels[tree.site_of_row()[row]], cluster);
      if (earlier != kMixed && earlier != cluster) return {};
    }
  }
  return labels;
}

// A first bound, from sites of different clusters that follow each other in the tree's order.
double closest_consecutive_pair(Columns sites, const Buffer<Label>& labels) {
  std::vector<double> point(sites.n_columns);
  double least = kInfinity;
  for (Index site = 1, tried = 0; site < sites.n_rows && tried < kFirstPairs; ++site) {
    if (labels[site] == labels[site - 1]) continue;
    sites.copy_row(site - 1, point.data());
    least = std::min(least, squared_distance(point.data(), sites, site));
    ++tried;
  }
  return least;
}

// Whether two leaves are `least` (squared) apart along the line through their first sites. Boxes
// stick out from a slanted curve by a leaf's width, so they cannot part curves that run side by
// side.
bool parted_along_a_line(Columns first, Columns second, double least) {
  return vectorized([=]() INKSPREAD_INLINE {
    std::array<double, KdTree::kMaxLeafSize> near;
    std::array<double, KdTree::kMaxLeafSize> far;
    double square = 0;
    for (Index axis = 0; axis < first.n_columns; ++axis) {
      const double origin = first.column(axis)[0];
      const double step = second.column(axis)[0] - origin;
      const auto project = [&](Columns sites, auto& places) INKSPREAD_INLINE {
        for (Index i = 0; i < sites.n_rows; ++i) {
          places[i] = (axis == 0 ? 0 : places[i]) + (sites.column(axis)[i] - origin) * step;
        }
      };
      project(first, near);
      project(second, far);
      square += step * step;
    }
    double near_end = 0;
    double far_end = square;
    for (Index i = 0; i < first.n_rows; ++i) near_end = std::max(near_end, near[i]);
    for (Index i = 0; i < second.n_rows; ++i) far_end = std::min(far_end, far[i]);
    return far_end - near_end > std::sqrt(least) * std::sqrt(square);
  });
}

// Lowers `least`, a squared distance, to that of any closer pair of a site in `leaf` and a later
// one.
void search_from_leaf(const LabelledTree& labelled, Index leaf, double& least, Search& search) {
  const Tree& tree = labelled.tree;
  const Columns queries = tree.sites(leaf);
  const Label* own = &labelled.by_site[tree.node(leaf).begin];
  std::array<double, KdTree::kMaxLeafSize> to_box;
  const auto bound = [&](Index id) {
    const bool same =
        labelled.by_node[id] != kMixed && labelled.by_node[id] == labelled.by_node[leaf];
    if (same || tree.node(id).end <= tree.node(leaf).begin) return kInfinity;
    return tree.squared_distance_between_boxes(leaf, id);
  };
  search.minimize(least, bound, [&](Index other) {
    const Label* others = &labelled.by_site[tree.node(other).begin];
    const Index count = tree.sites(other).n_rows;
    const bool apart = tree.squared_distance_between_boxes(leaf, other) > least / 4;
    search.spend(queries.n_rows + (apart ? queries.n_rows + count : 0));
    if (apart && parted_along_a_line(queries, tree.sites(other), least)) return;
    tree.squared_distances_to_box(queries, other, to_box.data());
    for (Index i = 0; i < queries.n_rows; ++i) {
      if (to_box[i] >= least || own[i] == labelled.by_node[other]) continue;
      search.aim(queries, i);
      const double* squares = search.squares_to_leaf(other);
      for (Index j = other == leaf ? i + 1 : 0; j < count; ++j) {
        if (squares[j] < least && others[j] != own[i]) least = squares[j];
      }
    }
  });
}

}  // namespace

Score separation(const Clusters& clusters, bool exact, Executor& executor) {
  const Tree tree(clusters.rows(), executor);
  const Buffer<Label> labels = label_sites(clusters, tree, executor);
  if (labels.empty()) return {0, true};
  const LabelledTree labelled{
      tree, labels, tree.fold(labels, [](Label a, Label b) { return a == b ? a : kMixed; })};
  const double allowance =
      allowance_per_row(clusters, exact) * clusters.n_rows() / length(tree.leaves());
  const auto search_every = [&](Index stride, double known) {
    const Index count = ceil_div(length(tree.leaves()), stride);
    return least_over({tree, count, kLeavesPerTask, allowance}, known, executor,
                      [&](Index query, double& least, Search& search) {
                        search_from_leaf(labelled, tree.leaves()[query * stride], least, search);
                      });
  };
  // Tasks do not share their finds, so a few leaves go first and give all of them a good bound.
  const Score probe = search_every(kProbeStride, closest_consecutive_pair(tree.sites(), labels));
  const Score closest = search_every(1, probe.value);
  return {std::sqrt(closest.value), closest.exact};
}

}  // namespace inkspread::metrics
