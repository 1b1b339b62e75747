#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "semiden/constraints.hpp"
#include "semiden/levels.hpp"
#include "semiden/predictor.hpp"
#include "semiden/robust.hpp"

namespace inkspread::semiden {

// An empty setting is chosen from the data.
struct Settings {
  std::optional<Index> n_neighbors;
  std::optional<Index> min_cluster_size;
  Algorithm algorithm;
  std::vector<double> feature_weights;
  bool is_cosine = false;
};

struct Fit {
  // One per row. A row that is not finite has label and level -1, and density NaN.
  Buffer<Label> labels;
  Buffer<double> density;
  Buffer<std::int32_t> levels;

  std::vector<double> eps;
  // By cluster or, with a tree, by leaf.
  std::vector<Index> densest_rows;
  std::vector<double> bounds;
  Index n_neighbors;
  Index n_non_finite;
  Predictor predictor;
  // With one, the labels above and those of the predictor are its points.
  std::optional<RobustTree> robust;
};

Fit fit(const Rows& rows, const Knowledge& knowledge, const Settings& settings, Executor& executor);

}  // namespace inkspread::semiden
