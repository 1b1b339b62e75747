#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/types.hpp"

namespace inkspread {

// The place of a distinct row in tree order. Equal rows share one site.
using Site = std::int32_t;

// Finite points, column by column. Each column is padded, so that loops may read whole blocks.
class Points {
 public:
  static constexpr Index kBlock = 8;

  // Whole blocks, so that a loop has no scalar tail.
  static constexpr Index padded(Index count) { return (count + kBlock - 1) & -kBlock; }

  Points() = default;
  Points(Index count, Index n_columns);

  Index size() const { return count_; }
  Index n_columns() const { return n_columns_; }
  Index pitch() const { return pitch_; }
  double* column(Index index) { return values_.data() + index * pitch_; }
  const double* column(Index index) const { return values_.data() + index * pitch_; }

  void read(Index point, double* out) const {
    for (Index index = 0; index < n_columns_; ++index) out[index] = column(index)[point];
  }

  // Keeps the first `count` points.
  void truncate(Index count);

 private:
  Index count_ = 0;
  Index n_columns_ = 0;
  Index pitch_ = 0;
  Buffer<double> values_;
};

// A kd-tree with tight boxes over the distinct points. Its shape and the order of its sites depend
// on the points alone, not on their order, so a tie broken by site is broken the same way always.
class KdTree {
 public:
  using NodeId = std::int32_t;
  static constexpr Index kMaxPoints = 1'000'000'000;
  // Saved trees have leaves of up to this size, so it may not fall.
  static constexpr Index kMaxLeafSize = 128;

  // Node 0 is the root. Children follow their parent, and are `left` and `left + 1`.
  struct Node {
    Site begin;
    Site end;
    NodeId parent;
    NodeId left;

    bool is_leaf() const { return left == 0; }
  };

  static NodeId sibling(NodeId node) { return node % 2 == 1 ? node + 1 : node - 1; }

  // Squared distances between the points must not overflow. Sets site_of_point for each point.
  KdTree(Points points, Buffer<Site>& site_of_point, Executor& executor);

  // For each node the first site of its right child, or 0 for a leaf.
  Buffer<Site> middles() const;
  // The tree that had these sites and middles. Throws std::invalid_argument if none can have.
  static KdTree with_shape(Points sites, const Buffer<Site>& middles, Executor& executor);

  Index size() const { return sites_.size(); }
  Index n_columns() const { return sites_.n_columns(); }
  const Points& sites() const { return sites_; }
  const Buffer<Node>& nodes() const { return nodes_; }
  // In the order of their sites.
  const Buffer<NodeId>& leaves() const { return leaves_; }
  // The least value in each column, then the greatest.
  const double* box(Index node) const { return boxes_.data() + node * 2 * n_columns(); }

  double side(Index node, Index column) const {
    return box(node)[n_columns() + column] - box(node)[column];
  }
  double longest_side(Index node) const {
    double longest = 0;
    for (Index column = 0; column < n_columns(); ++column)
      longest = std::max(longest, side(node, column));
    return longest;
  }

  // A leaf near `point`, from which to start a walk.
  NodeId leaf_near(const double* point) const;
  // The same for points [begin, end), which descend side by side so that their waits overlap.
  void leaves_near(const Points& points, Index begin, Index end, NodeId* leaves) const;

  // For each node, the values of its sites combined.
  template <class Value, class Combine>
  Buffer<Value> fold(const Buffer<Value>& by_site, Combine combine) const {
    Buffer<Value> by_node(nodes_.size());
    for (Index id = length(by_node) - 1; id >= 0; --id) {
      const Node& node = nodes_[id];
      const Value* first = &by_site[node.begin];
      by_node[id] = node.is_leaf() ? std::accumulate(first + 1, first + (node.end - node.begin),
                                                     *first, combine)
                                   : combine(by_node[node.left], by_node[node.left + 1]);
    }
    return by_node;
  }

 private:
  // A step down the tree. A leaf's leads to itself.
  struct Cut {
    double value;
    std::int32_t column;
    NodeId left;

    static Cut none(NodeId leaf) { return {std::numeric_limits<double>::quiet_NaN(), 0, leaf}; }
    NodeId child(double coordinate) const { return left + (coordinate >= value); }
  };

  KdTree() = default;

  void grow(Points& points, Buffer<std::int32_t>& order, Executor& executor);
  void measure_box(NodeId id, const Points& points);
  void add_children(NodeId id, Site middle);
  Cut join_children(NodeId id);
  void list_leaves();
  void collapse_equal_points(const Points& points, const Buffer<std::int32_t>& order,
                             Buffer<Site>& site_of_point, Executor& executor);

  Points sites_;
  Buffer<Node> nodes_;
  Buffer<Cut> cuts_;
  Buffer<double> boxes_;
  Buffer<NodeId> leaves_;
};

}  // namespace inkspread
