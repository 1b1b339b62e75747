// The fine grid of an automatic fit, chosen from the survey.
#pragma once

#include <vector>

#include "base/executor.hpp"
#include "base/rows.hpp"

namespace inkspread::ualm {

// One number per axis. From here on, distances are counted in cells.
struct Frame {
  std::vector<double> origins;
  std::vector<double> widths;
  // The cells between neighbouring values of a rounded column, or 0.
  std::vector<double> steps;
  // Whether the rows could have filled more cells than are worth counting.
  bool is_coarse = false;
  double cell_budget = 0;
};

// `cubic` keeps one unit for all axes. `zoom` divides the width of the cells.
Frame choose_frame(const Rows& sample, bool cubic, double zoom, Executor& executor);

}  // namespace inkspread::ualm
