// A fitted k-means model, and the labelling of all rows that completes one.
#pragma once

#include "kmeans/assign.hpp"

namespace inkspread::kmeans {

// In the caller's units, and by label unless stated.
struct Model {
  Vector centers;
  Vector fences;
  // The labels in the order in which they win a row that is equally near several centres.
  std::vector<Label> tie_order;
  double scale = 1;  // See Table.
};

struct Clustering {
  Model model;
  Buffer<Label> labels;
  Vector sizes;
  Vector bounds;
  double inertia = 0;
  double explained_variance = 0;
};

// Labels the rows, leaves no cluster empty, and numbers the clusters by falling weight.
Clustering label_rows(const Table& table, Centers centers, Executor& executor);

// Both throw std::invalid_argument if the model's parts do not fit each other and the rows.
Buffer<Label> predict(const Model& model, const Rows& rows, Executor& executor);
void transform(const Model& model, const Rows& rows, void* out, Executor& executor);

}  // namespace inkspread::kmeans
