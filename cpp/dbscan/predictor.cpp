#include "dbscan/predictor.hpp"

#include <stdexcept>
#include <utility>

#include "dbscan/nearest_core.hpp"
#include "neighbors/walk.hpp"

namespace inkspread::dbscan {

Predictor::Predictor(const Rows& core_rows, const Label* labels, Space space, Executor& executor)
    : Predictor(find_sites(core_rows, space, executor), labels, space, executor) {}

Predictor::Predictor(Sites sites, const Label* labels, Space space, Executor& executor)
    : space_(space), tree_(std::move(sites.tree)), labels_(tree_.size()) {
  in_order(length(sites.of_row), executor, [&](Index row) {
    if (sites.of_row[row] != kNoSite) labels_[sites.of_row[row]] = labels[row];
  });
}

// The new rows get a tree too, as in its order each finds its part of the other in the cache.
Predictor::Prediction Predictor::predict(const Rows& rows, Executor& executor) const {
  Sites asked = find_sites(rows, space_, executor);
  const Points& queries = asked.tree.sites();
  if (queries.n_columns() != tree_.n_columns())
    throw std::invalid_argument("wrong number of columns");
  executor.stage("labelling rows");
  Buffer<Label> labels(queries.size(), kNoise);
  const auto answer = [&](Index begin, Index end, int) {
    with_walker(tree_, [&](auto& walker) INKSPREAD_INLINE {
      for (Index query = begin; query < end; ++query) {
        NearestCore nearest{&tree_.sites(), space_.limit(), kNoSite};
        queries.read(query, walker.query());
        walker.walk(tree_.leaf_near(walker.query()), nearest);
        if (nearest.site != kNoSite) labels[query] = labels_[nearest.site];
      }
    });
  };
  if (tree_.size() > 0)
    executor.for_each_range(queries.size(), queries.n_columns() <= 4 ? 1024 : 8, answer);
  look_up(asked.of_row, labels, executor);
  return {std::move(asked.of_row), asked.n_non_finite};
}

}  // namespace inkspread::dbscan
