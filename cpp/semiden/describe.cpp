#include "semiden/describe.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace inkspread::semiden {

std::vector<double> find_bounds(const Rows& rows, const Buffer<Label>& labels, Index n_clusters,
                                Executor& executor) {
  const Index width = rows.n_columns;
  std::vector<double> bounds(n_clusters * 2 * width);
  for (Index i = 0; i < length(bounds); ++i)
    bounds[i] = i / width % 2 == 0 ? kInfinity : -kInfinity;
  in_order(rows.n_rows, executor, [&](Index row) {
    if (labels[row] == kNoise) return;
    double* low = &bounds[labels[row] * 2 * width];
    for (Index column = 0; column < width; ++column) {
      const double value = rows.at(row, column);
      low[column] = std::min(low[column], value);
      low[width + column] = std::max(low[width + column], value);
    }
  });
  return bounds;
}

std::vector<Index> find_densest(const Buffer<Label>& labels, Index n_clusters,
                                const Buffer<double>& density, const Sites& sites,
                                Executor& executor) {
  std::vector<double> least(n_clusters, kInfinity);
  std::vector<Index> densest(n_clusters, -1);
  const auto standing = [&](Index row) {
    return std::pair(-sites.repeats[sites.of_row[row]], sites.of_row[row]);
  };
  in_order(length(labels), executor, [&](Index row) {
    const Label label = labels[row];
    if (label == kNoise || density[row] > least[label]) return;
    const bool is_tied = density[row] == least[label] && densest[label] >= 0;
    if (is_tied && standing(row) >= standing(densest[label])) return;
    least[label] = density[row];
    densest[label] = row;
  });
  return densest;
}

}  // namespace inkspread::semiden
