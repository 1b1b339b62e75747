// Each step of UALM's automatic mode alone, on 10^6 rows in 2 and 3 dimensions.
#include <benchmark/benchmark.h>

#include "density/merging.hpp"
#include "ualm/auto/cell_clusters.hpp"
#include "ualm/auto/fine_grid.hpp"
#include "ualm/auto/survey.hpp"
#include "ualm/quantize.hpp"
#include "workloads.hpp"

namespace inkspread::bench {
namespace {

using namespace ualm;

constexpr Index kRows = 1'000'000;

struct AutoSteps {
  explicit AutoSteps(int dims) : dims(dims) {}

  FineGrid choose() {
    return choose_fine_grid(Rows::row_major(sample.data(), kSurveySize, dims), false, executor);
  }
  density::ClusterTree grow() {
    return cluster_cells(counts, fine.steps, fine.n_distinct, {}, executor);
  }

  int dims;
  Executor executor{kThreads};
  std::vector<double> values = blobs(kRows, dims);
  Source source{Rows::row_major(values.data(), kRows, dims), nullptr, {}, {}};
  Buffer<double> sample = survey(source, executor);
  FineGrid fine = choose();
  Grid grid = make_grid(fine.origins, fine.widths, std::vector<Coord>(dims, 0));
  Counts counts = quantize(source, grid, nullptr, executor).counts;
  density::ClusterTree tree = grow();
};

template <class Step>
void automatic(benchmark::State& state, Step step) {
  AutoSteps steps(static_cast<int>(state.range(0)));
  // Two of the nine blobs may overlap.
  const Index n_clusters = steps.tree.hierarchy.n_default;
  if (n_clusters < 7 || n_clusters > 9) state.SkipWithError("the blobs were not found");
  while (state.KeepRunning()) benchmark::DoNotOptimize(step(steps));
}

#define AUTO_STEP(name, call)                                           \
  BENCHMARK_CAPTURE(automatic, name, [](AutoSteps& s) { return call; }) \
      ->DenseRange(2, 3)                                                \
      ->UseRealTime()                                                   \
      ->Unit(benchmark::kMillisecond)

AUTO_STEP(survey, survey(s.source, s.executor));
AUTO_STEP(fine_grid, s.choose());
AUTO_STEP(graph, density::build_graph(s.tree.points.tree, density::kGraphNeighbors, s.executor));
AUTO_STEP(whole_tree, s.grow());
AUTO_STEP(coarsening, choose_coarsening(s.tree, s.executor));

}  // namespace
}  // namespace inkspread::bench
