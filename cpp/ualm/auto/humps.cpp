#include "ualm/auto/humps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "ualm/auto/quantile.hpp"

namespace inkspread::ualm {
namespace {

using Vector = std::array<double, kMaxDims>;

// The outline reaches 3 standard deviations each way, in bins of a tenth of one.
constexpr int kBins = 61;
constexpr int kMiddleBin = kBins / 2;
constexpr double kBinsPerDeviation = 10;
constexpr double kBlurBins = 1.8;

constexpr double kShallowestValley = 0.8;
constexpr double kLeastDeviations = 4;
constexpr Index kFewestPlaces = 64;
constexpr double kLeastShare = 0.15;

// A place as seen from the cluster's longest axis.
struct Shadow {
  Site site;
  double mass;
  double bin;
  double log_density;
};

// A cluster's longest axis.
struct Spine {
  double mass;
  Vector mean;
  Vector direction;
  double variance;
};

Spine find_spine(const Landscape& landscape, const std::vector<Site>& sites) {
  const int dims = landscape.dims;
  double total = 0;
  for (const Site site : sites) total += landscape.places[site].mass;
  Vector mean{};
  for (const Site site : sites) {
    const double share = landscape.places[site].mass / total;
    for (int axis = 0; axis < dims; ++axis) mean[axis] += share * landscape.center(site)[axis];
  }
  std::array<Vector, kMaxDims> covariance{};
  for (const Site site : sites) {
    const double* center = landscape.center(site);
    for (int row = 0; row < dims; ++row) {
      const double scaled = (center[row] - mean[row]) * landscape.places[site].mass / total;
      for (int axis = 0; axis < dims; ++axis) {
        covariance[row][axis] += scaled * (center[axis] - mean[axis]);
      }
    }
  }
  int widest = 0;
  for (int axis = 1; axis < dims; ++axis) {
    if (covariance[axis][axis] > covariance[widest][widest]) widest = axis;
  }
  // Power iteration.
  Vector direction{};
  direction[widest] = 1;
  double variance = 0;
  for (int round = 0; round < 16; ++round) {
    Vector next{};
    double squares = 0;
    for (int row = 0; row < dims; ++row) {
      for (int axis = 0; axis < dims; ++axis) next[row] += covariance[row][axis] * direction[axis];
      squares += next[row] * next[row];
    }
    variance = std::sqrt(squares);
    if (variance == 0) break;
    for (int axis = 0; axis < dims; ++axis) direction[axis] = next[axis] / variance;
  }
  return {total, mean, direction, variance};
}

std::vector<Shadow> cast_shadows(const Landscape& landscape, const std::vector<Site>& sites,
                                 const Spine& longest) {
  const double bins_per_cell = kBinsPerDeviation / std::sqrt(longest.variance);
  std::vector<Shadow> shadows;
  shadows.reserve(sites.size());
  for (const Site site : sites) {
    double along = 0;
    for (int axis = 0; axis < landscape.dims; ++axis) {
      along += (landscape.center(site)[axis] - longest.mean[axis]) * longest.direction[axis];
    }
    shadows.push_back({site, landscape.places[site].mass, kMiddleBin + along * bins_per_cell,
                       landscape.dimension * landscape.places[site].height});
  }
  return shadows;
}

// Whether a hump's outer slope holds about as much as its inner one, which is `width` bins wide.
// A shape that is merely darker towards its ends has no outer slope.
bool is_bell(const std::array<double, kBins>& masses, Index top, Index outwards, Index width) {
  double outer = 0;
  double inner = 0;
  for (Index bin = 0; bin < kBins; ++bin) {
    const Index position = (bin - top) * outwards;
    outer += position > 0 ? masses[bin] : 0;
    inner += position < 0 && position >= -width ? masses[bin] : 0;
  }
  return outer > 0.5 * inner && inner > 0.4 * outer;
}

// The bin of the clearest valley, if chance cannot explain it.
std::optional<int> find_valley(const std::vector<Shadow>& shadows, double rows_per_mass) {
  std::array<double, kBins> masses{};
  std::array<double, kBins> density_sums{};
  double total = 0;
  for (const Shadow& shadow : shadows) {
    total += shadow.mass;
    if (shadow.bin < 0 || shadow.bin > kBins - 1) continue;
    masses[std::lround(shadow.bin)] += shadow.mass;
    density_sums[std::lround(shadow.bin)] += shadow.mass * shadow.log_density;
  }
  std::array<double, kBins> outline{};
  std::array<double, kBins> densities{};
  for (int shift = -6; shift <= 6; ++shift) {
    const double weight = std::exp(-shift * shift / (2 * kBlurBins * kBlurBins));
    for (int bin = std::max(0, -shift); bin < std::min(kBins, kBins - shift); ++bin) {
      outline[bin] += weight * masses[bin + shift];
      densities[bin] += weight * density_sums[bin + shift];
    }
  }
  for (int bin = 0; bin < kBins; ++bin) densities[bin] /= outline[bin] + 1e-9;

  std::optional<int> valley;
  double clearest = kLeastDeviations;
  double before = 0;
  for (int bin = 1; bin + 1 < kBins; ++bin) {
    before += masses[bin - 1];
    if (std::min(before, total - before) < kLeastShare * total) continue;
    const auto* first = outline.data();
    const auto left = std::max_element(first, first + bin) - first;
    const auto right = std::max_element(first + bin + 1, first + kBins) - first;
    const double hump = std::min(outline[left], outline[right]);
    if (outline[bin] > kShallowestValley * hump) continue;
    // A ring or a wave casts humps as well, but its rows lie no thinner between them.
    const double thinning = std::min(densities[left], densities[right]) - densities[bin];
    if (thinning < 0.4 * std::log(hump / outline[bin])) continue;
    if (!is_bell(masses, left, -1, bin - left) || !is_bell(masses, right, 1, right - bin)) continue;
    // A blurred count's variance is the count over the root of 2.
    const double deviations =
        (hump - outline[bin]) * std::sqrt(rows_per_mass * std::sqrt(2.0) / (hump + outline[bin]));
    if (deviations > clearest) valley = bin;
    clearest = std::max(clearest, deviations);
  }
  return valley;
}

// Where the other clusters of its weight are as long, its humps are lumps within one of them.
bool is_unusually_long(const std::vector<Spine>& spines, const Spine& own) {
  std::vector<double> variances;
  for (const Spine& other : spines) {
    if (&other != &own && other.mass > kLeastShare * own.mass) variances.push_back(other.variance);
  }
  return variances.empty() || own.variance > 2.5 * quantile(variances, 0.5);
}

}  // namespace

void part_humps(const Landscape& landscape, double least_mass, Buffer<Label>& labels) {
  std::vector<std::vector<Site>> clusters(*std::max_element(labels.begin(), labels.end()) + 1);
  for (Site site = 0; site < landscape.size(); ++site) {
    if (labels[site] != kNoise) clusters[labels[site]].push_back(site);
  }
  // Above 3 axes, one row stands for its whole place. Below, the places' borders add some chance.
  const double rows_per_mass = landscape.dims > 3 ? 1 : std::min(landscape.rows_per_place, 4.0);
  std::vector<Spine> spines;
  spines.reserve(clusters.size());
  for (const std::vector<Site>& sites : clusters) spines.push_back(find_spine(landscape, sites));
  for (Index label = 0; label < length(clusters); ++label) {
    if (length(clusters[label]) < kFewestPlaces || spines[label].variance == 0) continue;
    const std::vector<Shadow> shadows = cast_shadows(landscape, clusters[label], spines[label]);
    const std::optional<int> valley = find_valley(shadows, rows_per_mass);
    if (!valley || !is_unusually_long(spines, spines[label])) continue;
    std::array<double, 2> masses{};
    for (const Shadow& shadow : shadows) masses[shadow.bin > *valley] += shadow.mass;
    if (std::min(masses[0], masses[1]) < least_mass) continue;
    for (const Shadow& shadow : shadows) {
      if (shadow.bin > *valley) labels[shadow.site] = static_cast<Label>(clusters.size() + label);
    }
  }
}

}  // namespace inkspread::ualm
