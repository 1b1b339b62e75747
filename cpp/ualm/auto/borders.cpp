#include "ualm/auto/borders.hpp"

#include <algorithm>
#include <cmath>

namespace inkspread::ualm {

Territory::Territory(const Landscape& landscape, Executor& executor)
    : basins_(find_basins(landscape)),
      regions_(*std::max_element(basins_.begin(), basins_.end()) + 1),
      joined_(length(regions_)) {
  for (Index site = 0; site < landscape.size(); ++site) {
    const Landscape::Place& place = landscape.places[site];
    Region& region = regions_[basins_[site]];
    region.mass += place.mass;
    region.peak = std::max(region.peak, place.height);
    region.flatness += place.mass * place.flatness;
    region.evenness += place.mass * place.evenness;
    region.roughness += place.mass * place.roughness;
  }
  trace_borders(landscape, executor);
  weigh_islands();
}

void Territory::trace_borders(const Landscape& landscape, Executor& executor) {
  const Neighbors& neighbors = landscape.neighbors;
  const auto border_between = [&](Site first, Site second) {
    for (const Index border : regions_[first].borders) {
      if (borders_[border].first + borders_[border].second - first == second) return border;
    }
    regions_[first].borders.push_back(length(borders_));
    regions_[second].borders.push_back(length(borders_));
    borders_.push_back({first, second});
    return length(borders_) - 1;
  };
  links_.reserve(neighbors.sites.size() / 2);
  for (Site site = 0; site < landscape.size(); ++site) {
    if (site % 4096 == 0) executor.checkpoint();
    const Landscape::Place& place = landscape.places[site];
    for (Index i = 0; i < neighbors.k; ++i) {
      const Site near = neighbors.of(site)[i];
      if (basins_[near] == basins_[site]) continue;
      const Landscape::Place& other = landscape.places[near];
      const double distance = neighbors.distances_of(site)[i];
      const double reach = distance / std::min(place.radius, other.radius);
      const double contact = place.mass * other.mass * std::exp(-std::min(reach * reach / 2, 50.0));
      Border& border = borders_[border_between(basins_[site], basins_[near])];
      const double height = landscape.pass_height(site, near, distance);
      if (border.first_link < 0) border.last_link = length(links_);
      links_.push_back({site, near, distance, height, border.first_link});
      border.first_link = length(links_) - 1;
      border.contact += contact;
      border.saddle = std::max(border.saddle, height);
    }
  }
}

void Territory::weigh_islands() {
  constexpr double kLeastContact = 0.3;
  UnionFind<Site> islands(length(regions_));
  for (const Border& border : borders_) {
    regions_[border.first].contact += border.contact;
    regions_[border.second].contact += border.contact;
    if (border.contact > kLeastContact) islands.unite(border.first, border.second);
  }
  std::vector<double> masses(regions_.size());
  for (Site basin = 0; basin < length(regions_); ++basin) {
    masses[islands.find(basin)] += regions_[basin].mass;
  }
  for (Site basin = 0; basin < length(regions_); ++basin) {
    regions_[basin].island_mass = masses[islands.find(basin)];
  }
}

Site Territory::across(const Border& border, Site region) {
  const Site first = joined_.find(border.first);
  return first == region ? joined_.find(border.second) : first;
}

Site Territory::dissolve(Index border, std::vector<Index>& grown) {
  Site survivor = joined_.find(borders_[border].first);
  Site absorbed = joined_.find(borders_[border].second);
  if (regions_[survivor].mass < regions_[absorbed].mass) std::swap(survivor, absorbed);
  Region& whole = regions_[survivor];
  const Region part = std::move(regions_[absorbed]);
  borders_[border].exists = false;
  whole.mass += part.mass;
  whole.peak = std::max(whole.peak, part.peak);
  whole.flatness += part.flatness;
  whole.evenness += part.evenness;
  whole.roughness += part.roughness;
  whole.contact += part.contact - 2 * borders_[border].contact;
  whole.island_mass = std::max(whole.island_mass, part.island_mass);

  // Only the smaller region's neighbours are visited, so one large region cannot make this slow.
  const auto is_gone = [&](Index other) { return !borders_[other].exists; };
  grown.clear();
  for (const Index moved : part.borders) {
    if (is_gone(moved)) continue;
    const Site third = across(borders_[moved], absorbed);
    const bool from_third = regions_[third].borders.size() < whole.borders.size();
    std::vector<Index>& list = from_third ? regions_[third].borders : whole.borders;
    list.erase(std::remove_if(list.begin(), list.end(), is_gone), list.end());
    const auto twin = std::find_if(list.begin(), list.end(), [&](Index other) {
      return across(borders_[other], from_third ? third : survivor) ==
             (from_third ? survivor : third);
    });
    if (twin == list.end()) {
      whole.borders.push_back(moved);
      continue;
    }
    Border& kept = borders_[*twin];
    Border& lost = borders_[moved];
    links_[kept.last_link].next = lost.first_link;
    kept.last_link = lost.last_link;
    kept.contact += lost.contact;
    kept.saddle = std::max(kept.saddle, lost.saddle);
    lost.exists = false;
    grown.push_back(*twin);
  }
  joined_.attach(absorbed, survivor);
  return survivor;
}

}  // namespace inkspread::ualm
