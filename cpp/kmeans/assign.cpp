#include "kmeans/assign.hpp"

#include <type_traits>

namespace inkspread::kmeans {
namespace {

Tally empty_tally(const Centers& centers) {
  Tally tally{Vector(centers.size()), Vector(centers.size()), Vector(centers.values.size()), {}};
  for (Index center = 0; center < centers.size(); ++center) {
    tally.bounds.insert(tally.bounds.end(), centers.n_columns, kInfinity);
    tally.bounds.insert(tally.bounds.end(), centers.n_columns, -kInfinity);
  }
  return tally;
}

void count_row(Tally& tally, const Centers& centers, Index center, const Tile& tile, Index lane,
               double weight) {
  const Index n_columns = centers.n_columns;
  const double* values = tile.column(0) + lane;
  const double* origin = centers[center];
  double* offsets = &tally.offsets[center * n_columns];
  double* least = &tally.bounds[2 * center * n_columns];
  double* greatest = least + n_columns;
  tally.weights[center] += weight;
  for (Index column = 0; column < n_columns; ++column) {
    const double value = values[column * kLanes];
    offsets[column] += weight * (value - origin[column]);
    least[column] = std::min(least[column], value);
    greatest[column] = std::max(greatest[column], value);
  }
}

void add_tally(Tally& sum, const Tally& part, Index n_columns) {
  for (Index i = 0; i < length(sum.weights); ++i) {
    sum.weights[i] += part.weights[i];
    sum.errors[i] += part.errors[i];
  }
  for (Index i = 0; i < length(sum.offsets); ++i) sum.offsets[i] += part.offsets[i];
  for (Index side = 0; side < 2 * length(sum.weights); ++side) {
    for (Index i = side * n_columns; i < (side + 1) * n_columns; ++i) {
      sum.bounds[i] = side % 2 == 0 ? std::min(sum.bounds[i], part.bounds[i])
                                    : std::max(sum.bounds[i], part.bounds[i]);
    }
  }
}

}  // namespace

std::vector<Candidate> Centers::candidates() const {
  std::vector<Candidate> all(size());
  for (Index center = 0; center < size(); ++center) all[center] = {(*this)[center], 1};
  return all;
}

void assign(const Table& table, const Centers& centers, Label* labels, double* distances,
            Tally* tally, Executor& executor) {
  executor.stage("labelling");
  const std::vector<Candidate> candidates = centers.candidates();
  const Index grain = rows_per_task(table.rows, centers.size());
  std::vector<Tally> parts(ceil_div(table.rows.n_rows, grain));
  for_each_tile(
      table, grain, executor, [&](const Tile& tile, Index first, Index count, Index task) {
        Tally& part = parts[task];
        if (tally && part.weights.empty()) part = empty_tally(centers);
        const Nearest nearest = tile.nearest(candidates);
        for (Index lane = 0; lane < count; ++lane) {
          const Index row = first + lane;
          const Index center = nearest.candidate(lane);
          const double distance = nearest.best[lane];
          if (distance == kInfinity) require_finite(table.rows, row);
          const bool is_inside = distance <= centers.fences[center] * centers.fences[center];
          if (labels) labels[row] = is_inside ? static_cast<Label>(center) : kNoise;
          if (distances) distances[row] = distance;
          if (!tally || !is_inside || table.weight(row) == 0) continue;
          part.errors[center] += table.weight(row) * distance;
          count_row(part, centers, center, tile, lane, table.weight(row));
        }
      });
  if (!tally) return;
  *tally = empty_tally(centers);
  for (const Tally& part : parts) add_tally(*tally, part, centers.n_columns);
}

void transform(const Table& table, const Centers& centers, void* out, Executor& executor) {
  executor.stage("measuring");
  const double unit = 1 / table.scale;
  const Index n_centers = centers.size();
  table.rows.visit([&](auto* input) {
    using Real = std::decay_t<decltype(*input)>;
    for_each_tile(table, rows_per_task(table.rows, 1), executor,
                  [&](const Tile& tile, Index first, Index count, Index) {
                    Real* block = static_cast<Real*>(out) + first * n_centers;
                    for (Index center = 0; center < n_centers; ++center) {
                      const Lanes distances = tile.distances(centers[center]);
                      for (Index lane = 0; lane < count; ++lane) {
                        block[lane * n_centers + center] =
                            static_cast<Real>(unit * distances[lane]);
                      }
                    }
                    for (Index lane = 0; lane < count; ++lane) {
                      if (std::isfinite(block[lane * n_centers])) continue;
                      require_finite(table.rows, first + lane);
                    }
                  });
  });
}

}  // namespace inkspread::kmeans
