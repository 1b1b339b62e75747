// A cluster tree as NumPy arrays, for the two methods that grow one.
#pragma once

#include "bindings/convert.hpp"
#include "density/engine.hpp"

namespace inkspread::bindings {

// The points that are listed in `copies` are repeated at the end.
py::dict export_tree(density::ClusterTree tree, const std::vector<Site>& copies = {});

}  // namespace inkspread::bindings
