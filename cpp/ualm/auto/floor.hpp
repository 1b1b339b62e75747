// An even background that holds much of the data, and so looks like a part of the clusters.
#pragma once

#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// If many places share the lowest darkness, marks as noise those that surround far darker
// clusters, and the flat clusters that merely continue that noise.
void drop_floor(const Landscape& landscape, Buffer<Label>& labels);

}  // namespace inkspread::ualm
