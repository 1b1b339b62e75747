// Groups of points that empty space parts from all others, whatever their weights and spreads.
#pragma once

#include <optional>

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// Joins the pieces that come near each other. Empty unless that leaves two or more groups, all
// too large and too far apart to be chance. Each point is then nearest to its own group's mean.
std::optional<Partition> find_islands(Partition pieces, Executor& executor);

}  // namespace inkspread::kmeans
