// The neighbour graph of the micro-clusters, on which all later stages work.
#pragma once

#include <vector>

#include "neighbors/knn.hpp"

namespace inkspread::density {

constexpr Index kGraphNeighbors = 15;

struct Edge {
  Site from;
  Site to;
  double length;
};

struct Graph {
  Neighbors neighbors;
  // One per neighbour: near 1 for a short edge and near 0 for a long one, by the spacing at its
  // two ends (local scaling; Zelnik-Manor and Perona).
  Buffer<float> affinities;
  // Further edges, which join the parts that neighbours leave apart.
  std::vector<Edge> bridges;

  Index k() const { return neighbors.k; }
  const float* affinities_of(Index point) const { return affinities.data() + point * k(); }
};

// Needs two points or more.
Graph build_graph(const KdTree& tree, Index k, Executor& executor);

}  // namespace inkspread::density
