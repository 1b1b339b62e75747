#include "kmeans/model.hpp"

#include <numeric>
#include <stdexcept>

#include "base/ranking.hpp"

namespace inkspread::kmeans {
namespace {

// Moves a centre that has no rows onto the row that lies farthest from its own centre. Returns
// false if every row is on a centre already.
bool reseat(const Table& table, const Buffer<Label>& labels, Centers& centers, Index empty,
            Executor& executor) {
  Buffer<double> distances = nearest_squares(table, centers, nullptr, executor);
  for (Index row = 0; row < table.rows.n_rows; ++row) {
    if (table.weight(row) == 0 || labels[row] == kNoise) distances[row] = 0;
  }
  const Index farthest = std::max_element(distances.begin(), distances.end()) - distances.begin();
  if (distances[farthest] == 0) return false;
  for (Index column = 0; column < centers.n_columns; ++column) {
    centers[empty][column] = table.scale * table.rows.at(farthest, column);
  }
  return true;
}

// The sum of squares about the mean of all the rows in clusters.
double total_error(const Centers& centers, const Tally& tally) {
  const double weight = std::accumulate(tally.weights.begin(), tally.weights.end(), 0.0);
  double total = std::accumulate(tally.errors.begin(), tally.errors.end(), 0.0);
  for (Index column = 0; column < centers.n_columns; ++column) {
    const auto offset = [&](Index i) { return tally.offsets[i * centers.n_columns + column]; };
    const auto place = [&](Index i) { return centers[i][column] - centers[0][column]; };
    double mean = 0;
    for (Index i = 0; i < centers.size(); ++i) mean += tally.weights[i] * place(i) + offset(i);
    mean /= weight;
    for (Index i = 0; i < centers.size(); ++i) {
      total += (place(i) - mean) * (tally.weights[i] * (place(i) - mean) + 2 * offset(i));
    }
  }
  return total;
}

std::vector<Label> in_given_order(Index n_clusters) {
  std::vector<Label> labels(n_clusters);
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

void relabel(Buffer<Label>& labels, const std::vector<Label>& names, Executor& executor) {
  executor.for_each_range(length(labels), 1 << 16, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      if (labels[row] != kNoise) labels[row] = names[labels[row]];
    }
  });
}

// Equal blocks of `values`, each put where `labels` says and divided by `scale`.
Vector by_label(const Vector& values, const std::vector<Label>& labels, double scale) {
  const Index block = length(values) / length(labels);
  Vector sorted(values.size());
  for (Index i = 0; i < length(values); ++i) {
    sorted[labels[i / block] * block + i % block] = values[i] / scale;
  }
  return sorted;
}

Centers scaled_centers(const Model& model, const std::vector<Label>& order, Index n_columns) {
  const Index size = length(model.fences);
  const bool has_labels = std::all_of(order.begin(), order.end(),
                                      [&](Label label) { return label >= 0 && label < size; });
  if (size == 0 || length(order) != size || !has_labels ||
      length(model.centers) != size * n_columns) {
    throw std::invalid_argument("cluster_centers_ does not have the shape that fit gave it.");
  }
  Centers centers{n_columns, {}, {}};
  for (const Label label : order) {
    centers.fences.push_back(model.scale * model.fences[label]);
    for (Index column = 0; column < n_columns; ++column) {
      centers.values.push_back(model.scale * model.centers[label * n_columns + column]);
    }
  }
  return centers;
}

}  // namespace

Clustering label_rows(const Table& table, Centers centers, Executor& executor) {
  // At the ends of the range of doubles, the caller's units round; `predict` must see the same.
  for (Vector* values : {&centers.values, &centers.fences}) {
    for (double& value : *values) value = value / table.scale * table.scale;
  }
  Clustering result;
  result.labels.resize(table.rows.n_rows);
  Tally tally;
  while (true) {
    assign(table, centers, in_given_order(centers.size()), result.labels.data(), &tally, executor);
    const Index empty =
        std::find(tally.weights.begin(), tally.weights.end(), 0.0) - tally.weights.begin();
    if (empty == centers.size()) break;
    if (reseat(table, result.labels, centers, empty, executor)) continue;
    if (centers.size() == 1) throw std::invalid_argument("Every row of X is an outlier.");
    const auto first = centers.values.begin() + empty * centers.n_columns;
    centers.values.erase(first, first + centers.n_columns);
    centers.fences.erase(centers.fences.begin() + empty);
  }
  const std::vector<Label> names = labels_by_falling_size(tally.weights);
  relabel(result.labels, names, executor);
  result.model = {by_label(centers.values, names, table.scale),
                  by_label(centers.fences, names, table.scale), names, table.scale};
  result.sizes = by_label(tally.weights, names, table.weight_scale);
  result.bounds = by_label(tally.bounds, names, table.scale);
  const double error = std::accumulate(tally.errors.begin(), tally.errors.end(), 0.0);
  const double total = total_error(centers, tally);
  result.inertia = std::ldexp(error, -std::ilogb(table.weight_scale) - 2 * std::ilogb(table.scale));
  result.explained_variance = centers.size() > 1 && total > error ? 1 - error / total : 0;
  return result;
}

Buffer<Label> predict(const Model& model, const Rows& rows, Executor& executor) {
  const Centers centers = scaled_centers(model, model.tie_order, rows.n_columns);
  Buffer<Label> labels(rows.n_rows);
  assign({rows, nullptr, model.scale}, centers, model.tie_order, labels.data(), nullptr, executor);
  return labels;
}

void transform(const Model& model, const Rows& rows, void* out, Executor& executor) {
  const std::vector<Label> order = in_given_order(length(model.fences));
  transform({rows, nullptr, model.scale}, scaled_centers(model, order, rows.n_columns), out,
            executor);
}

}  // namespace inkspread::kmeans
