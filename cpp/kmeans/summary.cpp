#include "kmeans/summary.hpp"

#include <numeric>
#include <stdexcept>

#include "base/scaling.hpp"
#include "kmeans/assign.hpp"

namespace inkspread::kmeans {
namespace {

// The weights total at most 1, so only the columns add up.
constexpr int kLog2MostColumns = 20;
constexpr double kMostImportance = 1e100;  // Keeps it finite for rows of minute weight.

// Moderate data stays as it is, which leaves room for new rows far outside it.
double scale_for(double largest) {
  const bool is_moderate = largest == 0 || std::abs(std::ilogb(largest)) < 200;
  return is_moderate ? 1 : scale_for_squares(largest, kLog2MostColumns);
}

double weight_scale_for(const double* weights, Index n_rows) {
  const double total =
      weights ? std::accumulate(weights, weights + n_rows, 0.0) : static_cast<double>(n_rows);
  if (!(total > 1e-300 && total < 1e300)) {
    throw std::invalid_argument("sample_weight must total between 1e-300 and 1e300.");
  }
  return scale_below_one(total);
}

}  // namespace

Survey survey_rows(const Rows& rows, const double* weights, std::uint64_t seed,
                   Executor& executor) {
  executor.stage("summarising");
  const double weight_scale = weight_scale_for(weights, rows.n_rows);
  DistinctRows distinct = find_distinct_rows(rows, weights, weight_scale, seed, executor);
  if (distinct.first_not_finite >= 0) require_finite(rows, distinct.first_not_finite);
  return {{rows, weights, scale_for(distinct.largest), weight_scale}, std::move(distinct.rows)};
}

Points summarize(const Survey& survey, Index size, const Buffer<double>& importance,
                 Executor& executor) {
  const Table& table = survey.table;
  const std::vector<DistinctRow> sample = draw_sample(survey.distinct, size, importance, executor);
  Points points(table.rows.n_columns);
  points.values.reserve(sample.size() * points.width);
  for (const DistinctRow& drawn : sample) {
    double* point = points.add(drawn.weight);
    for (Index column = 0; column < points.n_columns; ++column) {
      point[column] = table.scale * table.rows.at(drawn.row, column);
    }
  }
  return points;
}

void add_sensitivities(Buffer<double>& importance, const Table& table, const Centers& centers,
                       Executor& executor) {
  Buffer<Label> labels(table.rows.n_rows);
  const Buffer<double> squares = nearest_squares(table, centers, labels.data(), executor);
  Vector weights(centers.size());
  Vector errors(centers.size());
  in_order(length(labels), executor, [&](Index row) {
    if (table.weight(row) == 0) return;
    weights[labels[row]] += table.weight(row);
    errors[labels[row]] += table.weight(row) * squares[row];
  });
  importance.resize(labels.size(), 0);
  const auto share = [](double part, double whole) {
    return whole > 0 ? std::min(part / whole, kMostImportance) : 0;
  };
  executor.for_each_range(length(labels), 1 << 16, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      importance[row] += share(1, weights[labels[row]]) + share(squares[row], errors[labels[row]]);
    }
  });
}

}  // namespace inkspread::kmeans
