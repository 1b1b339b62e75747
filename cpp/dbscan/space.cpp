#include "dbscan/space.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/cpu.hpp"
#include "neighbors/morton_tree.hpp"

namespace inkspread::dbscan {
namespace {

constexpr double kPi = 3.141592653589793;

void flag_finite(const Points& points, Index n_columns, Index begin, Index end,
                 std::uint8_t* flags) {
  std::fill(flags + begin, flags + end, 1);
  for (Index column = 0; column < n_columns; ++column) {
    vectorized([=, values = points.column(column)]() INKSPREAD_INLINE {
      std::uint8_t* __restrict finite = flags;
      for (Index i = begin, stop = end; i < stop; ++i) finite[i] &= std::isfinite(values[i]);
    });
  }
}

void move_to_globe(Points& points, Index point) {
  const double latitude = points.column(0)[point];
  // In single precision the pole rounds up.
  if (std::abs(latitude) > kPi / 2 + 1e-6) {
    throw std::invalid_argument(
        "X has a latitude of " + std::to_string(latitude) +
        ". metric='haversine' takes radians, with the latitude first: use numpy.radians, or swap "
        "the columns.");
  }
  const auto vector = unit_vector(latitude, points.column(1)[point]);
  for (Index column = 0; column < 3; ++column) points.column(column)[point] = vector[column];
}

// Returns false for the origin, which stays where it is.
bool normalize(Points& points, Index point) {
  const auto value = [&](Index column) -> double& { return points.column(column)[point]; };
  double largest = 0;
  for (Index column = 0; column < points.n_columns(); ++column)
    largest = std::max(largest, std::abs(value(column)));
  if (largest == 0) return false;
  double squared = 0;
  for (Index column = 0; column < points.n_columns(); ++column) {
    value(column) /= largest;
    squared += value(column) * value(column);
  }
  const double norm = std::sqrt(squared);
  for (Index column = 0; column < points.n_columns(); ++column) value(column) /= norm;
  return true;
}

// The points of those rows that can have neighbours, in the rows' order.
struct Placed {
  Points points;
  Buffer<std::uint8_t> has_point;
  Index n_non_finite;
};

Placed place(const Rows& rows, Space space, Executor& executor) {
  if (rows.n_rows > KdTree::kMaxPoints) throw std::length_error("DBSCAN takes at most 10^9 rows.");
  const bool on_globe = space.metric == Metric::kHaversine;
  if (on_globe && rows.n_columns != 2)
    throw std::invalid_argument("metric='haversine' takes 2 columns: latitude and longitude.");
  Points points(rows.n_rows, on_globe ? 3 : rows.n_columns);
  Buffer<std::uint8_t> has_point(rows.n_rows);
  std::atomic<Index> n_non_finite = 0;
  std::atomic<Index> n_points = 0;
  const Index grain = ceil_div(1 << 14, rows.n_columns);
  executor.for_each_range(rows.n_rows, grain, [&](Index begin, Index end, int) {
    rows.read_columns(begin, end, points.column(0) + begin, points.pitch());
    flag_finite(points, rows.n_columns, begin, end, has_point.data());
    const auto n_flagged = [&] {
      return std::accumulate(has_point.data() + begin, has_point.data() + end, 0);
    };
    n_non_finite += end - begin - n_flagged();
    for (Index row = begin; row < end && space.metric != Metric::kEuclidean; ++row) {
      if (!has_point[row]) continue;
      if (on_globe) {
        move_to_globe(points, row);
      } else {
        // A row of zeros is at a cosine distance of 1 from every row.
        has_point[row] = normalize(points, row) || space.eps >= 1;
      }
    }
    n_points += n_flagged();
  });
  if (n_points < rows.n_rows) {
    executor.for_each_task(points.n_columns(), [&](Index column, int) {
      double* values = points.column(column);
      Index kept = 0;
      in_order(rows.n_rows, executor, [&](Index row) {
        if (has_point[row]) values[kept++] = values[row];
      });
    });
    points.truncate(n_points);
  }
  return {std::move(points), std::move(has_point), n_non_finite};
}

}  // namespace

double Space::limit() const {
  if (metric == Metric::kEuclidean) return eps * eps;
  if (metric == Metric::kCosine) return eps < 2 ? 2 * eps : kInfinity;
  const double chord = 2 * std::sin(eps / 2);
  return eps < kPi ? chord * chord : kInfinity;
}

std::array<double, 3> unit_vector(double latitude, double longitude) {
  const double radius = std::cos(latitude);
  return {radius * std::cos(longitude), radius * std::sin(longitude), std::sin(latitude)};
}

Sites find_sites(const Rows& rows, Space space, Executor& executor) {
  executor.stage("building the tree");
  Placed placed = place(rows, space, executor);
  const Index width = placed.points.n_columns();
  Buffer<Site> of_row;
  KdTree tree = width == 2 || width == 3 ? morton_tree(std::move(placed.points), of_row, executor)
                                         : KdTree(std::move(placed.points), of_row, executor);
  Index kept = length(of_row);
  of_row.resize(rows.n_rows);
  for (Index row = rows.n_rows; row > kept; --row)
    of_row[row - 1] = placed.has_point[row - 1] ? of_row[--kept] : kNoSite;
  return {std::move(tree), std::move(of_row), placed.n_non_finite};
}

void look_up(Buffer<std::int32_t>& entries, const Buffer<Label>& table, Executor& executor) {
  if (table.empty()) return;
  executor.for_each_range(length(entries), 1 << 13, [&](Index begin, Index end, int) {
    // Without a branch, which scattered noise would mispredict.
    for (Index i = begin; i < end; ++i)
      entries[i] = table[std::max(entries[i], 0)] | -(entries[i] < 0);
  });
}

}  // namespace inkspread::dbscan
