#include <benchmark/benchmark.h>

#include "semiden/fit.hpp"
#include "workloads.hpp"

namespace inkspread::bench {
namespace {

using semiden::Algorithm;
constexpr Index kRows = 1'000'000;

void density_levels(benchmark::State& state, Algorithm algorithm) {
  const std::vector<double> values = blobs(kRows, 2);
  Executor executor(kThreads);
  const semiden::Sites sites =
      semiden::find_sites(Rows::row_major(values.data(), kRows, 2), {{1, 1}}, 10, true, executor);
  for ([[maybe_unused]] auto _ : state) {
    const auto levels = semiden::find_density_levels(sites, algorithm, executor);
    if (length(levels.eps) < 2 || levels.eps.front() >= levels.eps.back()) {
      state.SkipWithError("Eps does not rise with the level");
    }
  }
}

void fit_semiden(benchmark::State& state, Algorithm algorithm) {
  const std::vector<double> values = blobs(kRows, 2);
  Executor executor(kThreads);
  for ([[maybe_unused]] auto _ : state) {
    const semiden::Fit fit = semiden::fit(Rows::row_major(values.data(), kRows, 2), {},
                                          {{}, {}, algorithm, {1, 1}}, executor);
    if (length(fit.densest_rows) < 2) state.SkipWithError("the blobs were not found");
  }
}

BENCHMARK_CAPTURE(density_levels, robust, Algorithm::kRobust)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(density_levels, paper, Algorithm::kPaper)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(fit_semiden, robust, Algorithm::kRobust)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(fit_semiden, paper, Algorithm::kPaper)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

}  // namespace
}  // namespace inkspread::bench
