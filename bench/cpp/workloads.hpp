#pragma once

#include <random>
#include <vector>

#include "base/types.hpp"

namespace inkspread::bench {

constexpr int kThreads = 2;

// Nine Gaussians in the unit cube with 5% uniform noise, row by row.
inline std::vector<double> blobs(Index n_rows, Index n_columns) {
  std::mt19937_64 random(0);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> normal(0, 0.015);
  std::vector<double> centers(9 * n_columns);
  for (double& value : centers) value = 0.1 + 0.8 * uniform(random);
  std::vector<double> values;
  for (Index row = 0; row < n_rows; ++row) {
    const double* center = &centers[random() % 9 * n_columns];
    const bool noise = uniform(random) < 0.05;
    for (Index column = 0; column < n_columns; ++column) {
      values.push_back(noise ? uniform(random) : center[column] + normal(random));
    }
  }
  return values;
}

}  // namespace inkspread::bench
