#include "ualm/auto/background.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace inkspread::ualm {
namespace {

// A background is at least this much lighter than the cores that stand in it.
constexpr double kLeastContrast = 1.3;
constexpr double kCutAboveBackground = 0.9;
constexpr int kBinsPerUnit = 4;

// The level above which each cluster's darkest fifth lies.
std::vector<double> core_levels(std::vector<Spot> spots, Index n_clusters) {
  std::vector<double> left(n_clusters);
  for (const Spot& spot : spots) left[spot.cluster] += spot.mass / 5;
  std::sort(spots.begin(), spots.end(),
            [](const Spot& a, const Spot& b) { return a.log_density > b.log_density; });
  std::vector<double> cores(n_clusters, -HUGE_VAL);
  for (const Spot& spot : spots) {
    if (left[spot.cluster] > 0) cores[spot.cluster] = spot.log_density;
    left[spot.cluster] -= spot.mass;
  }
  return cores;
}

// Compares bands one unit wide, each with the band above it, in the clusters dark enough for both.
std::optional<double> background_level(const std::vector<Spot>& spots,
                                       const std::vector<double>& cores) {
  const auto [lightest, darkest] = std::minmax_element(
      spots.begin(), spots.end(),
      [](const Spot& a, const Spot& b) { return a.log_density < b.log_density; });
  const auto bin_of = [least = lightest->log_density](double level) {
    return static_cast<Index>(std::floor((level - least) * kBinsPerUnit));
  };
  // Band b is centred on the lower edge of bin b.
  std::vector<double> inside(bin_of(darkest->log_density) + 1);
  std::vector<double> above(inside.size());
  for (const Spot& spot : spots) {
    const Index last = bin_of(cores[spot.cluster] - kLeastContrast);
    for (Index offset = -kBinsPerUnit / 2; offset < 3 * kBinsPerUnit / 2; ++offset) {
      const Index band = bin_of(spot.log_density) - offset;
      if (band >= 0 && band <= last)
        (offset < kBinsPerUnit / 2 ? inside : above)[band] += spot.mass;
    }
  }
  std::optional<double> level;
  double best = 0;
  for (Index band = 0; band < length(inside); ++band) {
    const double excess = inside[band] - 0.8 * above[band];
    if (excess > std::max(best, 2 * std::sqrt(inside[band] + above[band]) + 3)) {
      best = excess;
      level = lightest->log_density + static_cast<double>(band) / kBinsPerUnit;
    }
  }
  return level;
}

}  // namespace

std::vector<double> background_cuts(const std::vector<Spot>& spots,
                                    const std::vector<char>& stands_alone) {
  std::vector<double> cuts(stands_alone.size(), -HUGE_VAL);
  if (spots.empty()) return cuts;
  const std::vector<double> cores = core_levels(spots, length(cuts));
  const std::optional<double> level = background_level(spots, cores);
  if (!level) return cuts;
  for (Index cluster = 0; cluster < length(cuts); ++cluster) {
    const double contrast = cores[cluster] - *level;
    if (contrast > kCutAboveBackground) {
      cuts[cluster] = *level + std::min(kCutAboveBackground, contrast / 2);
    } else if (!stands_alone[cluster]) {
      cuts[cluster] = HUGE_VAL;
    }
  }
  return cuts;
}

}  // namespace inkspread::ualm
