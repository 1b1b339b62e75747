// Automatic clustering, from weighted sites to a tree of clusters that can be cut at any level.
#pragma once

#include <functional>
#include <optional>

#include "density/hierarchy.hpp"
#include "density/micro_clusters.hpp"

namespace inkspread::density {

struct Options {
  std::optional<Index> n_neighbors;    // of the density
  std::optional<double> least_weight;  // of a cluster
};

struct ClusterTree {
  MicroClusters points;
  // By point: its height (see Density), and how far from it a row may lie and still belong to it.
  Buffer<double> height;
  Buffer<double> reach;
  Hierarchy hierarchy;
  // Typical of the points: the distance to near ones, and the intrinsic dimension.
  double radius = 0;
  double dimension = 1;
};

// `votes` are on sites. Needs a site or more.
ClusterTree grow_tree(const WeightedSites& sites, const Options& options, Votes votes,
                      Executor& executor);

}  // namespace inkspread::density
