#include "kmeans/tile.hpp"

namespace inkspread::kmeans {
namespace {

// Differences are squared as they are: expanding the square would lose data far from the origin.
inline INKSPREAD_INLINE Lanes squared_distances(const double* tile, const double* center,
                                                Index n_columns) {
  Lanes sums;
  for (Index lane = 0; lane < kLanes; ++lane) {
    sums[lane] = (tile[lane] - center[0]) * (tile[lane] - center[0]);
  }
  for (Index column = 1; column < n_columns; ++column) {
    const double* values = tile + column * kLanes;
    for (Index lane = 0; lane < kLanes; ++lane) {
      sums[lane] += (values[lane] - center[column]) * (values[lane] - center[column]);
    }
  }
  return sums;
}

}  // namespace

template <class RowOf>
void Tile::load(Index count, RowOf row_of) {
  const Rows rows = rows_;
  const double scale = scale_;
  double* out = values_.data();
  rows.visit([&](auto* first) {
    // Long runs suit the prefetcher where rows are contiguous; otherwise few columns at a time do.
    const Index band_size = rows.column_stride == 1 ? 128 : 8;
    for (Index band = 0; band < rows.n_columns; band += band_size) {
      const Index band_end = std::min(rows.n_columns, band + band_size);
      for (Index lane = 0; lane < count; ++lane) {
        const auto* row = first + row_of(lane) * rows.row_stride;
        for (Index column = band; column < band_end; ++column) {
          out[column * kLanes + lane] = scale * row[column * rows.column_stride];
        }
      }
    }
  });
}

void Tile::load_range(Index begin, Index count) {
  load(count, [=](Index lane) { return begin + lane; });
}

void Tile::load_rows(const Index* rows, Index count) {
  load(count, [=](Index lane) { return rows[lane]; });
}

Nearest Tile::nearest(const std::vector<Candidate>& candidates) const {
  return vectorized([&]() INKSPREAD_INLINE {
    Lanes best;
    Lanes second;
    Lanes position;
    best.fill(kInfinity);
    second.fill(kInfinity);
    position.fill(-1);  // The first candidate raises this to 0, whatever it bids.
    double next = 0;
    for (const Candidate& candidate : candidates) {
      const Lanes sums = squared_distances(values_.data(), candidate.center, rows_.n_columns);
      for (Index lane = 0; lane < kLanes; ++lane) {
        const double bid = sums[lane] * candidate.factor;
        const double lowest = best[lane];
        const double loser = bid > lowest ? bid : lowest;
        const double taken = bid < lowest ? next : 0;
        second[lane] = loser < second[lane] ? loser : second[lane];
        position[lane] = taken > position[lane] ? taken : position[lane];
        best[lane] = bid < lowest ? bid : lowest;
      }
      ++next;
    }
    return Nearest{best, second, position};
  });
}

Lanes Tile::distances(const double* center) const {
  return vectorized([&]() INKSPREAD_INLINE {
    Lanes sums = squared_distances(values_.data(), center, rows_.n_columns);
    for (double& sum : sums) sum = std::sqrt(sum);
    return sums;
  });
}

}  // namespace inkspread::kmeans
