// Rows as the front end of the cluster tree, under constraints.
#pragma once

#include "density/engine.hpp"
#include "semiden/constraints.hpp"

namespace inkspread::semiden {

struct RobustTree {
  // The hierarchy's points are those of the tree, and then one for each group of constrained rows
  // that its own points would not keep where it belongs.
  density::ClusterTree tree;
  std::vector<Site> copied_points;
  // The point of each site and of each row, or -1.
  Buffer<Label> of_site;
  Buffer<Label> of_row;
  Buffer<double> weights{};  // the rows of each point
  // A cut into fewer clusters would break a cannot-link.
  Index n_least = 1;
};

// `steps` are those to which the columns were rounded. Needs a site or more.
RobustTree grow_robust_tree(const Sites& sites, const Constraints& constraints,
                            const std::vector<double>& steps, const density::Options& options,
                            Executor& executor);

}  // namespace inkspread::semiden
