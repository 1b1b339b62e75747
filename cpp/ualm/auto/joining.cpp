#include "ualm/auto/joining.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

namespace inkspread::ualm {

void join_basins(const Landscape& landscape, Territory& territory, double least_mass,
                 const Verdict& upholds, Executor& executor) {
  executor.stage("joining peaks");
  least_mass =
      std::max(least_mass, std::clamp(static_cast<double>(landscape.size()) / 8, 1.9, 4.9));
  const std::vector<Border>& borders = territory.borders();
  const auto sides_of = [&](Index border) {
    return std::tie(territory.regions()[territory.region_of_basin(borders[border].first)],
                    territory.regions()[territory.region_of_basin(borders[border].second)]);
  };
  // Long, high borders go first, so that both sides are whole by the time that a waist is judged.
  const auto priority = [&](Index border) {
    const auto [first, second] = sides_of(border);
    const double depth = std::min(first.peak, second.peak) - borders[border].saddle;
    return std::log(borders[border].contact / std::sqrt(std::min(first.mass, second.mass))) -
           3 * landscape.dimension * depth;
  };
  const auto mass_product = [&](Index border) {
    const auto [first, second] = sides_of(border);
    return first.mass * second.mass;
  };

  // Only a border's latest entry counts. A priority falls as regions grow, which is noticed late.
  std::priority_queue<std::tuple<double, Index, Index>> queue;
  std::vector<Index> latest(borders.size(), 0);
  std::vector<double> upheld_at(borders.size(), 0);
  const auto enqueue = [&](Index border) {
    upheld_at[border] = 0;
    queue.emplace(priority(border), border, ++latest[border]);
  };
  for (Index border = 0; border < length(borders); ++border) enqueue(border);

  std::vector<double> reviewed_at(territory.regions().size(), 0);
  std::vector<Index> grown;
  // At the end, every verdict must be on the regions as they are.
  const auto review_outdated = [&] {
    for (Index border = 0; border < length(borders); ++border) {
      if (borders[border].exists && mass_product(border) > upheld_at[border]) enqueue(border);
    }
    return !queue.empty();
  };
  while (!queue.empty() || review_outdated()) {
    const auto [expected, border, entry] = queue.top();
    queue.pop();
    if (!borders[border].exists || entry != latest[border]) continue;
    if (priority(border) < expected) {
      enqueue(border);
      continue;
    }
    executor.checkpoint();
    const auto [first, second] = sides_of(border);
    if (std::min(first.mass, second.mass) >= least_mass && upholds(territory, borders[border])) {
      upheld_at[border] = mass_product(border);
      continue;
    }
    const Site joined = territory.dissolve(border, grown);
    for (const Index other : grown) enqueue(other);
    const Region& region = territory.regions()[joined];
    if (region.mass < 1.05 * reviewed_at[joined] && region.borders.size() > 32) continue;
    reviewed_at[joined] = region.mass;
    for (const Index other : region.borders) {
      const bool stands = borders[other].exists && upheld_at[other] > 0;
      if (stands && mass_product(other) > 1.2 * upheld_at[other]) enqueue(other);
    }
  }
}

}  // namespace inkspread::ualm
