// The overlap of a class and a cluster is hypergeometric. Parts of equal size share one sum, and n
// rows allow at most sqrt(2n) distinct sizes, so there are at most 2n sums. Each runs outwards from
// the likeliest overlap by the ratio of neighbouring terms, which needs no factorials.
#include "metrics/expected_information.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace inkspread::metrics {
namespace {

// Beside the likeliest overlap's weight of 1, smaller terms cannot change a double.
constexpr double kNegligible = 1e-20;
constexpr Index kTabulatedLogs = 1024;

struct SizeClass {
  Index size;
  Index count;
};

std::vector<SizeClass> distinct(std::vector<Index> sizes) {
  std::sort(sizes.begin(), sizes.end());
  std::vector<SizeClass> classes;
  for (const Index size : sizes) {
    if (classes.empty() || classes.back().size != size) classes.push_back({size, 0});
    ++classes.back().count;
  }
  return classes;
}

// The mean of x log(x / mean x), where x is the overlap of random subsets of a and b among n rows.
double mean_overlap_term(Index a, Index b, Index n, const std::vector<double>& logs) {
  const double log_mean = std::log(static_cast<double>(a) * b / n);
  const Index least = std::max<Index>(0, a + b - n);
  const Index most = std::min(a, b);
  const Index mode = std::clamp(static_cast<Index>((a + 1.0) * (b + 1.0) / (n + 2.0)), least, most);
  const auto rise = [=](double x) { return (a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1)); };
  double total_weight = 0;
  double total = 0;
  const auto add = [&](Index x, double weight) {
    total_weight += weight;
    total += weight * x * ((x < length(logs) ? logs[x] : std::log(x)) - log_mean);
  };
  double weight = 1;
  add(mode, weight);
  for (Index x = mode; x < most && weight > kNegligible; ++x) add(x + 1, weight *= rise(x));
  weight = 1;
  for (Index x = mode; x > least && weight > kNegligible; --x) add(x - 1, weight /= rise(x - 1));
  return total / total_weight;
}

}  // namespace

double expected_mutual_information(std::vector<Index> class_sizes, std::vector<Index> cluster_sizes,
                                   Executor& executor) {
  executor.stage("expected information");
  const Index n_rows = std::accumulate(class_sizes.begin(), class_sizes.end(), Index{0});
  const std::vector<SizeClass> classes = distinct(std::move(class_sizes));
  const std::vector<SizeClass> clusters = distinct(std::move(cluster_sizes));
  std::vector<double> logs(std::min(n_rows, kTabulatedLogs), 0);
  for (Index x = 1; x < length(logs); ++x) logs[x] = std::log(x);

  std::vector<double> sums(classes.size(), 0);
  executor.for_each_range(length(classes), 16, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) {
      for (const SizeClass& cluster : clusters) {
        const double n_pairs = static_cast<double>(classes[i].count) * cluster.count;
        sums[i] += n_pairs * mean_overlap_term(classes[i].size, cluster.size, n_rows, logs);
      }
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / n_rows;
}

}  // namespace inkspread::metrics
