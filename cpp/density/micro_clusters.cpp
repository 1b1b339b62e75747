#include "density/micro_clusters.hpp"

#include <cassert>
#include <cmath>

#include "base/quantile.hpp"
#include "base/split_mix.hpp"

namespace inkspread::density {
namespace {

using NodeId = KdTree::NodeId;

// A group is found surely if this many points stand for it.
constexpr double kPointsPerGroup = 32;

// More columns need more points to show the same detail, until the search for their neighbours
// turns quadratic.
double usual_points(Index n_columns) {
  return n_columns <= 3    ? 8192 * std::max<Index>(n_columns - 1, 1)
         : n_columns <= 16 ? 32768
                           : 12288;
}

// The largest nodes of a few dozen sites. Leaves will not do, as one may hold a single stack.
std::vector<NodeId> small_boxes(const KdTree& tree) {
  const auto is_small = [&](NodeId id) {
    return tree.nodes()[id].is_leaf() || tree.nodes()[id].end - tree.nodes()[id].begin <= 32;
  };
  std::vector<NodeId> boxes;
  for (NodeId id = 0; id < length(tree.nodes()); ++id) {
    if (is_small(id) && (id == 0 || !is_small(tree.nodes()[id].parent))) boxes.push_back(id);
  }
  return boxes;
}

// Whether most sites have taken neighbours on the lattice of the resolutions.
bool fills_lattice(const KdTree& tree, const std::vector<double>& resolutions) {
  Index n_filling = 0;
  for (const NodeId leaf : small_boxes(tree)) {
    double n_places = 1;
    for (Index column = 0; column < tree.n_columns(); ++column) {
      const double side = tree.side(leaf, column);
      if (side > 0) n_places *= 1 + side / resolutions[column];
    }
    const Index count = tree.nodes()[leaf].end - tree.nodes()[leaf].begin;
    if (count > 1 && n_places < 8.0 * count) n_filling += count;
  }
  return 2 * n_filling > tree.size();
}

// How many independent draws each site counts as. Weight alone is no evidence: a table may repeat
// every row, or weigh them in any unit. It is evidence where rows met by chance, in a cell or by
// rounding, and where it far exceeds the usual.
Buffer<double> count_draws(const WeightedSites& sites) {
  const auto n_sites = static_cast<double>(sites.tree.size());
  const double total = std::accumulate(sites.weights.begin(), sites.weights.end(), 0.0);
  double unit = total / std::max(sites.n_distinct_rows, n_sites);
  bool met_by_chance = true;
  if (fills_lattice(sites.tree, sites.resolutions)) {
    unit = std::min(unit, std::max(1.0, total / 0x1p22));
  } else if (n_sites < kFewSites) {
    unit = std::min(unit, std::max(4.0, total / 1024));
  } else {
    met_by_chance = sites.n_distinct_rows > 1.5 * n_sites;
  }
  Buffer<double> draws(sites.weights.size());
  std::transform(sites.weights.begin(), sites.weights.end(), draws.begin(), [&](double weight) {
    const double count = std::floor(weight / unit + 0.5);
    return met_by_chance || count >= kPointsPerGroup ? std::max(count, 1.0) : 1.0;
  });
  return draws;
}

// Chooses the share of the draws that become points, in each part of the tree.
class Sampler {
 public:
  Sampler(const KdTree& tree, const Buffer<double>& draws, const std::vector<double>& resolutions)
      : tree_(tree),
        draws_(draws),
        resolutions_(resolutions),
        draws_under_(tree.fold(draws, std::plus<>())) {}

  // By node. Only the leaves' matter.
  std::vector<double> rates(Executor& executor) const {
    const Index n_nodes = length(tree_.nodes());
    std::vector<double> rates(n_nodes);
    // Whether the node has been found even at its rate, or lies in one that has.
    std::vector<char> is_even(n_nodes, 0);
    // One depth at a time, as children follow their parents.
    for (Index first = 0, end = 1; first < n_nodes;) {
      executor.for_each_range(end - first, 64, [&](Index begin, Index stop, int) {
        for (auto id = static_cast<NodeId>(first + begin); id < first + stop; ++id) {
          const NodeId parent = tree_.nodes()[id].parent;
          double rate = id == 0 ? usual_points(tree_.n_columns()) / draws_under_[0] : rates[parent];
          if (id != 0 && is_island(id)) rate = std::max(rate, kPointsPerGroup / draws_under_[id]);
          is_even[id] = is_even[parent];
          const auto is_due = [&] { return rate * draws_under_[id] <= 3 * kPointsPerGroup; };
          if (is_even[id] == 0 && rate < 1 && (is_due() || tree_.nodes()[id].is_leaf())) {
            is_even[id] = static_cast<char>(!is_clumpy(id, rate * draws_under_[id]));
            if (is_even[id] == 0) rate *= 16;
          }
          rates[id] = rate > 0.6 ? 1 : rate;
        }
      });
      Index next = end;
      for (; first < end; ++first) next += tree_.nodes()[first].is_leaf() ? 0 : 2;
      end = next;
    }
    // Where most of the data needs every row, so may the rest, and one rate leaves no seams.
    double n_whole = 0;
    for (const NodeId leaf : tree_.leaves()) n_whole += rates[leaf] == 1 ? draws_under_[leaf] : 0;
    if (2 * n_whole > draws_under_[0]) rates.assign(n_nodes, 1);
    return rates;
  }

 private:
  // Whether a gap of half the node's own breadth parts it from its sibling.
  bool is_island(NodeId id) const {
    const Index width = tree_.n_columns();
    const double* own = tree_.box(id);
    const double* other = tree_.box(KdTree::sibling(id));
    double gap = 0;
    for (Index column = 0; column < width; ++column) {
      const double apart =
          std::max(own[column] - other[width + column], other[column] - own[width + column]);
      gap = std::max(gap, apart - 1.5 * resolutions_[column]);
    }
    return draws_under_[id] >= 8 && gap > tree_.longest_side(id) / 2;
  }

  // Whether the draws bunch up more finely than `n_points` would show: pairs of them share a small
  // bin far more often than the pairs in large bins predict, as in Morisita's index.
  bool is_clumpy(NodeId id, double n_points) const {
    const KdTree::Node node = tree_.nodes()[id];
    const Index width = tree_.n_columns();
    // In many columns so few halvings show only that a box is lopsided.
    if (width > 6) return false;
    const int n_coarse = std::max(0, std::ilogb(n_points) - 1);
    const int most_bits = std::min(std::ilogb(draws_under_[id]) + 2, 20);
    // Each bit of a bin's number halves the longest side.
    std::vector<int> halvings(width, 0);
    std::vector<std::int32_t> bins(node.end - node.begin, 0);
    int n_bits = 0;
    for (; n_bits < most_bits; ++n_bits) {
      Index longest = -1;
      double length = 0;
      for (Index column = 0; column < width; ++column) {
        const double side = std::ldexp(tree_.side(id, column), -halvings[column]);
        if (side > length && side >= 2 * resolutions_[column]) longest = column, length = side;
      }
      if (longest < 0) break;
      const double scale = std::ldexp(0.999999, ++halvings[longest]) / tree_.side(id, longest);
      const double low = tree_.box(id)[longest];
      const double* values = tree_.sites().column(longest) + node.begin;
      for (std::size_t i = 0; i < bins.size(); ++i) {
        bins[i] = 2 * bins[i] + (static_cast<std::int32_t>((values[i] - low) * scale) & 1);
      }
    }
    if (n_bits <= n_coarse) return false;
    const auto count_pairs = [&](int bits) {
      std::vector<double> counts(Index{1} << bits, 0);
      for (std::size_t i = 0; i < bins.size(); ++i) {
        counts[bins[i] >> (n_bits - bits)] += draws_[node.begin + i];
      }
      return std::inner_product(counts.begin(), counts.end(), counts.begin(), -draws_under_[id]);
    };
    const double expected = std::ldexp(count_pairs(n_coarse), n_coarse - n_bits);
    return count_pairs(n_bits) > 3 * expected + 40;
  }

  const KdTree& tree_;
  const Buffer<double>& draws_;
  const std::vector<double>& resolutions_;
  Buffer<double> draws_under_;
};

// In [-0.5, 0.5).
double jitter(Index point, Index column) {
  const std::uint64_t bits = split_mix(static_cast<std::uint64_t>(point) << 20 ^ (column + 2));
  return static_cast<double>(bits >> 11) * 0x1p-53 - 0.5;
}

struct Draw {
  Site site;
  double weight;  // of all the draws that it stands for
};

// Systematic sampling, in the tree's order. A site of many draws may be listed several times.
std::vector<Draw> sample_sites(const WeightedSites& sites, const Buffer<double>& draws,
                               const std::vector<double>& rates) {
  std::vector<Draw> chosen;
  std::vector<Site> order;
  double owed = 0.5;
  for (const NodeId leaf : sites.tree.leaves()) {
    const KdTree::Node node = sites.tree.nodes()[leaf];
    // A leaf is shuffled, or its order would beat against a lattice and leave lanes.
    order.resize(node.end - node.begin);
    std::iota(order.begin(), order.end(), node.begin);
    for (Index i = length(order) - 1; i > 0 && rates[leaf] < 1; --i) {
      std::swap(order[i], order[static_cast<Index>((jitter(node.begin + i, -1) + 0.5) * (i + 1))]);
    }
    for (const Site site : order) {
      const double expected = rates[leaf] * draws[site];
      const auto count = static_cast<Index>(owed + expected);
      owed += expected - static_cast<double>(count);
      if (count > 0) chosen.insert(chosen.end(), count, {site, sites.weights[site] / expected});
    }
  }
  return chosen;
}

// A spread for the copies of a site that is small beside the distances between sites.
double stack_width(const KdTree& tree) {
  std::vector<double> sides;
  for (const NodeId leaf : small_boxes(tree)) {
    if (tree.longest_side(leaf) > 0) sides.push_back(tree.longest_side(leaf));
  }
  return sides.empty() ? 0 : quantile(sides, 0.5) / 1024;
}

}  // namespace

MicroClusters find_micro_clusters(const WeightedSites& sites, Executor& executor) {
  executor.stage("finding micro-clusters");
  const KdTree& tree = sites.tree;
  const Index width = tree.n_columns();
  assert(tree.size() > 0 && length(sites.weights) == tree.size());
  const std::vector<double>& resolutions = sites.resolutions;
  const Buffer<double> draws = count_draws(sites);
  const std::vector<Draw> chosen =
      sample_sites(sites, draws, Sampler(tree, draws, resolutions).rates(executor));

  // Points are spread over the interval that their value stands for, or rounding would leave gaps.
  const double least_spread = stack_width(tree);
  const bool is_whole = length(chosen) >= std::accumulate(draws.begin(), draws.end(), 0.0);
  Points points(length(chosen), width);
  double squared_blur = 0;
  for (Index column = 0; column < width; ++column) {
    const double spread_of_stack = std::max(resolutions[column], least_spread);
    squared_blur += spread_of_stack * spread_of_stack / 4;
    // A few rows may differ in their last bits alone, which would leave their copies no room. All
    // of them are points then, so nothing is looked up by position.
    const double origin = sites.n_distinct_rows == 0 && tree.size() < kFewSites && is_whole
                              ? tree.sites().column(column)[tree.size() / 2]
                              : 0;
    in_parallel(length(chosen), executor, [&](Index i) {
      const double spread = draws[chosen[i].site] > 1 ? spread_of_stack : resolutions[column];
      // Copies of one site spread evenly along the first column, by the golden ratio.
      const bool is_copy = column == 0 && draws[chosen[i].site] > 1;
      const double offset =
          is_copy ? std::fmod(0.6180339887498949 * i, 1) - 0.5 : jitter(i, column);
      const bool varies = tree.side(0, column) > 0;
      points.column(column)[i] =
          tree.sites().column(column)[chosen[i].site] - origin + (varies ? spread * offset : 0);
    });
  }
  Buffer<Site> point_of;
  MicroClusters found{KdTree(std::move(points), point_of, executor),
                      {},
                      Buffer<Site>(tree.size(), -1),
                      std::sqrt(squared_blur),
                      !is_whole};

  found.weights.assign(found.tree.size(), 0);
  for (Index i = 0; i < length(chosen); ++i) {
    found.weights[point_of[i]] += chosen[i].weight;
    found.of_site[chosen[i].site] = point_of[i];
  }
  return found;
}

}  // namespace inkspread::density
