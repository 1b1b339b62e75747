// Each step of UALM's automatic mode alone, on 10^6 rows in 2 and 3 dimensions.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "ualm/auto/frame.hpp"
#include "ualm/auto/painting.hpp"
#include "ualm/auto/place_labels.hpp"
#include "ualm/auto/survey.hpp"
#include "ualm/quantize.hpp"
#include "workloads.hpp"

namespace inkspread::bench {
namespace {

using namespace ualm;

constexpr Index kRows = 1'000'000;

struct AutoSteps {
  explicit AutoSteps(int dims) : dims(dims) {}

  Frame choose() {
    return choose_frame(Rows::row_major(sample.data(), kSurveySize, dims), false, executor);
  }

  int dims;
  Executor executor{kThreads};
  std::vector<double> values = blobs(kRows, dims);
  Source source{Rows::row_major(values.data(), kRows, dims), nullptr, {}, {}};
  Buffer<double> sample = survey(source, executor);
  Frame frame = choose();
  Grid grid = make_grid(frame.origins, frame.widths, std::vector<Coord>(dims, 0));
  Counts counts = quantize(source, grid, nullptr, executor).counts;
  Patches patches = gather_patches(counts, frame, executor);
  Landscape landscape{patches, executor};
  Buffer<Label> labels = label_places(landscape, 0, executor);
};

template <class Step>
void automatic(benchmark::State& state, Step step) {
  AutoSteps steps(static_cast<int>(state.range(0)));
  // Two of the nine blobs may overlap.
  const Label n_clusters = *std::max_element(steps.labels.begin(), steps.labels.end()) + 1;
  if (n_clusters < 7 || n_clusters > 9) state.SkipWithError("the blobs were not found");
  while (state.KeepRunning()) benchmark::DoNotOptimize(step(steps));
}

#define AUTO_STEP(name, call)                                           \
  BENCHMARK_CAPTURE(automatic, name, [](AutoSteps& s) { return call; }) \
      ->DenseRange(2, 3)                                                \
      ->UseRealTime()                                                   \
      ->Unit(benchmark::kMillisecond)

AUTO_STEP(survey, survey(s.source, s.executor));
AUTO_STEP(frame, s.choose());
AUTO_STEP(patches, gather_patches(s.counts, s.frame, s.executor));
AUTO_STEP(landscape, Landscape(s.patches, s.executor));
AUTO_STEP(labels, label_places(s.landscape, 0, s.executor));
AUTO_STEP(painting, paint_clusters(s.counts, s.patches, s.landscape, s.labels, s.executor));

}  // namespace
}  // namespace inkspread::bench
