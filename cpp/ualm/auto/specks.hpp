// What becomes of clusters that are small beside the others. `masses` is by label.
#pragma once

#include <vector>

#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// A remote group may fill too few places to have a basin. If it is compact and holds enough rows,
// it gets a label of its own. A `least_weight` of 0 asks for more rows than a speck has.
void label_islets(const Landscape& landscape, double least_weight, Buffer<Label>& labels);

// Joins small clusters that lie within the breadth of a typical one, such as an airport's gates
// on the map of a city. Labels keep their numbers.
void gather_fragments(const Landscape& landscape, const std::vector<double>& masses,
                      Buffer<Label>& labels, Executor& executor);

// A few specks are outliers, and get a mass of 0, unless they are dark and touch another cluster.
// If they are many, or hold much of the weight, they are the clusters.
void forget_specks(const Landscape& landscape, const Buffer<Label>& labels,
                   std::vector<double>& masses);

}  // namespace inkspread::ualm
