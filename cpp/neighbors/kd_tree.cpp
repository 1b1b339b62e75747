#include "neighbors/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "base/cpu.hpp"
#include "base/find_range.hpp"

namespace inkspread {
namespace {

constexpr Index kPadding = Points::kBlock;
constexpr Index kPointsPerTask = 1 << 14;

// Boxes prune less as columns are added, and then long scans are the better buy.
Index leaf_size(Index n_columns) {
  return n_columns <= 3 ? 32 : n_columns <= 6 ? 64 : KdTree::kMaxLeafSize;
}

Index count_below(const double* values, Index count, double limit) {
  return vectorized([=]() INKSPREAD_INLINE {
    Index below = 0;
    for (Index i = 0; i < count; ++i) below += values[i] < limit;
    return below;
  });
}

struct Split {
  double value;
  Index n_below;
};

// The middle of the range makes square boxes and is cheap; the median bounds the depth.
Split choose_split(const double* values, Index count, double low, double high) {
  const auto split_at = [&](double value) {
    return Split{value, count_below(values, count, value)};
  };
  const auto smaller_side = [&](Split split) {
    return std::min(split.n_below, count - split.n_below);
  };
  const Split middle = split_at(low / 2 + high / 2);
  if (smaller_side(middle) > count / 24) return middle;
  Buffer<double> copy(values, values + count);
  std::nth_element(copy.begin(), copy.begin() + count / 2, copy.end());
  const Split before = split_at(copy[count / 2]);
  const Split after = split_at(std::nextafter(before.value, std::numeric_limits<double>::max()));
  return smaller_side(before) >= smaller_side(after) ? before : after;
}

// Lists the misplaced points of each side without a branch, a batch at a time, and swaps them.
void partition(Points& points, std::int32_t* order, KdTree::Node node, Index column, Split split,
               Executor& executor) {
  constexpr Index kBatch = 256;
  const double* keys = points.column(column);
  const Index middle = node.begin + split.n_below;
  std::array<Index, kBatch> too_high;
  std::array<Index, kBatch> too_low;
  for (Index left = node.begin, right = middle, batch = 1; left < middle; ++batch) {
    Index count = 0;
    for (const Index stop = std::min(middle, left + kBatch); left < stop; ++left) {
      too_high[count] = left;
      count += keys[left] >= split.value;
    }
    for (Index found = 0; found < count; ++right) {
      too_low[found] = right;
      found += keys[right] < split.value;
    }
    const auto exchange = [&](auto* values) {
      for (Index i = 0; i < count; ++i) std::swap(values[too_high[i]], values[too_low[i]]);
    };
    for (Index index = 0; index < points.n_columns(); ++index) exchange(points.column(index));
    exchange(order);
    if (batch % kBatch == 0) executor.checkpoint();
  }
}

// Negative, zero or positive, by the first column in which two points differ.
int compare(const Points& points, Index first, Index second) {
  for (Index index = 0; index < points.n_columns(); ++index) {
    const double* values = points.column(index);
    if (values[first] != values[second]) return values[first] < values[second] ? -1 : 1;
  }
  return 0;
}

// Gives each point of a leaf its lexicographic rank among the leaf's distinct points, and returns
// how many those are.
Site rank_points(const Points& points, KdTree::Node leaf, Site* ranks) {
  const Index count = leaf.end - leaf.begin;
  if (count > leaf_size(points.n_columns())) {
    std::fill_n(ranks, count, 0);
    return 1;
  }
  // Counting has no branch to mispredict, and settles all ranks unless the first column has ties.
  const double* keys = points.column(0) + leaf.begin;
  Index total = 0;
  vectorized([&]() INKSPREAD_INLINE {
    for (Index i = 0; i < count; ++i) {
      Index below = 0;
      for (Index other = 0; other < count; ++other) below += keys[other] < keys[i];
      ranks[i] = static_cast<Site>(below);
      total += below;
    }
  });
  if (total == count * (count - 1) / 2) return static_cast<Site>(count);

  std::array<Site, KdTree::kMaxLeafSize> sorted;
  std::iota(sorted.begin(), sorted.begin() + count, leaf.begin);
  std::sort(sorted.begin(), sorted.begin() + count,
            [&](Site first, Site second) { return compare(points, first, second) < 0; });
  Site rank = 0;
  for (Index i = 0; i < count; ++i) {
    rank += i > 0 && compare(points, sorted[i - 1], sorted[i]) != 0;
    ranks[sorted[i] - leaf.begin] = rank;
  }
  return rank + 1;
}

}  // namespace

// An odd number of cache lines per column keeps the columns out of each other's cache sets.
Points::Points(Index count, Index n_columns)
    : n_columns_(n_columns),
      pitch_((ceil_div(count + kPadding, kBlock) | 1) * kBlock),
      values_(pitch_ * n_columns) {
  truncate(count);
}

void Points::truncate(Index count) {
  count_ = count;
  for (Index index = 0; index < n_columns_; ++index)
    std::fill_n(column(index) + count, kPadding, 0);
}

KdTree::KdTree(Points points, Buffer<Site>& site_of_point, Executor& executor) {
  if (points.size() > kMaxPoints) throw std::length_error("a kd-tree takes at most 10^9 rows");
  site_of_point.resize(points.size());
  if (points.size() == 0) {
    sites_ = std::move(points);
    return;
  }
  Buffer<std::int32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  grow(points, order, executor);
  collapse_equal_points(points, order, site_of_point, executor);
}

// One depth at a time. Points are parted by value, so equal points end in the same leaf.
void KdTree::grow(Points& points, Buffer<std::int32_t>& order, Executor& executor) {
  const Index width = points.n_columns();
  nodes_.push_back({0, static_cast<Site>(points.size()), 0, 0});
  for (Index first = 0, n_points = points.size(); first < length(nodes_);) {
    const Index count = length(nodes_) - first;
    boxes_.resize(nodes_.size() * 2 * width);
    cuts_.resize(nodes_.size());
    std::vector<Site> middles(count, 0);
    const auto divide = [&](NodeId id) {
      const Node node = nodes_[id];
      const Index size = node.end - node.begin;
      measure_box(id, points);
      cuts_[id] = Cut::none(id);
      const double* low = &boxes_[Index{id} * 2 * width];
      const double* high = low + width;
      std::int32_t widest = 0;
      for (std::int32_t index = 1; index < width; ++index) {
        if (high[index] - low[index] > high[widest] - low[widest]) widest = index;
      }
      if (size <= leaf_size(width) || low[widest] == high[widest]) return;
      const Split split =
          choose_split(points.column(widest) + node.begin, size, low[widest], high[widest]);
      partition(points, order.data(), node, widest, split, executor);
      cuts_[id] = {split.value, widest, 0};
      middles[id - first] = static_cast<Site>(node.begin + split.n_below);
    };
    executor.for_each_range(count, ceil_div(count * kPointsPerTask, n_points),
                            [&](Index begin, Index end, int) {
                              for (Index i = begin; i < end; ++i)
                                divide(static_cast<NodeId>(first + i));
                            });
    n_points = 0;
    for (Index i = 0; i < count; ++i) {
      if (middles[i] == 0) continue;
      const auto id = static_cast<NodeId>(first + i);
      add_children(id, middles[i]);
      cuts_[id].left = nodes_[id].left;
      n_points += nodes_[id].end - nodes_[id].begin;
    }
    first += count;
  }
  list_leaves();
}

void KdTree::measure_box(NodeId id, const Points& points) {
  const Node node = nodes_[id];
  const Index width = points.n_columns();
  double* low = &boxes_[Index{id} * 2 * width];
  for (Index index = 0; index < width; ++index) {
    find_range(points.column(index) + node.begin, node.end - node.begin, low[index],
               low[width + index]);
  }
}

void KdTree::add_children(NodeId id, Site middle) {
  const Node node = nodes_[id];
  nodes_[id].left = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({node.begin, middle, id, 0});
  nodes_.push_back({middle, node.end, id, 0});
}

void KdTree::list_leaves() {
  for (std::vector<NodeId> pending{0}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (nodes_[id].is_leaf()) {
      leaves_.push_back(id);
    } else {
      pending.insert(pending.end(), {nodes_[id].left + 1, nodes_[id].left});
    }
  }
}

void KdTree::collapse_equal_points(const Points& points, const Buffer<std::int32_t>& order,
                                   Buffer<Site>& site_of_point, Executor& executor) {
  const Index grain = kPointsPerTask / leaf_size(points.n_columns());
  Buffer<Site> ranks(points.size());
  Buffer<Site> starts(leaves_.size() + 1, 0);
  executor.for_each_range(length(leaves_), grain, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      const Node leaf = nodes_[leaves_[i]];
      starts[i + 1] = rank_points(points, leaf, &ranks[leaf.begin]);
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sites_ = Points(starts.back(), points.n_columns());
  executor.for_each_range(length(leaves_), grain, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      Node& leaf = nodes_[leaves_[i]];
      for (Index index = 0; index < points.n_columns(); ++index) {
        double* target = sites_.column(index) + starts[i];
        const double* source = points.column(index);
        for (Index point = leaf.begin; point < leaf.end; ++point) {
          target[ranks[point]] = source[point];
        }
      }
      for (Index point = leaf.begin; point < leaf.end; ++point) {
        site_of_point[order[point]] = starts[i] + ranks[point];
      }
      leaf.begin = starts[i];
      leaf.end = starts[i + 1];
    }
  });
  for (Index id = length(nodes_) - 1; id >= 0; --id) {
    Node& node = nodes_[id];
    if (node.is_leaf()) continue;
    node.begin = nodes_[node.left].begin;
    node.end = nodes_[node.left + 1].end;
  }
}

KdTree::NodeId KdTree::leaf_near(const double* point) const {
  NodeId id = 0;
  while (cuts_[id].left != id) id = cuts_[id].child(point[cuts_[id].column]);
  return id;
}

void KdTree::leaves_near(const Points& points, Index begin, Index end, NodeId* leaves) const {
  constexpr Index kAbreast = 32;
  for (Index first = begin; first < end; first += kAbreast) {
    const Index count = std::min(kAbreast, end - first);
    NodeId* ids = leaves + (first - begin);
    std::fill_n(ids, count, 0);
    for (NodeId moved = 1; moved != 0;) {
      moved = 0;
      for (Index i = 0; i < count; ++i) {
        const Cut& cut = cuts_[ids[i]];
        moved |= cut.left ^ ids[i];
        ids[i] = cut.child(points.column(cut.column)[first + i]);
      }
    }
  }
}

}  // namespace inkspread
