// The units in which the columns of a survey can be compared.
#pragma once

#include <vector>

#include "base/rows.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::ualm {

struct Column {
  double median = 0;
  double unit = 1;
  double step = 0;  // 0 unless rounded
};

// The columns share a unit unless giving each its own shows more clusters. `cubic` makes them
// share one.
std::vector<Column> describe_columns(const Rows& sample, bool cubic, Executor& executor);

// The first `count` rows, from the medians and in those units.
Points in_units(const Rows& sample, Index count, const std::vector<Column>& columns);

}  // namespace inkspread::ualm
