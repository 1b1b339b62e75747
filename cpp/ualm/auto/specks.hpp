// What becomes of clusters that are small beside the others. `masses` is by label.
#pragma once

#include <vector>

#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// Joins small clusters that lie within the breadth of a typical one, such as an airport's gates
// on the map of a city. Labels keep their numbers.
void gather_fragments(const Landscape& landscape, const std::vector<double>& masses,
                      Buffer<Label>& labels, Executor& executor);

// A few specks are outliers, and get a mass of 0, unless they are dark and touch another cluster.
// If they are many, or hold much of the weight, they are the clusters.
void forget_specks(const Landscape& landscape, const Buffer<Label>& labels,
                   std::vector<double>& masses);

}  // namespace inkspread::ualm
