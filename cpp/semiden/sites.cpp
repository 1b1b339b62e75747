#include "semiden/sites.hpp"

#include <algorithm>
#include <utility>

namespace inkspread::semiden {
namespace {

Sites survey(KdTree tree, Buffer<Site> of_row, std::optional<Index> n_neighbors, bool is_exact,
             Executor& executor) {
  Buffer<std::int32_t> repeats(tree.size(), tree.size() == length(of_row));
  Index n_finite_rows = 0;
  if (tree.size() == length(of_row)) {
    n_finite_rows = tree.size();
  } else {
    in_order(length(of_row), executor, [&](Index row) {
      if (of_row[row] == kNoSite) return;
      ++repeats[of_row[row]];
      ++n_finite_rows;
    });
  }
  const Index wanted = n_neighbors.value_or(std::clamp<Index>(n_finite_rows / 3, 2, 10));
  const Index k = std::max<Index>(1, std::min(wanted, n_finite_rows - 1));
  executor.stage("finding neighbours");
  // Boxes prune little in many columns, where an exact search takes quadratic time.
  const bool is_costly = tree.n_columns() > 8 && tree.size() > 30'000;
  Neighbors neighbors =
      nearest_neighbors(tree, k, executor, is_costly && !is_exact ? 2048 : KdTree::kMaxPoints);
  return {std::move(tree),      std::move(of_row), std::move(repeats),
          std::move(neighbors), n_finite_rows,     k};
}

}  // namespace

Sites find_sites(const Rows& rows, const Frame& frame, std::optional<Index> n_neighbors,
                 bool is_exact, Executor& executor) {
  executor.stage("building the tree");
  Points points(rows.n_rows, rows.n_columns);
  Buffer<std::uint8_t> is_finite(rows.n_rows);
  executor.for_each_range(rows.n_rows, 1 << 12, [&](Index begin, Index end, int) {
    frame.place(rows, begin, end, points, begin, &is_finite[begin]);
  });
  const Index n_finite = std::count(is_finite.begin(), is_finite.end(), 1);
  if (n_finite < rows.n_rows) {
    executor.for_each_task(rows.n_columns, [&](Index column, int) {
      double* values = points.column(column);
      for (Index row = 0, kept = 0; row < rows.n_rows; ++row) {
        values[kept] = values[row];
        kept += is_finite[row];
      }
    });
    points.truncate(n_finite);
  }
  Buffer<Site> of_row;
  KdTree tree(std::move(points), of_row, executor);
  of_row.resize(rows.n_rows);
  for (Index row = rows.n_rows, kept = n_finite; row > kept; --row) {
    of_row[row - 1] = is_finite[row - 1] ? of_row[--kept] : kNoSite;
  }
  return survey(std::move(tree), std::move(of_row), n_neighbors, is_exact, executor);
}

}  // namespace inkspread::semiden
