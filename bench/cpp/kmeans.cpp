// Each step of split-merge k-means alone, on 10^6 rows in 2 and 16 dimensions.
#include <benchmark/benchmark.h>

#include "base/scaling.hpp"
#include "kmeans/choose_k.hpp"
#include "kmeans/first_k.hpp"
#include "kmeans/fit.hpp"
#include "kmeans/search.hpp"
#include "kmeans/summary.hpp"
#include "workloads.hpp"

namespace inkspread::bench {
namespace {

using namespace kmeans;

constexpr Index kRows = 1'000'000;
constexpr Index kPoints = 8192;
constexpr Index kClusters = 9;
constexpr Settings kGivenK{kClusters, kClusters, false, 0};

struct Stages {
  explicit Stages(Index n_columns)
      : values(blobs(kRows, n_columns)),
        rows(Rows::row_major(values.data(), kRows, n_columns)),
        summary(summarize(survey_rows(rows, nullptr, 0, executor), kPoints, {}, executor)),
        result(fit(rows, nullptr, kGivenK, executor).clustering) {}

  Executor executor{kThreads};
  Vector values;
  Rows rows;
  Points summary;
  Clustering result;
};

bool summarise(Stages& s) {
  return summarize(survey_rows(s.rows, nullptr, 0, s.executor), kPoints, {}, s.executor).size() ==
         kPoints;
}

bool split(Stages& s) {
  Partition partition(s.summary);
  split_to(partition, 160, s.executor);
  return partition.size() == 160;
}

bool find_k(Stages& s) {
  const Index first_k = predict_k(s.summary, s.executor);
  return choose_k(s.summary, first_k, scale_below_one(kRows), s.executor).n_clusters >
         kClusters / 2;
}

bool fit_given_k(Stages& s) {
  return fit(s.rows, nullptr, kGivenK, s.executor).clustering.inertia == s.result.inertia;
}

bool label(Stages& s) { return predict(s.result.model, s.rows, s.executor) == s.result.labels; }

template <bool (*kIsRight)(Stages&)>
void kmeans_stage(benchmark::State& state) {
  Stages stages(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    if (!kIsRight(stages)) state.SkipWithError("wrong result");
  }
}

void in_two_widths(benchmark::internal::Benchmark* run) {
  run->Arg(2)->Arg(16)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(kmeans_stage<summarise>)->Apply(in_two_widths);
BENCHMARK(kmeans_stage<split>)->Apply(in_two_widths);
BENCHMARK(kmeans_stage<find_k>)->Apply(in_two_widths);
BENCHMARK(kmeans_stage<fit_given_k>)->Apply(in_two_widths);
BENCHMARK(kmeans_stage<label>)->Apply(in_two_widths);

}  // namespace
}  // namespace inkspread::bench
