// What the survey says about each column, and the units in which the columns can be compared.
#pragma once

#include <vector>

#include "base/executor.hpp"
#include "base/rows.hpp"

namespace inkspread::ualm {

struct Column {
  double median = 0;
  double scale = 0;  // 0 if constant
  double step = 0;   // 0 unless rounded
  double span = 0;   // of all but the extreme values
};

Column describe_column(const Rows& sample, Index axis, Executor& executor);

// Thin clusters shrink a column's scale and a row of clusters stretches its span, so the columns
// are taken to have different units only if they differ in both.
bool seem_to_share_a_unit(const std::vector<Column>& columns);

std::vector<double> shared_units(const std::vector<Column>& columns);
std::vector<double> own_units(const std::vector<Column>& columns);

}  // namespace inkspread::ualm
