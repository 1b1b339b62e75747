// The two halves of Dunn's index. Both need at least two clusters.
#pragma once

#include "metrics/indices.hpp"

namespace inkspread::metrics {

// The least distance between rows of different clusters. If not exact, it may be too large.
Score separation(const Clusters& clusters, bool exact, Executor& executor);

// The largest distance between rows of one cluster. If not exact, it may be too small.
Score largest_diameter(const Clusters& clusters, bool exact, Executor& executor);

}  // namespace inkspread::metrics
