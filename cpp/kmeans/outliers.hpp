// Phase 3: far rows are set aside, so that they neither draw a centre nor pull on one.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The points without the specks: what splitting well past `n_clusters` leaves in very light pieces.
Points without_specks(Points points, Index n_clusters, Executor& executor);

// The distance from a cluster's mean beyond which a row is an outlier.
double fence(const Partition& partition, const Cluster& cluster);

}  // namespace inkspread::kmeans
