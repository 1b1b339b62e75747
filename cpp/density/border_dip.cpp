#include "density/border_dip.hpp"

#include <cmath>
#include <iterator>
#include <queue>

#include "base/quantile.hpp"
#include "density/body.hpp"
#include "density/discriminant.hpp"

namespace inkspread::density {

BorderDip::BorderDip(const Cloud& cloud, const Buffer<Label>& group_of)
    : cloud_(cloud),
      group_of_(group_of),
      visited_(group_of.size(), 0),
      distance_(group_of.size()) {}

// Seen along a line, a curve piles up where it turns, which looks like two modes. Distances along
// the graph follow any shape, but in many dimensions they are too coarse to show a valley.
double BorderDip::evidence(const Group& one, const Group& other, const Border& border,
                           bool is_weak) {
  constexpr double kMostGeodesicDimension = 2.5;
  constexpr double kBeyondDoubt = 40;
  // Of a far larger group only the near part counts, as the rest may fold over the valley.
  const Index most =
      std::max<Index>(std::min(length(one.members), length(other.members)) * 27 / 10, 24);
  gather(one, border, most, near_[0]);
  gather(other, border, most, near_[1]);
  if (near_[0].size() < 3 || near_[1].size() < 3) return 0;
  const double dimension = std::min(one.dimension, other.dimension);
  const bool is_flat = dimension < kMostGeodesicDimension;
  const double share = is_flat ? tolerated_share(border, dimension) : 1;
  const double linear = along_line(share);
  if (linear < kNegligible && !(is_flat && is_weak)) return linear;
  const bool is_trusted = is_straight();
  if (is_trusted && (!is_flat || linear > kBeyondDoubt)) return linear;
  // A ragged border is longer than the lines beside it, so their masses differ a little anyway.
  const double geodesic = along_graph(border, 0.7 * share);
  const double capped = is_trusted ? linear : std::min(linear, 0.76 * geodesic + 0.2);
  return is_flat ? std::max(capped, 1.1 * geodesic) : capped;
}

// The group's points that are fewest steps from the border.
void BorderDip::gather(const Group& group, const Border& border, Index most,
                       std::vector<Site>& near) {
  if (length(group.members) <= most) {
    near.clear();
    std::copy_if(group.members.begin(), group.members.end(), std::back_inserter(near),
                 [&](Site point) { return cloud_.density.is_stray[point] == 0; });
    return;
  }
  near.clear();
  ++visit_;
  const auto reach = [&, own = group_of_[group.members[0]]](Site point) {
    if (visited_[point] == visit_ || group_of_[point] != own || cloud_.density.is_stray[point] != 0)
      return;
    visited_[point] = visit_;
    near.push_back(point);
  };
  for (const Edge& edge : border.edges) {
    reach(edge.from);
    reach(edge.to);
  }
  const Neighbors& neighbors = cloud_.graph.neighbors;
  for (Index next = 0; next < length(near) && length(near) < most; ++next) {
    std::for_each_n(neighbors.of(near[next]), neighbors.k, reach);
  }
}

// Whether the line between the two sides' centres runs through their bodies.
bool BorderDip::is_straight() const {
  const Points& points = cloud_.points;
  Body sides[2];
  const Density& density = cloud_.density;
  double faint[2] = {};  // below this height a point is field or far tail
  for (const int side : {0, 1}) {
    for (const Site point : near_[side]) {
      sides[side].add(cloud_, point);
      faint[side] += (density.height[point] - 1.3 / density.dimension[point]) / length(near_[side]);
    }
  }
  const auto is_covered = [&](double share) {
    const auto covers = [&](Site point) {
      if (density.height[point] < std::min(faint[0], faint[1])) return false;
      double squared = 0;
      for (Index column = 0; column < points.n_columns(); ++column) {
        const double offset = points.column(column)[point] - share * sides[0].center[column] -
                              (1 - share) * sides[1].center[column];
        squared += offset * offset;
      }
      const double reach = 1.1 * cloud_.density.radius[point];
      return squared < reach * reach;
    };
    return std::any_of(near_[0].begin(), near_[0].end(), covers) ||
           std::any_of(near_[1].begin(), near_[1].end(), covers);
  };
  return is_covered(0.5) && is_covered(0) && is_covered(1);
}

// Mass also thins out where a shape narrows. Unless the density falls too, only a real neck counts.
double BorderDip::tolerated_share(const Border& border, double dimension) const {
  const Buffer<double>& height = cloud_.density.height;
  // The dense middles are compared, as a border has more fringe than a side has.
  std::vector<double> heights;
  double inside = kInfinity;
  for (const std::vector<Site>& near : near_) {
    heights.clear();
    for (const Site point : near) heights.push_back(height[point]);
    inside = std::min(inside, quantile(heights, 0.75));
  }
  heights.clear();
  for (const Edge& edge : border.edges)
    heights.push_back((height[edge.from] + height[edge.to]) / 2);
  const double fall = inside - quantile(heights, 0.75);
  return std::clamp(0.72 + 0.8 * dimension * fall, 0.8, 1.0);
}

double BorderDip::along_line(double share) {
  project_on_discriminant(cloud_.points, cloud_.weights, near_, readings_);
  return dip_evidence(readings_[0], readings_[1], cloud_.density.dispersion, share);
}

// Dijkstra's algorithm from the middle of the border's edges, among the gathered points.
double BorderDip::along_graph(const Border& border, double share) {
  ++visit_;
  for (const auto& near : near_) {
    for (const Site point : near) {
      visited_[point] = visit_;
      distance_[point] = kInfinity;
    }
  }
  using Step = std::pair<double, Site>;
  std::priority_queue<Step, std::vector<Step>, std::greater<>> queue;
  const auto reach = [&](Site point, double distance) {
    if (visited_[point] != visit_ || distance >= distance_[point]) return;
    distance_[point] = distance;
    queue.emplace(distance, point);
  };
  // Any border runs between points, so a lane as wide as their spacing is no evidence.
  const Neighbors& neighbors = cloud_.graph.neighbors;
  double shortest = kInfinity;
  double spacing = 0;
  for (const Edge& edge : border.edges) {
    reach(edge.from, edge.length);
    reach(edge.to, edge.length);
    shortest = std::min(shortest, edge.length);
    spacing += std::min(neighbors.distances_of(edge.from)[2], neighbors.distances_of(edge.to)[2]);
  }
  const double start =
      (shortest + 1.1 * std::min(cloud_.density.dispersion, 1.0) * spacing / length(border.edges)) /
      2;
  for (auto& readings : readings_) readings.clear();
  for (; !queue.empty(); queue.pop()) {
    const auto [distance, point] = queue.top();
    if (distance > distance_[point]) continue;
    const bool is_right = group_of_[point] == group_of_[near_[1][0]];
    readings_[is_right].push_back(
        {is_right ? distance - start : start - distance, cloud_.weights[point]});
    for (Index i = 0; i < neighbors.k; ++i) {
      // Strictly farther, so that this point stays on top of the queue.
      reach(neighbors.of(point)[i], (distance + neighbors.distances_of(point)[i]) * (1 + 1e-12));
    }
  }
  return dip_evidence(readings_[0], readings_[1], cloud_.density.dispersion, share);
}

}  // namespace inkspread::density
