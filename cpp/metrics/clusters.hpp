#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/rows.hpp"
#include "metrics/columns.hpp"

namespace inkspread::metrics {

// The rows that are not noise, cluster after cluster. They are shifted and scaled without rounding,
// which changes no index and keeps squares from overflowing or vanishing.
struct Clusters {
  Index n_columns = 0;
  std::vector<Index> starts{0};
  Buffer<double> values;
  // Column by column: the centres, and then each cluster's mean distance to its centre.
  Buffer<double> summaries;
  double between_squares = 0;
  double within_squares = 0;

  Index n_rows() const { return starts.back(); }
  Index n_clusters() const { return length(starts) - 1; }
  Columns rows() const { return {values.data(), n_rows(), n_columns, n_rows()}; }
  Columns members(Index cluster) const {
    return rows().slice(starts[cluster], starts[cluster + 1]);
  }
  Columns centers() const { return {summaries.data(), n_clusters(), n_columns, n_clusters()}; }
  Columns centers_and_scatters() const {
    return {summaries.data(), n_clusters(), n_columns + 1, n_clusters()};
  }
  double scatter(Index cluster) const { return summaries[n_columns * n_clusters() + cluster]; }

  Index cluster_of(Index row) const {
    return std::upper_bound(starts.begin(), starts.end(), row) - starts.begin() - 1;
  }

  // Calls body(cluster, a vector with room for one row) in parallel, in tasks of about equal rows.
  template <class Body>
  void for_each_cluster(Executor& executor, Body&& body) const {
    executor.for_each_range(n_rows(), 1 << 15, [&](Index begin, Index end, int) {
      std::vector<double> scratch(n_columns);
      for (Index cluster = cluster_of(begin - 1) + 1; starts[cluster] < end; ++cluster) {
        body(cluster, scratch);
      }
    });
  }
};

// The rows that are not noise, stably sorted. Appends to `starts` the end of each label's rows.
Buffer<Label> sort_by_label(const Label* labels, Index n_labels, std::vector<Index>& starts,
                            Executor& executor);

// Labels run from kNoise to the number of rows and may have gaps. Throws std::invalid_argument if
// they do not, or if a row in a cluster is not finite.
Clusters group_by_cluster(const Rows& rows, const Label* labels, Index n_labels,
                          Executor& executor);

}  // namespace inkspread::metrics
