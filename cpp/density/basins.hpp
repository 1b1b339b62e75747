// The points that climb to one mode of the density form a basin: a leaf of the tree.
#pragma once

#include "density/density.hpp"

namespace inkspread::density {

struct Basins {
  Buffer<Label> of_point;
  Index count = 0;
};

// Quick shift (Vedaldi and Soatto): each point follows its nearest denser neighbour.
Basins find_basins(const Graph& graph, const Density& density, Executor& executor);

}  // namespace inkspread::density
