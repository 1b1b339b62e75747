#pragma once

#include "dbscan/space.hpp"

namespace inkspread::dbscan {

// Gives a new row the label of the nearest core row within eps, as a fit does for a border row.
class Predictor {
 public:
  // One label per core row.
  Predictor(const Rows& core_rows, const Label* labels, Space space, Executor& executor);

  struct Prediction {
    Buffer<Label> labels;
    Index n_non_finite;
  };
  Prediction predict(const Rows& rows, Executor& executor) const;

 private:
  Predictor(Sites sites, const Label* labels, Space space, Executor& executor);

  Space space_;
  KdTree tree_;
  Buffer<Label> labels_;  // By site.
};

}  // namespace inkspread::dbscan
