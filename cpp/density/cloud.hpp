// What the stages know of the points, of a group of them, and of a border between two groups.
#pragma once

#include <vector>

#include "density/density.hpp"
#include "density/votes.hpp"

namespace inkspread::density {

// Evidence up to this is what most borders show by chance.
constexpr double kNegligible = 2.6;

struct Cloud {
  const KdTree& tree;
  const Points& points;  // the tree's
  const Buffer<double>& weights;
  const Graph& graph;
  const Density& density;
  const Votes& votes;

  Cloud with(const Votes& other) const { return {tree, points, weights, graph, density, other}; }
};

struct Group {
  static constexpr Index kTop = 48;

  std::vector<Site> members;
  std::vector<float> top;  // the greatest heights, falling
  double volume = 0;       // the affinity of the members' edges
  double dimension = 0;    // the members' mean
};

struct Border {
  std::vector<Edge> edges;
  double affinity = 0;
  // By affinity, how far the weights at the edges' ends differ, in logs.
  double mismatch = 0;
  double saddle = -kInfinity;  // the height of the highest edge
};

}  // namespace inkspread::density
