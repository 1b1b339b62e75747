#include "metrics/dunn.hpp"

namespace inkspread::metrics {

Score dunn(const Clusters& clusters, bool exact, Executor& executor) {
  if (clusters.n_clusters() < 2) return {};
  executor.stage("Dunn's separation");
  const Score gap = separation(clusters, exact, executor);
  if (gap.value == 0) return {0, true};
  executor.stage("Dunn's diameter");
  const Score diameter = largest_diameter(clusters, exact, executor);
  return {gap.value / diameter.value, gap.exact && diameter.exact};
}

}  // namespace inkspread::metrics
