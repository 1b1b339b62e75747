// The k-nearest-neighbour density of each point, in the data's own dimension.
#pragma once

#include "density/graph.hpp"

namespace inkspread::density {

struct Density {
  // The local intrinsic dimension.
  Buffer<double> dimension;
  // The log density per dimension, so that places of unlike dimension compare. A difference of
  // heights times the dimension is the log of a ratio of densities.
  Buffer<double> height;
  // The mean distance to the nearest neighbours.
  Buffer<double> radius;
  // Whether a point lies so far out that it would swamp any mean that it was part of.
  Buffer<char> is_stray;
  // How unevenly the points lie at the scale of their neighbours: 1 for independent draws, more
  // for clumps, as in an embedding, and less for a regular pattern.
  double dispersion = 1;
};

// Uses the first k neighbours.
Density estimate_density(const Graph& graph, const Buffer<double>& weights, Index k,
                         Executor& executor);

}  // namespace inkspread::density
