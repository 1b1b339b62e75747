#pragma once

#include "metrics/indices.hpp"

namespace inkspread::metrics {

// A row's width, from its mean distance to the `size` rows of its own cluster, itself included,
// and to those of the nearest other cluster.
inline double silhouette_width(double own, Index size, double other) {
  own *= size / (size - 1.0);
  return own == other ? 0 : (other - own) / std::max(own, other);
}

// An estimate from rows of every cluster, with a bounded amount of work for each of them.
double sampled_silhouette(const Clusters& clusters, Executor& executor);

}  // namespace inkspread::metrics
