// The fine grid of an automatic fit, chosen from the survey.
#pragma once

#include <vector>

#include "base/executor.hpp"
#include "base/rows.hpp"

namespace inkspread::ualm {

// One number per axis. From here on, distances are counted in cells.
struct FineGrid {
  std::vector<double> origins;
  std::vector<double> widths;
  std::vector<double> steps;  // between the values of a rounded column, in cells; or 0
  double n_distinct = 0;      // an estimate, of the rows
};

// `cubic` keeps one unit for all axes.
FineGrid choose_fine_grid(const Rows& sample, bool cubic, Executor& executor);

}  // namespace inkspread::ualm
