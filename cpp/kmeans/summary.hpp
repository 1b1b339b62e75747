// The weighted sample of the distinct rows that the search runs on.
#pragma once

#include "base/hash_sample.hpp"
#include "kmeans/centers.hpp"
#include "kmeans/table.hpp"

namespace inkspread::kmeans {

struct Survey {
  Table table;
  Buffer<DistinctRow> distinct;
};

// Throws std::invalid_argument if a value is not finite.
Survey survey_rows(const Rows& rows, const double* weights, std::uint64_t seed, Executor& executor);

// The points of draw_sample, in the table's units.
Points summarize(const Survey& survey, Index size, const Buffer<double>& importance,
                 Executor& executor);

// Adds each row's sensitivity to its importance, as in the coresets of Bachem, Lucic and Krause:
// every cluster gets an equal share, half for its weight and half for its error.
void add_sensitivities(Buffer<double>& importance, const Table& table, const Centers& centers,
                       Executor& executor);

}  // namespace inkspread::kmeans
