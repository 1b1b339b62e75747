#include "ualm/auto/place_labels.hpp"

#include <algorithm>
#include <cmath>

#include "base/ranking.hpp"
#include "ualm/auto/joining.hpp"

namespace inkspread::ualm {
namespace {

// Each place takes the label of the most ink around it, which straightens the borders of basins.
Buffer<Label> smooth_borders(const Landscape& landscape, const Buffer<Label>& labels) {
  Buffer<Label> smoothed = labels;
  const Index k = landscape.neighbors.k;
  for (Index site = 0; site < landscape.size(); ++site) {
    const Site* near = landscape.neighbors.of(site);
    const Site* rival =
        std::find_if(near, near + k, [&](Site other) { return labels[other] != labels[site]; });
    if (rival == near + k) continue;
    double lead = landscape.places[site].mass / 2;
    const double width =
        std::min(landscape.places[site].radius, 2 * landscape.places[site].spacing);
    for (Index i = 0; i < k; ++i) {
      const double reach = landscape.neighbors.distances_of(site)[i] / width;
      const int side = (labels[near[i]] == labels[site]) - (labels[near[i]] == labels[*rival]);
      lead += side * landscape.places[near[i]].mass * std::exp(-reach * reach);
    }
    if (lead < 0) smoothed[site] = labels[*rival];
  }
  return smoothed;
}

constexpr BorderScorer kBorderScorer{
#include "ualm/auto/border_scorer.inc"
};
constexpr NoiseScorer kNoiseScorer{
#include "ualm/auto/noise_scorer.inc"
};

std::vector<double> masses_by_label(const Landscape& landscape, const Buffer<Label>& labels) {
  std::vector<double> masses(*std::max_element(labels.begin(), labels.end()) + 1);
  for (Index site = 0; site < landscape.size(); ++site) {
    if (labels[site] != kNoise) masses[labels[site]] += landscape.places[site].mass;
  }
  return masses;
}

// Numbers the clusters by falling mass. Those given no mass become noise.
void renumber(const std::vector<double>& masses, Buffer<Label>& labels) {
  const std::vector<Label> numbers = labels_by_falling_size(masses);
  for (Label& label : labels) label = label == kNoise ? kNoise : numbers[label];
}

void drop_noise(const Landscape& landscape, Buffer<Label>& labels, Executor& executor) {
  const Buffer<Label> groups = labels;
  const NoiseGauge gauge(landscape, groups);
  executor.for_each_range(landscape.size(), 1024, [&](Index begin, Index end, int) {
    for (Index site = begin; site < end; ++site) {
      if (kNoiseScorer.log_odds(gauge.measure(site)) > 0) labels[site] = kNoise;
    }
  });
}

// A few specks beside large clusters are outliers. Many, or much of the weight, are the clusters.
void forget_specks(const Landscape& landscape, std::vector<double>& masses) {
  const auto total = static_cast<double>(landscape.size());
  const double speck_rows = std::min(std::sqrt(total * landscape.rows_per_place), 40.0);
  const auto is_speck = [&](double mass) {
    return mass > 0 && mass * landscape.rows_per_place < speck_rows;
  };
  double in_specks = 0;
  for (const double mass : masses) in_specks += is_speck(mass) ? mass : 0;
  const double largest = masses.empty() ? 0 : *std::max_element(masses.begin(), masses.end());
  const bool are_few = std::count_if(masses.begin(), masses.end(), is_speck) < 8;
  if (!are_few || in_specks > total / 8) return;
  for (double& mass : masses) mass = is_speck(mass) && mass < largest / 8 ? 0 : mass;
}

}  // namespace

const BorderScorer& fitted_border_scorer() { return kBorderScorer; }

Buffer<Label> group_places(const Landscape& landscape, const BorderScorer& scorer,
                           double least_weight, Executor& executor) {
  Territory territory(landscape, executor);
  BorderGauge gauge(landscape);
  const auto upholds = [&](Territory& now, const Border& border) {
    return scorer.log_odds(gauge.measure(now, border)) > 0;
  };
  join_basins(landscape, territory, least_weight / landscape.mean_weight, upholds, executor);
  Buffer<Label> labels(landscape.size());
  for (Site site = 0; site < landscape.size(); ++site)
    labels[site] = territory.region_of_place(site);
  labels = smooth_borders(landscape, labels);
  renumber(masses_by_label(landscape, labels), labels);
  return labels;
}

Buffer<Label> label_places(const Landscape& landscape, double least_weight, Executor& executor) {
  Buffer<Label> labels = group_places(landscape, kBorderScorer, least_weight, executor);
  if (landscape.size() > 2) drop_noise(landscape, labels, executor);
  std::vector<double> masses = masses_by_label(landscape, labels);
  if (least_weight == 0) forget_specks(landscape, masses);
  renumber(masses, labels);
  return labels;
}

}  // namespace inkspread::ualm
