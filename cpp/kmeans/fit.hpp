// Split-merge k-means: search on a summary of the rows, and finish on all of them.
#pragma once

#include <cstdint>

#include "kmeans/model.hpp"
#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

struct Settings {
  Index min_clusters;  // Equal bounds give k.
  Index max_clusters;
  bool outliers;
  std::uint64_t seed;
};

struct Fit {
  Clustering clustering;
  std::vector<Step> history;
  Index preferred_k;           // Before the bounds were applied.
  Index n_groups_passed_over;  // An estimate, if there are too many to search for; otherwise 0.
};

// `weights` may be null. Throws std::invalid_argument if a value is not finite.
Fit fit(const Rows& rows, const double* weights, const Settings& settings, Executor& executor);

}  // namespace inkspread::kmeans
