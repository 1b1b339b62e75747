#include "semiden/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/radix_sort.hpp"
#include "neighbors/walk.hpp"

namespace inkspread::semiden {

// Ties go by label and not by site, since a restored tree may order its sites differently.
struct Predictor::Nearest {
  const Predictor& model;
  double least = std::numeric_limits<double>::infinity();
  Label label = kNoise;

  double bound() const { return least; }
  static bool skips(KdTree::NodeId /*node*/) { return false; }
  void offer(Site site, double squared) {
    if (squared > least) return;
    const double reach = model.reach_[site];
    const Label offered = squared <= reach * reach ? model.labels_[site] : kNoise;
    label = squared < least ? offered : std::max(label, offered);
    least = squared;
  }
};

Predictor::Predictor(Frame frame, KdTree tree, Buffer<Label> labels, Buffer<double> reach)
    : frame_(std::move(frame)),
      tree_(std::move(tree)),
      labels_(std::move(labels)),
      reach_(std::move(reach)) {}

Predictor Predictor::restore(Frame frame, const Rows& sites, const Buffer<Label>& labels,
                             const Buffer<double>& reach, Executor& executor) {
  if (length(labels) != sites.n_rows || length(reach) != sites.n_rows || sites.n_columns < 1 ||
      length(frame.weights) != sites.n_columns) {
    throw std::invalid_argument("The saved model is damaged: its arrays differ in length.");
  }
  Points points(sites.n_rows, sites.n_columns);
  sites.read_columns(0, sites.n_rows, points.column(0), points.pitch());
  for (Index column = 0; column < sites.n_columns; ++column) {
    const double* values = points.column(column);
    const auto fits = [](double value) { return std::abs(value) <= Frame::kLargest; };
    if (!std::all_of(values, values + sites.n_rows, fits)) {
      throw std::invalid_argument("The saved model is damaged: a row is out of range.");
    }
  }
  Buffer<Site> new_site;
  KdTree tree(std::move(points), new_site, executor);
  Buffer<Label> sorted_labels(tree.size());
  Buffer<double> sorted_reach(tree.size());
  for (Index i = 0; i < sites.n_rows; ++i) {
    sorted_labels[new_site[i]] = labels[i];
    sorted_reach[new_site[i]] = reach[i];
  }
  return {std::move(frame), std::move(tree), std::move(sorted_labels), std::move(sorted_reach)};
}

Predictor::Prediction Predictor::predict(const Rows& rows, Executor& executor) const {
  if (rows.n_columns != tree_.n_columns()) throw std::invalid_argument("wrong number of columns");
  executor.stage("labelling rows");
  const Index batch = ceil_div(Index{1} << 21, rows.n_columns);
  Prediction prediction{Buffer<Label>(rows.n_rows, kNoise), 0};
  for (Index first = 0; first < rows.n_rows; first += batch) {
    prediction.n_non_finite += predict_batch(rows, first, std::min(batch, rows.n_rows - first),
                                             &prediction.labels[first], executor);
  }
  return prediction;
}

// Queries are made in tree order, so that each finds its part of the tree in the cache.
Index Predictor::predict_batch(const Rows& rows, Index first, Index count, Label* labels,
                               Executor& executor) const {
  struct Query {
    Site place;
    KdTree::NodeId leaf;
    std::int32_t row;
  };
  Points points(count, rows.n_columns);
  Buffer<std::uint8_t> is_finite(count);
  Buffer<Query> queries(count);
  executor.for_each_range(count, 1 << 11, [&](Index begin, Index end, int) {
    frame_.place(rows, first + begin, first + end, points, begin, &is_finite[begin]);
    if (tree_.size() == 0) return;
    std::vector<double> point(rows.n_columns);
    for (Index row = begin; row < end; ++row) {
      points.read(row, point.data());
      const KdTree::NodeId leaf = tree_.leaf_near(point.data());
      queries[row] = {tree_.nodes()[leaf].begin, leaf, static_cast<std::int32_t>(row)};
    }
  });
  if (tree_.size() > 0) {
    const int key_bits = std::ilogb(static_cast<double>(tree_.size())) + 1;
    radix_sort(queries, key_bits, [](const Query& query) { return query.place; }, executor);
    const Index grain = rows.n_columns <= 4 ? 1024 : 32;
    executor.for_each_range(count, grain, [&](Index begin, Index end, int) {
      with_walker(tree_, [&](auto& walker) INKSPREAD_INLINE {
        for (Index i = begin; i < end; ++i) {
          if (is_finite[queries[i].row] == 0) continue;
          Nearest nearest{*this};
          points.read(queries[i].row, walker.query());
          walker.walk(queries[i].leaf, nearest);
          labels[queries[i].row] = nearest.label;
        }
      });
    });
  }
  return std::count(is_finite.begin(), is_finite.end(), 0);
}

}  // namespace inkspread::semiden
