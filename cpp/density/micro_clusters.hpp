// Stands a few weighted points in for many rows, with more of them wherever the rows need it.
#pragma once

#include "neighbors/kd_tree.hpp"

namespace inkspread::density {

// Fewer distinct places than this are a list of stacks, and show no cloud or field.
constexpr Index kFewSites = 64;

// Distinct places with weights: rows, or the cells that they were counted into.
struct WeightedSites {
  const KdTree& tree;
  const Buffer<double>& weights;
  // By column, the width of the interval that a value stands for: a cell's, or a rounding step.
  std::vector<double> resolutions;
  // An estimate, if the sites are cells, which may hold several. 0 if they are rows.
  double n_distinct_rows = 0;
};

struct MicroClusters {
  KdTree tree;  // of their points, which the later stages call just that
  Buffer<double> weights;
  // By site, a point that was drawn from it, or -1.
  Buffer<Site> of_site;
  // How far a point may have been moved from its site.
  double blur;
  bool is_sample;
};

// Needs a site or more. Every site becomes a point while there are few.
MicroClusters find_micro_clusters(const WeightedSites& sites, Executor& executor);

}  // namespace inkspread::density
