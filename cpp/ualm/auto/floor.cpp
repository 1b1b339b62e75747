#include "ualm/auto/floor.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "ualm/auto/quantile.hpp"

namespace inkspread::ualm {
namespace {

// In log density: how far chance moves a place of the floor, and how far a cluster rises above it.
constexpr double kScatter = 0.55;
constexpr double kLeastRise = 1.3;
constexpr double kLeastShare = 0.25;
// Among fewer places, the wide drops on a blob's tails blur them into a plateau.
constexpr Index kFewestPlaces = 400;

// The level of a plateau with next to nothing below it, unlike tails, and with much far above it,
// unlike evenly filled clusters.
std::optional<double> find_floor(std::vector<double> densities) {
  double level = quantile(densities, kLeastShare / 2);
  std::vector<double> plateau;
  for (int round = 0; round < 3; ++round) {
    plateau.clear();
    std::copy_if(densities.begin(), densities.end(), std::back_inserter(plateau),
                 [&](double density) { return std::abs(density - level) < kScatter; });
    level = quantile(plateau, 0.5);
  }
  const auto below = std::count_if(densities.begin(), densities.end(),
                                   [&](double density) { return density < level - kScatter; });
  const auto above = std::count_if(densities.begin(), densities.end(),
                                   [&](double density) { return density > level + kLeastRise; });
  const bool is_wide =
      length(plateau) >= kFewestPlaces &&
      static_cast<double>(plateau.size()) >= kLeastShare * static_cast<double>(densities.size());
  if (!is_wide || 10 * below > length(plateau) || 8 * above < length(densities))
    return std::nullopt;
  return level;
}

}  // namespace

void drop_floor(const Landscape& landscape, Buffer<Label>& labels) {
  const Index n_clusters = *std::max_element(labels.begin(), labels.end()) + 1;
  // Along more than 3 axes most of a background lies near its edge, where it seems fainter by
  // varying amounts. Counting only 3 keeps that within the scatter.
  const double dimension = std::min(landscape.dimension, 3.0);
  std::vector<double> densities(landscape.size());
  for (Index site = 0; site < landscape.size(); ++site) {
    densities[site] = dimension * landscape.places[site].height;
  }
  const std::optional<double> floor = find_floor(densities);
  if (!floor) return;

  struct Census {
    Index all = 0;
    Index on_floor = 0;
    Index risen = 0;
    Index beside_noise = 0;
  };
  const auto is_on_floor = [&](Site site) { return densities[site] < *floor + kScatter; };
  std::vector<Census> clusters(n_clusters);
  for (Site site = 0; site < landscape.size(); ++site) {
    if (labels[site] == kNoise) continue;
    Census& cluster = clusters[labels[site]];
    ++cluster.all;
    cluster.on_floor += is_on_floor(site);
    cluster.risen += densities[site] > *floor + kLeastRise;
  }
  for (Site site = 0; site < landscape.size(); ++site) {
    if (labels[site] == kNoise || !is_on_floor(site)) continue;
    const Census& cluster = clusters[labels[site]];
    // A few faint places may just be as dark as some sparse cluster elsewhere.
    if (5 * cluster.risen > cluster.all && 8 * cluster.on_floor > cluster.all)
      labels[site] = kNoise;
  }

  const auto is_floor_noise = [&](Site site) {
    return labels[site] == kNoise && std::abs(densities[site] - *floor) < kScatter;
  };
  Index n_floor_noise = 0;
  for (Site site = 0; site < landscape.size(); ++site) {
    n_floor_noise += is_floor_noise(site);
    if (labels[site] == kNoise) continue;
    const Site* near = landscape.neighbors.of(site);
    clusters[labels[site]].beside_noise += std::any_of(near, near + 3, is_floor_noise);
  }
  for (Label& label : labels) {
    if (label == kNoise) continue;
    const Census& cluster = clusters[label];
    const bool is_flat = cluster.risen == 0 && 10 * cluster.on_floor > 9 * cluster.all;
    const bool continues_noise = 16 * n_floor_noise > cluster.all &&
                                 4 * cluster.beside_noise * cluster.beside_noise > cluster.all;
    if (is_flat && continues_noise) label = kNoise;
  }
}

}  // namespace inkspread::ualm
