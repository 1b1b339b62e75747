#include "ualm/auto/chance.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace inkspread::ualm {
namespace {

// Chance opens no convincing valley among more places, or along more axes.
constexpr Index kMostPlaces = 1200;
constexpr int kMostDims = 2;
// Too few rows pass any test of evenness.
constexpr Index kFewestPlaces = 16;
constexpr double kMostDeviations = 3;

// Pearson's statistic for `side` boxes along each axis, as a normal deviate (Wilson and Hilferty).
double unevenness(const Landscape& landscape, const std::vector<double>& shares, Index side,
                  Index n_boxes) {
  std::vector<double> masses(n_boxes);
  for (Index site = 0; site < landscape.size(); ++site) {
    Index box = 0;
    for (int axis = 0; axis < landscape.dims; ++axis) {
      const double position = shares[site * landscape.dims + axis] * static_cast<double>(side);
      box = box * side + std::min(static_cast<Index>(position), side - 1);
    }
    masses[box] += landscape.places[site].mass;
  }
  const double expected = static_cast<double>(landscape.size()) / static_cast<double>(n_boxes);
  double statistic = 0;
  for (const double mass : masses) statistic += (mass - expected) * (mass - expected) / expected;
  const auto freedom = static_cast<double>(n_boxes - 1);
  const double variance = 2 / (9 * freedom);
  return (std::cbrt(statistic / freedom) - 1 + variance) / std::sqrt(variance);
}

// A bound on the chance that uniform values in [0, 1] leave their widest gaps, up to three, so
// wide.
double chance_of_gaps(std::vector<double> values) {
  constexpr int kGaps = 3;
  std::sort(values.begin(), values.end());
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  std::partial_sort(values.begin() + 1, values.begin() + 1 + kGaps, values.end(), std::greater<>());
  const auto inner = static_cast<double>(values.size() - 2);
  double least = 1;
  double empty = 0;
  double choices = 1;
  for (int n_gaps = 1; n_gaps <= kGaps; ++n_gaps) {
    empty = std::min(empty + values[n_gaps], 1 - 1e-9);
    choices *= (inner + 2 - n_gaps) / n_gaps;
    // Given gaps are that wide if a stretch of their joint width holds fewer values than gaps.
    double term = std::pow(1 - empty, inner);
    double chance = 0;
    for (int held = 0; held < n_gaps; ++held) {
      chance += term;
      term *= (inner - held) / (held + 1) * empty / (1 - empty);
    }
    least = std::min(least, choices * chance);
  }
  return least;
}

// For each point of the unit square, the share of the square that lies before it in a direction.
std::vector<double> shares_along(const std::vector<double>& shares, double angle) {
  const double across = std::max(std::abs(std::cos(angle)), 1e-4);
  const double up = std::max(std::sin(angle), 1e-4);
  const bool is_mirrored = std::cos(angle) < 0;
  const auto corner = [](double reach) { return reach > 0 ? reach * reach : 0; };
  std::vector<double> along(shares.size() / 2);
  for (Index i = 0; i < length(along); ++i) {
    const double reach =
        across * (is_mirrored ? 1 - shares[2 * i] : shares[2 * i]) + up * shares[2 * i + 1];
    along[i] = (corner(reach) - corner(reach - across) - corner(reach - up)) / (2 * across * up);
  }
  return along;
}

// Whether straight lanes across the box are too wide to be empty by chance.
bool has_empty_lanes(const std::vector<double>& shares, int dims) {
  // A few dozen rows cannot give strong evidence, so less is asked of them.
  const double count = static_cast<double>(shares.size()) / dims;
  const double allowance = std::max(12 / (count * count), 0.001);
  if (dims == 1) return chance_of_gaps(shares) < allowance;
  constexpr int kDirections = 32;
  for (int direction = 0; direction < kDirections; ++direction) {
    const double angle = std::acos(-1.0) * direction / kDirections;
    // Lanes along an axis are the likeliest, so the others share one allowance.
    const double least = allowance / (direction % (kDirections / 2) == 0 ? 1 : kDirections);
    if (chance_of_gaps(shares_along(shares, angle)) < least) return true;
  }
  return false;
}

}  // namespace

bool could_be_uniform(const Landscape& landscape) {
  const Index count = landscape.size();
  const int dims = landscape.dims;
  if (count < kFewestPlaces || count > kMostPlaces || dims > kMostDims) return false;
  std::vector<double> shares(count * dims);  // of the way across the bounding box
  for (int axis = 0; axis < dims; ++axis) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (Index site = 0; site < count; ++site) {
      low = std::min(low, landscape.center(site)[axis]);
      high = std::max(high, landscape.center(site)[axis]);
    }
    for (Index site = 0; site < count; ++site) {
      shares[site * dims + axis] = (landscape.center(site)[axis] - low) / std::max(high - low, 1.0);
    }
  }
  for (Index side = 2;; side += (side + 2) / 3) {
    const auto n_boxes = static_cast<Index>(std::llround(std::pow(side, dims)));
    if (n_boxes > count) return !has_empty_lanes(shares, dims);
    if (unevenness(landscape, shares, side, n_boxes) > kMostDeviations) return false;
  }
}

}  // namespace inkspread::ualm
