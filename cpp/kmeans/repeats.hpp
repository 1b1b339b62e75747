// What repeated rows stand for. The criterion counts each distinct row once, since copies and
// weights are no new evidence. Rounded values are, and so are the copies of a few scattered rows.
#pragma once

#include <optional>

#include "kmeans/points.hpp"

namespace inkspread::kmeans {

// The repeats of rounded points, spread evenly over the cells of their lattice. The first copies
// keep the points' numbers. Empty unless the points are few and lie side by side on a lattice, or
// are a short table with ties.
std::optional<Points> dither(const Points& points, double row_weight);

// Whether the points are so few, and repeated so often, that each may be a cluster.
bool are_repeated_values(const Points& points, double row_weight);

}  // namespace inkspread::kmeans
