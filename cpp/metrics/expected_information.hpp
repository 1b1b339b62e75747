#pragma once

#include <vector>

#include "base/executor.hpp"

namespace inkspread::metrics {

// The mean mutual information, in nats, of two random partitions whose parts have these sizes.
// Both lists hold positive numbers and have the same sum.
double expected_mutual_information(std::vector<Index> class_sizes, std::vector<Index> cluster_sizes,
                                   Executor& executor);

}  // namespace inkspread::metrics
