// Two tests of whether data is more than one blob. Both give standard normal scores that stay low
// for a Gaussian or uniform cloud of any shape.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// How surely the points thin out between the means of the `n_pairs` closest pairs of clusters.
double valley_score(const Partition& partition, Index n_pairs, Executor& executor);

// How surely the points are skewed, by Mardia's test. Takes time in the cube of the columns.
double skew_score(Points points, Executor& executor);

}  // namespace inkspread::kmeans
