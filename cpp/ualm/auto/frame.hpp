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
  double n_distinct = 0;  // an estimate, of the rows
};

// `cubic` keeps one unit for all axes.
Frame choose_frame(const Rows& sample, bool cubic, Executor& executor);

}  // namespace inkspread::ualm
