// Step 5: narrow paths (Eq. 17-22) and the centres where they cross (Eq. 23).
#pragma once

#include <vector>

#include "ualm/label.hpp"

namespace inkspread::ualm {

enum class CenterPolicy { kMean, kMax, kMedian, kMedianInterval };

struct NarrowPaths {
  // By axis: one row for each line along that axis that meets a cluster, holding the label and
  // then the cell that the policy picks on the line. Rows are ordered by label.
  std::vector<CellTable> paths;
  CellTable centers;  // by label
};

NarrowPaths find_narrow_paths(const Regions& clusters, Index n_clusters, CenterPolicy policy,
                              Executor& executor);

}  // namespace inkspread::ualm
