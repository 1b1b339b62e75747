#include "ualm/auto/specks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/union_find.hpp"
#include "ualm/auto/quantile.hpp"

namespace inkspread::ualm {
namespace {

constexpr double kMostSpeckRows = 40;

// How many of its nearest neighbours form an islet with `site`: a group that lies far from all
// else, both for its own size and for the spacing of the places around it.
std::optional<Index> islet_size(const Landscape& landscape, const Buffer<Label>& labels, Site site,
                                double least_mass) {
  // Along many axes all distances are alike, so a smaller ratio says as much.
  const double least_radii_away = landscape.dimension > 3 ? 3 : 5;
  constexpr double kLeastSpacingsAway = 3;
  const Site* near = landscape.neighbors.of(site);
  const double* distances = landscape.neighbors.distances_of(site);
  double mass = 0;
  double squares = 0;
  for (Index size = 0; size < landscape.neighbors.k / 2; ++size) {
    const Landscape::Place& member = landscape.places[size == 0 ? site : near[size - 1]];
    const double offset = size == 0 ? 0 : distances[size - 1];
    mass += member.mass;
    squares += member.mass * (offset * offset + member.spread * member.spread);
    const double gap = distances[size];
    if (mass < least_mass || gap * gap * mass < least_radii_away * least_radii_away * squares)
      continue;
    const bool is_remote = gap > kLeastSpacingsAway * landscape.places[near[size]].spacing;
    const auto is_noise = [&](Site other) { return labels[other] == kNoise; };
    if (is_remote || std::all_of(near + size, near + landscape.neighbors.k, is_noise)) return size;
  }
  return std::nullopt;
}

// The median over the rows of their cluster's value.
double typical(const std::vector<double>& values, const std::vector<double>& masses) {
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(values.size());
  for (Index i = 0; i < length(values); ++i) pairs.emplace_back(values[i], masses[i]);
  std::sort(pairs.begin(), pairs.end());
  double left = std::accumulate(masses.begin(), masses.end(), 0.0) / 2;
  for (const auto& [value, mass] : pairs) {
    left -= mass;
    if (left <= 0) return value;
  }
  return 0;
}

}  // namespace

void label_islets(const Landscape& landscape, double least_weight, Buffer<Label>& labels) {
  // Places of single rows show a small group as well as it can be shown.
  if (landscape.rows_per_place < 2 || landscape.neighbors.k < Landscape::kNeighbors) return;
  const double least_mass = least_weight > 0 ? least_weight / landscape.mean_weight
                                             : kMostSpeckRows / landscape.rows_per_place;
  const Label first_new = *std::max_element(labels.begin(), labels.end()) + 1;
  Label next = first_new;
  for (Site site = 0; site < landscape.size(); ++site) {
    if (labels[site] >= first_new) continue;
    const std::optional<Index> size = islet_size(landscape, labels, site, least_mass);
    if (!size) continue;
    labels[site] = next;
    for (Index i = 0; i < *size; ++i) labels[landscape.neighbors.of(site)[i]] = next;
    ++next;
  }
}

void gather_fragments(const Landscape& landscape, const std::vector<double>& masses,
                      Buffer<Label>& labels, Executor& executor) {
  const double small =
      std::min(typical(masses, masses) / 4, static_cast<double>(landscape.size()) / 100);
  std::vector<Label> fragments;
  for (Label label = 0; label < length(masses); ++label) {
    if (masses[label] > 0 && masses[label] < small) fragments.push_back(label);
  }
  // Where they are a large part of the data, small clusters are what the user is after.
  double in_fragments = 0;
  for (const Label label : fragments) in_fragments += masses[label];
  if (fragments.size() < 2 || in_fragments > static_cast<double>(landscape.size()) / 8) return;

  const int dims = landscape.dims;
  std::vector<double> centers(masses.size() * dims);
  std::vector<double> variances(masses.size());
  const auto for_each_offset = [&](auto use) {
    for (Index site = 0; site < landscape.size(); ++site) {
      const Label label = labels[site];
      for (int axis = 0; axis < dims && label != kNoise; ++axis) {
        use(label, Index{label} * dims + axis, landscape.places[site].mass / masses[label],
            landscape.center(site)[axis]);
      }
    }
  };
  for_each_offset(
      [&](Label, Index at, double share, double value) { centers[at] += share * value; });
  for_each_offset([&](Label label, Index at, double share, double value) {
    variances[label] += share * (value - centers[at]) * (value - centers[at]);
  });
  // In many dimensions, even clusters that are well apart lie within each other's radius.
  const double breadth = 3.5 * std::sqrt(typical(variances, masses) / landscape.dimension);

  Points points(length(fragments), dims);
  for (Index i = 0; i < points.size(); ++i) {
    for (int axis = 0; axis < dims; ++axis)
      points.column(axis)[i] = centers[Index{fragments[i]} * dims + axis];
  }
  Buffer<Site> site_of_fragment;
  const KdTree tree(std::move(points), site_of_fragment, executor);
  const Neighbors near = nearest_neighbors(tree, 4, executor);
  std::vector<Label> label_of_site(tree.size());
  for (Index i = 0; i < length(fragments); ++i) label_of_site[site_of_fragment[i]] = fragments[i];
  UnionFind<Label> gathered(length(masses));
  for (Index site = 0; site < tree.size(); ++site) {
    for (Index i = 0; i < near.k && near.distances_of(site)[i] < breadth; ++i) {
      gathered.unite(label_of_site[site], label_of_site[near.of(site)[i]]);
    }
  }
  for (Label& label : labels) label = label == kNoise ? kNoise : gathered.find(label);
}

void forget_specks(const Landscape& landscape, const Buffer<Label>& labels,
                   std::vector<double>& masses) {
  const auto total = static_cast<double>(landscape.size());
  const double speck_rows = std::min(std::sqrt(total * landscape.rows_per_place), kMostSpeckRows);
  const auto is_speck = [&](double mass) {
    return mass > 0 && mass * landscape.rows_per_place < speck_rows;
  };
  double in_specks = 0;
  for (const double mass : masses) in_specks += is_speck(mass) ? mass : 0;
  const double largest = masses.empty() ? 0 : *std::max_element(masses.begin(), masses.end());
  const bool are_few = std::count_if(masses.begin(), masses.end(), is_speck) < 8;
  if (!are_few || in_specks > total / 8) return;
  std::vector<double> heights;
  heights.reserve(landscape.size());
  for (const Landscape::Place& place : landscape.places) heights.push_back(place.height);
  const double dark = quantile(heights, 0.3);
  std::vector<char> is_among_others(masses.size());
  for (Site site = 0; site < landscape.size(); ++site) {
    const Landscape::Place& place = landscape.places[site];
    if (labels[site] == kNoise || !is_speck(masses[labels[site]]) || place.height < dark) continue;
    for (Index i = 0; i < landscape.neighbors.k; ++i) {
      const Label other = labels[landscape.neighbors.of(site)[i]];
      const bool is_near = landscape.neighbors.distances_of(site)[i] < 2 * std::exp(-dark);
      if (is_near && other != labels[site]) is_among_others[labels[site]] = 1;
    }
  }
  for (Index label = 0; label < length(masses); ++label) {
    const double mass = masses[label];
    const bool is_spared = is_among_others[label] && mass * landscape.rows_per_place >= 8;
    if (is_speck(mass) && mass < largest / 8 && !is_spared) masses[label] = 0;
  }
}

}  // namespace inkspread::ualm
