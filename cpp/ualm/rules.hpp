// Step 5: clusters as if-then rules (Eq. 12-16), with one pair of bounds per run, not per line.
#pragma once

#include "ualm/label.hpp"

namespace inkspread::ualm {

// Disjoint boxes that cover exactly the clusters' cells, ordered by cluster and then by falling
// volume. A row holds the label, the first cell on each axis, and the last cell on each axis.
CellTable find_rules(const Regions& clusters, Executor& executor);

}  // namespace inkspread::ualm
