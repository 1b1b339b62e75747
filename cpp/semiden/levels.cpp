#include "semiden/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/radix_sort.hpp"

namespace inkspread::semiden {
namespace {

// Eq. 1. The site's own repeats are its nearest rows, at distance 0.
double density_at(const Sites& sites, Index site) {
  const bool has_repeats = sites.size() < sites.n_finite_rows;
  double sum = 0;
  Index wanted = sites.k - (sites.repeats[site] - 1);
  for (Index i = 0; i < sites.neighbors.k && wanted > 0; ++i) {
    const Index rows =
        has_repeats ? std::min<Index>(wanted, sites.repeats[sites.neighbors.of(site)[i]]) : 1;
    sum += static_cast<double>(rows) * sites.neighbors.distances_of(site)[i];
    wanted -= rows;
  }
  return sum;
}

// One entry per row.
Buffer<double> sorted_densities(const Sites& sites, const Buffer<double>& density,
                                Executor& executor) {
  Buffer<double> sorted(sites.n_finite_rows);
  double* next = sorted.data();
  in_order(sites.size(), executor,
           [&](Index site) { next = std::fill_n(next, sites.repeats[site], density[site]); });
  radix_sort(sorted, 63, [](double value) { return ordered_bits(value); }, executor);
  return sorted;
}

// Eq. 4.
class Variations {
 public:
  void add(double variation) {
    if (!std::isfinite(variation)) return;
    count_ += 1;
    sum_ += variation;
    squares_ += variation * variation;
  }

  double threshold() const {
    if (count_ == 0) return 0;
    const double mean = sum_ / count_;
    return mean + std::sqrt(std::max(0.0, squares_ / count_ - mean * mean));
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

// A level ends where DENVAR (Eq. 3) between consecutive densities exceeds the threshold.
std::vector<Index> starts_at_jumps(const Buffer<double>& sorted) {
  const auto variation = [&](Index i) { return (sorted[i] - sorted[i - 1]) / sorted[i - 1]; };
  Variations variations;
  for (Index i = 1; i < length(sorted); ++i) variations.add(variation(i));
  const double threshold = variations.threshold();
  std::vector<Index> starts{0};
  for (Index i = 1; i < length(sorted); ++i) {
    if (variation(i) > threshold) starts.push_back(i);
  }
  return starts;
}

// Jumps in sorted densities lie in the tails, and one far row moves them all. Here the threshold
// comes from the variation between neighbours, and a level spans half of that.
std::vector<Index> starts_at_even_ratios(const Sites& sites, const Buffer<double>& density,
                                         const Buffer<double>& sorted) {
  constexpr Index kEnoughSites = 1 << 13;
  constexpr double kLeastThreshold = 0.01;
  Variations variations;
  for (Index site = 0; site < sites.size(); site += ceil_div(sites.size(), kEnoughSites)) {
    for (Index i = 0; i < sites.neighbors.k; ++i) {
      const double other = density[sites.neighbors.of(site)[i]];
      variations.add(std::abs(density[site] - other) / std::max(density[site], other));
    }
  }
  const double ratio = 1 + std::max(kLeastThreshold, variations.threshold()) / 2;
  std::vector<Index> starts;
  for (auto first = sorted.begin(); first != sorted.end();
       first = std::upper_bound(first, sorted.end(), *first * ratio)) {
    starts.push_back(first - sorted.begin());
  }
  return starts;
}

// Eq. 5, for sorted densities that are not all 0.
double eps_of(const double* densities, Index count) {
  const double median = (densities[(count - 1) / 2] + densities[count / 2]) / 2;
  const double mean = std::accumulate(densities, densities + count, 0.0) / count;
  return densities[count - 1] * std::sqrt(median / mean);
}

// For rows that have k repeats: a positive radius that still reaches no other site.
double eps_of_repeats(const Sites& sites, Executor& executor) {
  if (sites.neighbors.k == 0) return 1;
  double least = sites.neighbors.distances_of(0)[0];
  in_order(sites.size(), executor,
           [&](Index site) { least = std::min(least, sites.neighbors.distances_of(site)[0]); });
  return least / 2;
}

}  // namespace

DensityLevels find_density_levels(const Sites& sites, Algorithm algorithm, Executor& executor) {
  executor.stage("finding density levels");
  DensityLevels levels{Buffer<double>(sites.size()), Buffer<std::int32_t>(sites.size()), {}};
  if (sites.size() == 0) return levels;
  in_parallel(sites.size(), executor,
              [&](Index site) { levels.density[site] = density_at(sites, site); });

  const Buffer<double> sorted = sorted_densities(sites, levels.density, executor);
  std::vector<Index> starts = algorithm == Algorithm::kPaper
                                  ? starts_at_jumps(sorted)
                                  : starts_at_even_ratios(sites, levels.density, sorted);
  starts.push_back(length(sorted));
  std::vector<double> floors;
  for (Index level = 0; level + 1 < length(starts); ++level) {
    const double* first = &sorted[starts[level]];
    floors.push_back(*first);
    levels.eps.push_back(*first == 0 ? eps_of_repeats(sites, executor)
                                     : eps_of(first, starts[level + 1] - starts[level]));
  }
  in_parallel(sites.size(), executor, [&](Index site) {
    // A binary search without a branch: the densities of consecutive sites are hard to predict.
    Index level = 0;
    for (Index count = length(floors); count > 1; count -= count / 2) {
      level += (floors[level + count / 2] <= levels.density[site]) * (count / 2);
    }
    levels.level[site] = static_cast<std::int32_t>(level);
  });
  return levels;
}

}  // namespace inkspread::semiden
