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

// Calls use(tile, nearest, first row, row count, task) for each tile, in parallel.
template <class Use>
void for_each_nearest(const Table& table, const Centers& centers, Index grain, Executor& executor,
                      Use use) {
  executor.stage("labelling");
  executor.for_each_range(table.rows.n_rows, grain, [&](Index begin, Index end, int) {
    Shortlist shortlist(centers);
    for_each_tile(table, begin, end, executor, [&](Tile& tile, Index first, Index count) {
      const Nearest& nearest = tile.nearest(shortlist.around(tile));
      const Index n_infinite = vectorized([&]() INKSPREAD_INLINE {
        Index found = 0;
        for (const double best : nearest.best) found += best == kInfinity;
        return found;
      });
      for (Index lane = 0; n_infinite > 0 && lane < count; ++lane) {
        require_finite(table.rows, first + lane);
      }
      use(tile, nearest, first, count, begin / grain);
    });
  });
}

}  // namespace

void assign(const Table& table, const Centers& centers, const std::vector<Label>& names,
            Label* labels, Tally* tally, Executor& executor) {
  // Without a tally a row is so little work that only long tasks repay a thread.
  constexpr Index kTermsPerTask = 1 << 19;
  const Index least = tally ? 0 : kTermsPerTask / length(centers.values);
  const Index grain = std::max(least, rows_per_task(table.rows, centers.size()));
  std::vector<Tally> parts(tally ? ceil_div(table.rows.n_rows, grain) : 0);
  const bool has_fences =
      *std::min_element(centers.fences.begin(), centers.fences.end()) < kInfinity;
  const auto label = [&](const Tile& tile, const Nearest& nearest, Index first, Index count,
                         Index task) {
    Label* out = labels + first;
    vectorized([&]() INKSPREAD_INLINE {
      for (Index lane = 0; lane < count; ++lane)
        out[lane] = static_cast<Label>(nearest.number[lane]);
    });
    for (Index lane = 0; has_fences && lane < count; ++lane) {
      const double fence = centers.fences[out[lane]];
      if (nearest.best[lane] > fence * fence) out[lane] = kNoise;
    }
    if (tally && parts[task].weights.empty()) parts[task] = empty_tally(centers);
    for (Index lane = 0; tally && lane < count; ++lane) {
      const double weight = table.weight(first + lane);
      if (out[lane] == kNoise || weight == 0) continue;
      parts[task].errors[out[lane]] += weight * nearest.best[lane];
      count_row(parts[task], centers, out[lane], tile, lane, weight);
    }
    for (Index lane = 0; lane < count; ++lane) {
      if (out[lane] != kNoise) out[lane] = names[out[lane]];
    }
  };
  for_each_nearest(table, centers, grain, executor, label);
  if (!tally) return;
  *tally = empty_tally(centers);
  for (const Tally& part : parts) add_tally(*tally, part, centers.n_columns);
}

Buffer<double> nearest_squares(const Table& table, const Centers& centers, Label* labels,
                               Executor& executor) {
  Buffer<double> squares(table.rows.n_rows);
  for_each_nearest(table, centers, rows_per_task(table.rows, centers.size()), executor,
                   [&](const Tile&, const Nearest& nearest, Index first, Index count, Index) {
                     std::copy_n(nearest.best.begin(), count, &squares[first]);
                     for (Index lane = 0; labels && lane < count; ++lane) {
                       labels[first + lane] = static_cast<Label>(nearest.number[lane]);
                     }
                   });
  return squares;
}

void transform(const Table& table, const Centers& centers, void* out, Executor& executor) {
  executor.stage("measuring");
  const double unit = 1 / table.scale;
  const Index n_centers = centers.size();
  table.rows.visit([&](auto* input) {
    using Real = std::decay_t<decltype(*input)>;
    const auto measure = [&](const Tile& tile, Index first, Index count) {
      Real* block = static_cast<Real*>(out) + first * n_centers;
      for (Index center = 0; center < n_centers; ++center) {
        const Lanes distances = tile.distances(centers[center]);
        for (Index lane = 0; lane < count; ++lane) {
          block[lane * n_centers + center] = static_cast<Real>(unit * distances[lane]);
        }
      }
      for (Index lane = 0; lane < count; ++lane) {
        if (std::isfinite(block[lane * n_centers])) continue;
        require_finite(table.rows, first + lane);
      }
    };
    executor.for_each_range(
        table.rows.n_rows, rows_per_task(table.rows, 1),
        [&](Index begin, Index end, int) { for_each_tile(table, begin, end, executor, measure); });
  });
}

}  // namespace inkspread::kmeans
