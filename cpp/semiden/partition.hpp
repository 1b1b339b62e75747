#pragma once

#include <vector>

#include "semiden/sites.hpp"

namespace inkspread::semiden {

// A cluster below n_clusters, or kNoise, for each site or region. Clusters may be empty.
struct Partition {
  Buffer<Label> labels;
  Index n_clusters = 0;
};

inline void drop_small_clusters(Partition& partition, const Sites& sites, Index min_size,
                                Executor& executor) {
  std::vector<Index> sizes(partition.n_clusters, 0);
  Buffer<Label>& labels = partition.labels;
  in_order(sites.size(), executor, [&](Index site) {
    if (labels[site] != kNoise) sizes[labels[site]] += sites.repeats[site];
  });
  in_parallel(sites.size(), executor, [&](Index site) {
    if (labels[site] != kNoise && sizes[labels[site]] < min_size) labels[site] = kNoise;
  });
}

}  // namespace inkspread::semiden
