#include <benchmark/benchmark.h>

#include "base/rows.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/knn.hpp"
#include "workloads.hpp"

namespace inkspread::bench {
namespace {

Points blob_points(Index n_rows, Index n_columns) {
  const std::vector<double> values = blobs(n_rows, n_columns);
  Points points(n_rows, n_columns);
  Rows::row_major(values.data(), n_rows, n_columns)
      .read_columns(0, n_rows, points.column(0), points.pitch());
  return points;
}

void build_kd_tree(benchmark::State& state) {
  const Points points = blob_points(state.range(0), state.range(1));
  Executor executor(kThreads);
  Buffer<Site> site_of_point;
  for ([[maybe_unused]] auto _ : state) {
    const KdTree tree(points, site_of_point, executor);
    if (tree.sites().column(0)[site_of_point[0]] != points.column(0)[0]) {
      state.SkipWithError("the first row is not at its site");
    }
  }
}

void search_kd_tree(benchmark::State& state) {
  Executor executor(kThreads);
  Buffer<Site> site_of_point;
  const KdTree tree(blob_points(state.range(0), state.range(1)), site_of_point, executor);
  for ([[maybe_unused]] auto _ : state) {
    const Neighbors neighbors = nearest_neighbors(tree, 8, executor);
    if (!std::is_sorted(neighbors.distances_of(0), neighbors.distances_of(1))) {
      state.SkipWithError("the neighbours are out of order");
    }
  }
}

void shapes(benchmark::internal::Benchmark* cases) {
  cases->Args({1'000'000, 2})
      ->Args({1'000'000, 3})
      ->Args({300'000, 5})
      ->Args({300'000, 8})
      ->Args({10'000, 100});
  cases->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK(build_kd_tree)->Apply(shapes);
BENCHMARK(search_kd_tree)->Apply(shapes);

}  // namespace
}  // namespace inkspread::bench
