#include "density/background.hpp"

#include <cmath>

#include "base/buckets.hpp"
#include "density/dip.hpp"
#include "neighbors/nearest.hpp"

namespace inkspread::density {
namespace {

// The heights that a group reaches.
struct Span {
  double foot = kInfinity;
  double peak = -kInfinity;
};

// Some points in order of height.
class Profile {
 public:
  Profile(const Cloud& cloud, Buckets::List points) : cloud_(cloud) {
    for (Index i = 0; i < points.size(); i += ceil_div(points.size(), 1 << 13)) {
      points_.emplace_back(cloud.density.height[points.begin()[i]], points.begin()[i]);
    }
    std::sort(points_.begin(), points_.end());
  }

  Index size() const { return length(points_); }
  double height(Index rank) const { return points_[rank].first; }
  Site point(Index rank) const { return points_[rank].second; }
  Index rank_of(double height) const {
    return std::lower_bound(points_.begin(), points_.end(), std::pair(height, 0)) - points_.begin();
  }

  // For each rank, the sum of value_of(point) over the lower ones.
  template <class ValueOf>
  std::vector<double> running_sums(ValueOf value_of) const {
    std::vector<double> sums(size() + 1, 0);
    for (Index i = 0; i < size(); ++i) sums[i + 1] = sums[i] + value_of(point(i));
    return sums;
  }

  // Whether the points of these ranks fill the space between them, as a field does and a shell, a
  // curve or a row of islands does not: halfway between two of them there is mostly another.
  bool fills_space(Index begin, Index end) const {
    constexpr Index kTries = 64;
    const Points& points = cloud_.points;
    const auto never = [](Index) { return false; };
    Walker<> walker(cloud_.tree);
    Index n_filled = 0;
    for (Index i = 0; i < kTries; ++i) {
      const Site one = point(begin + i * (end - begin) / kTries);
      const Site other = point(begin + (i * 27 + 13) % kTries * (end - begin) / kTries);
      for (Index column = 0; column < points.n_columns(); ++column) {
        walker.query()[column] = (points.column(column)[one] + points.column(column)[other]) / 2;
      }
      const double reach = 0.63 * (cloud_.density.radius[one] + cloud_.density.radius[other]);
      n_filled += find_nearest(cloud_.tree, walker, reach * reach, never, never).site >= 0;
    }
    return n_filled >= 0.78 * kTries;
  }

 private:
  const Cloud& cloud_;
  std::vector<std::pair<double, Site>> points_;
};

// Whether the point is at an end of a column's range. Rows that were clipped to a limit are dense,
// but as the edge of a cloud and not as a spot within it.
bool is_clipped(const Cloud& cloud, Site point) {
  for (Index column = 0; column < cloud.points.n_columns(); ++column) {
    const double side = cloud.tree.side(0, column);
    const double offset = cloud.points.column(column)[point] - cloud.tree.box(0)[column];
    const double slack = std::min(0.005 * side, 30 * cloud.density.radius[point]);
    if (std::min(offset, side - offset) < slack) return true;
  }
  return false;
}

// A field is a pile of points at one low density, with few below it. It shows in two ways:
// - In one cluster, however long its tails, log density has a log-concave distribution: once that
//   falls, it falls ever faster. Above a field it falls, and then levels out.
// - Where spots crowd so closely that it does not fall, many modes meet at the pile's height.
// Only groups that reach from the pile to far above it count: a sparse cluster is no field.
template <class SpanOf>
Field find_field(const Cloud& cloud, Buckets::List points, SpanOf span_of,
                 const std::vector<Merge>& merges) {
  const Profile profile(cloud, points);
  const Index size = profile.size();
  const std::vector<double> mass =
      profile.running_sums([&](Site point) { return cloud.weights[point]; });
  const std::vector<double> unclipped = profile.running_sums(
      [&](Site point) { return is_clipped(cloud, point) ? 0 : cloud.weights[point]; });
  const double dimension =
      profile.running_sums([&](Site point) { return cloud.density.dimension[point]; })[size] / size;
  // About the span of heights that chance gives a field.
  const double band = std::max(1.3 / dimension, 0.4) *
                      std::pow(std::clamp(cloud.density.dispersion, 1.0, 2.0), 0.44);
  constexpr double kLeastEvidence = 4.2;
  // A tail has about as many points below any band as in it.
  constexpr double kEvenness = 4.4;
  // A smaller pile is a chance in some cluster's far tail.
  constexpr double kLeastShare = 0.004;
  double best = kLeastEvidence;
  Index best_pile[2] = {0, 0};
  bool is_apart = false;
  for (Index top = 4; top + 8 < size; top += 1 + size / 128) {
    const double level = profile.height(top);
    const Index bottom = profile.rank_of(level - band);
    const Index beyond = profile.rank_of(level + band);
    if (mass[top] - mass[bottom] <= kEvenness * mass[bottom]) continue;
    // By half bands: two of the pile, two above it, and all beyond.
    const Index edges[] = {profile.rank_of(level - band / 2), top,
                           profile.rank_of(level + band / 2), beyond};
    double sums[5] = {};
    for (Index i = bottom, half = 0; i < size; ++i) {
      while (half < 4 && i >= edges[half]) ++half;
      const Span& span = span_of(profile.point(i));
      const bool rises_from_pile = span.foot < level && span.peak > level + 0.86 * band;
      const std::vector<double>& counted = i < beyond ? mass : unclipped;
      if (rises_from_pile) sums[half] += counted[i + 1] - counted[i];
    }
    const double pile = sums[0] + sums[1];
    const double far_above = sums[4];
    if (pile <= kEvenness * mass[bottom] + kLeastShare * mass[size]) continue;
    const double unit = (mass[beyond] - mass[bottom]) / static_cast<double>(beyond - bottom);
    const double crest = std::max(sums[0], sums[1]);
    const double trough = sums[2];
    double evidence = 0;
    // A fall that went on at its rate would leave far fewer points beyond.
    if (far_above >= 6 * unit && (sums[3] + far_above) * (crest - trough) > 4 * trough * trough &&
        far_above * (crest - sums[3]) > sums[3] * sums[3]) {
      evidence = poisson_ratio(trough / unit + 0.5, 1, crest / unit, 1.15);
    }
    // Without a trough, the pile must end more sharply below, and the spots must be many.
    if (pile > 6.5 * mass[bottom] + 0.11 * mass[size] && far_above > 0.04 * mass[size]) {
      const auto n_spots = std::count_if(merges.begin(), merges.end(), [&](const Merge& merge) {
        return merge.saddle > level - band && merge.saddle < level + 0.3 * band &&
               merge.peak > level + 0.81 * band;
      });
      if (n_spots >= 3.3 + 0.002 * points.size())
        evidence = std::max(evidence, kLeastEvidence + pile / mass[size]);
    }
    if (evidence > best) {
      best = evidence;
      // A pile that lies wholly apart is a field even if it fills no space, like a walk between
      // stops.
      is_apart = 9.1 * (trough + sums[3]) < std::min(pile, far_above);
      best_pile[0] = bottom;
      best_pile[1] = top;
    }
  }
  const auto [bottom, top] = best_pile;
  if (top == 0 || !(is_apart || profile.fills_space(bottom, top))) return {};
  // A margin takes in the field's highest points, and is wider where clusters stand far above.
  return {profile.height(top) + (is_apart || dimension > 4 ? band : 0.12),
          profile.height((bottom + top) / 2)};
}

// Whether the point has many far denser neighbours in its group, as in the local outlier factor of
// Breunig et al. Tails thin out more gradually than that.
bool is_outlier(const Cloud& cloud, const Buffer<Label>& group_of, Index point, bool is_in_field) {
  const Density& density = cloud.density;
  const Neighbors& neighbors = cloud.graph.neighbors;
  const double dimension = density.dimension[neighbors.of(point)[neighbors.k - 1]];
  const double rise = std::log(is_in_field ? 2 + 8 / dimension : 4 + 12 / dimension);
  // Radii, as heights are smoothed over the very neighbours that matter here.
  const auto height_of = [&](Index at) {
    return std::log(cloud.weights[at]) / dimension - std::log(density.radius[at]);
  };
  const auto n_denser =
      std::count_if(neighbors.of(point), neighbors.of(point) + neighbors.k, [&](Site other) {
        return group_of[other] == group_of[point] &&
               density.radius[point] > 3 * density.radius[other] &&
               height_of(other) > height_of(point) + rise;
      });
  // Field points beside a spot borrow its density, so there one such neighbour gives them away.
  return n_denser > (is_in_field ? 0 : neighbors.k / 3);
}

// Rows that are known to belong with others are no field, if they are most of a group's such rows.
void drop_known_fields(const Cloud& cloud, const Buffer<Label>& group_of,
                       std::vector<Field>& fields) {
  std::vector<Index> surplus(fields.size(), 0);
  const auto count = [&](Site point) {
    surplus[group_of[point]] +=
        cloud.density.height[point] < fields[group_of[point]].level ? 1 : -1;
  };
  for (const Votes::Pair& pair : cloud.votes.pairs) {
    if (pair.vote <= 0) continue;
    count(pair.first);
    count(pair.second);
  }
  for (const auto& known : cloud.votes.classes) count(known.first);
  for (Index group = 0; group < length(fields); ++group) {
    if (surplus[group] > 2) fields[group] = {};
  }
}

}  // namespace

Background find_background(const Cloud& cloud, const Dendrogram& dendrogram,
                           const Buffer<Label>& group_of, bool may_have_field, Executor& executor) {
  executor.stage("finding the background");
  const Density& density = cloud.density;
  const Index size = length(group_of);
  const Index n_groups = length(dendrogram.merges) + 1;
  const Buckets members(size, n_groups, executor, [&](Index point) { return group_of[point]; });
  std::vector<Span> spans(n_groups);
  in_order(size, executor, [&](Index point) {
    Span& span = spans[group_of[point]];
    span = {std::min(span.foot, density.height[point]), std::max(span.peak, density.height[point])};
    // In many dimensions a field is a group of its own, whose neighbours lie in the clusters.
    double& foot = spans[group_of[cloud.graph.neighbors.of(point)[cloud.graph.k() / 2]]].foot;
    foot = std::min(foot, density.height[point]);
  });
  const auto span_of = [&](Site point) -> const Span& { return spans[group_of[point]]; };
  const Site* all = members.items().data();
  const Field common =
      may_have_field ? find_field(cloud, {all, all + size}, span_of, dendrogram.merges) : Field{};

  // A real field is uneven, so a group that has enough points to show its own takes that.
  std::vector<Field> fields(n_groups);
  in_parallel(may_have_field ? n_groups : 0, executor, [&](Index group) {
    Field& field = fields[group];
    if (members[group].size() >= 300) field = find_field(cloud, members[group], span_of, {});
    if (field.level == -kInfinity && spans[group].foot < common.level + 0.14 &&
        spans[group].peak > common.level - 0.5)
      field = common;
  });

  drop_known_fields(cloud, group_of, fields);

  Background background{std::vector<Field>(size), Buffer<char>(size)};
  in_parallel(size, executor, [&](Index point) {
    background.field[point] = fields[group_of[point]];
    background.is_outlier[point] = static_cast<char>(
        is_outlier(cloud, group_of, point, background.field[point].level > -kInfinity));
  });
  return background;
}

}  // namespace inkspread::density
