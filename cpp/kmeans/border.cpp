#include "kmeans/border.hpp"

#include "base/moments.hpp"

namespace inkspread::kmeans {
namespace {

// Scores are in standard normal deviations. K-means puts its borders in chance gaps.
constexpr double kChanceScore = 0.5;
constexpr double kHopelessScore = -1.5;
// A squared distance over this many times the mean is a stray's.
constexpr double kStray = 6;
constexpr int kWinsorRounds = 3;
constexpr double kMostShrinkage = 100;
constexpr double kEndWindow = 0.8;
constexpr double kTailIndex = 2.5;
// The ratios of separation and of merge cost up to which borders are alike.
constexpr double kAlikeSeparation = 1.5;
constexpr double kAlikeCost = 1.3;
constexpr Index kMostPooled = 64;

// Two clusters as round Gaussians, each of its own width and weight.
struct Border {
  const Cluster* sides[2];
  double widths[2];   // Standard deviations per column.
  double gap;         // Between the means.
  double separation;  // The gap over the sum of the widths.
  double likelihood;  // What merging would lose, by the Bayesian information criterion.
};

// Strays count as if they were nearer, so that they do not set a cluster's width.
double winsorized_error(const Partition& partition, const Cluster& cluster) {
  double error = cluster.error;
  for (int round = 0; round < kWinsorRounds; ++round) {
    const double limit = kStray * error / cluster.weight;
    if (cluster.squared_radius <= limit) break;
    error = 0;
    for (const Index point : cluster.members) {
      error += partition.points->weights[point] * std::min(partition.distances[point], limit);
    }
  }
  return error;
}

Border measure_border(const Partition& partition, const Pair& pair) {
  const Points& points = *partition.points;
  const Cluster& a = partition.clusters[pair.first];
  const Cluster& b = partition.clusters[pair.second];
  Border border{
      {&a, &b}, {}, std::sqrt(squared_distance(a.mean.data(), b.mean.data(), points.width)), 0, 0};
  const auto d = static_cast<double>(points.n_columns);
  const double weight = a.weight + b.weight;
  const double errors[2] = {winsorized_error(partition, a), winsorized_error(partition, b)};
  const double usual = partition.error() / partition.total_weight / d;
  const double pooled = (errors[0] + errors[1]) / weight / d;
  const double merged = pooled + pair.cost / weight / d;
  EffectiveCount counts[2];
  double per_point = 0;
  for (const int i : {0, 1}) {
    const Cluster& own = *border.sides[i];
    for (const Index point : own.members) counts[i].add(points.weights[point]);
    // A few points say little of a width, so the pair's and the table's count as one point each.
    const double n = counts[i].value();
    double variance = (n * errors[i] / own.weight / d + pooled) / (n + 1);
    if (variance > 0)
      variance *= std::pow(std::clamp(usual / variance, 1.0, kMostShrinkage), 1 / (n + 1));
    border.widths[i] = std::sqrt(variance);
    const double share = own.weight / weight;
    per_point += share * (d / 2 * std::log(merged / variance) + std::log(share));
  }
  border.separation = border.gap / (border.widths[0] + border.widths[1]);
  border.likelihood =
      (counts[0].value() + counts[1].value()) * per_point - (d + 2) / 2 * std::log(points.size());
  return border;
}

// The points in a stretch of the tube around the line between two means.
struct Window {
  double begin;
  double end;
  EffectiveCount points{};
};

// The log-likelihood ratio for the middle to be thinner than an end (a G-test); negative if it is
// denser.
double dip(const Window& end, const Window& middle, const Window& other_end) {
  EffectiveCount both = end.points;
  both.add(middle.points);
  if (both.value() == 0) return 0;
  const double unit = both.weight() / both.value();
  // The ends were placed on their points, so one of those is no evidence. The other end bears out
  // as many points again as it has, at this end's density.
  const double own = std::max(end.points.weight() / unit - 1, 0.0);
  const double factor =
      own > 0 ? 1 + std::clamp((other_end.points.value() - 1) / own, 0.0, 1.0) : 1;
  const double counts[2] = {factor * own, middle.points.weight() / unit};
  const double lengths[2] = {factor * (end.end - end.begin), middle.end - middle.begin};
  const double density = (counts[0] + counts[1]) / (lengths[0] + lengths[1]);
  double ratio = 0;
  for (const int i : {0, 1}) {
    if (counts[i] > 0) ratio += counts[i] * std::log(counts[i] / (density * lengths[i]));
  }
  return counts[1] < density * lengths[1] ? ratio : -ratio;
}

bool touch(const Cluster& a, const Cluster& b) {
  const double reach = std::sqrt(a.squared_radius) + std::sqrt(b.squared_radius);
  return squared_distance(a.mean.data(), b.mean.data(), length(a.mean)) <= reach * reach;
}

// Along a line through one cloud, the middle is at least as dense as the thinner end. Gives the
// log-likelihood ratio against that.
double valley(const Partition& partition, const Border& border) {
  if (std::min(border.widths[0], border.widths[1]) == 0) return 0;
  const Points& points = *partition.points;
  const Cluster& a = *border.sides[0];
  const Cluster& b = *border.sides[1];
  double cores[2];
  double tails[2];
  for (const int i : {0, 1}) {
    const double reach = std::min(border.separation / 2, 2.0);
    // The middle starts where a heavier cluster's tail has fallen to the other's level.
    const double excess = std::max(border.sides[i]->weight / border.sides[1 - i]->weight, 1.0);
    cores[i] = border.widths[i] * kEndWindow * reach;
    tails[i] = border.widths[i] *
               std::min(reach * std::sqrt(1 + std::log(excess) / 2), 0.9 * border.separation);
  }
  const double gap = border.gap;
  Window windows[3] = {
      {-cores[0], cores[0]}, {tails[0], gap - tails[1]}, {gap - cores[1], gap + cores[1]}};
  const Vector axis = direction(a.mean.data(), b.mean.data(), points.width);
  const double wider = std::max(border.widths[0], border.widths[1]);
  // The second term allows for rounding in the distance from the line.
  const double squared_tube =
      static_cast<double>(points.n_columns + 2) * wider * wider + 1e-12 * gap * gap;
  for (const Cluster& cluster : partition.clusters) {
    // Pieces of one cloud meet at a neck, which the pieces around them fill.
    if (&cluster != &a && &cluster != &b && !(touch(cluster, a) && touch(cluster, b))) continue;
    vectorized([&]() INKSPREAD_INLINE {
      for (const Index point : cluster.members) {
        const double along =
            position_along(axis.data(), a.mean.data(), points[point], points.width);
        const double aside =
            squared_distance(points[point], a.mean.data(), points.width) - along * along;
        if (aside > squared_tube) continue;
        for (Window& window : windows) {
          if (along >= window.begin && along <= window.end)
            window.points.add(points.weights[point]);
        }
      }
    });
  }
  return std::min(dip(windows[0], windows[1], windows[2]), dip(windows[2], windows[1], windows[0]));
}

// A lone point cannot show a valley, but a void far wider than any cluster is unlikely too, even in
// a power-law tail. Gives minus the log of its chance there.
double void_between(const Partition& partition, const Border& border) {
  double widest = 0;
  for (const Cluster& cluster : partition.clusters)
    widest = std::max(widest, cluster.squared_radius);
  double space = border.gap;
  for (const Cluster* side : border.sides) space -= std::sqrt(side->squared_radius);
  const double diameter = 2 * std::sqrt(widest);
  return space > diameter ? kTailIndex * std::log(space / diameter) : 0;
}

double score(const Partition& partition, const Border& border) {
  const double ratio = valley(partition, border) + void_between(partition, border);
  return std::copysign(std::sqrt(2 * std::abs(ratio)), ratio) - kChanceScore;
}

// The clusters whose next merge costs most nearly `cost`, in that order.
std::vector<Index> nearest_in_cost(const Partition& partition, double cost) {
  std::vector<std::pair<double, Index>> ratios;
  for (Index i = 0; i < partition.size(); ++i) {
    const auto [low, high] = std::minmax(partition.clusters[i].merge_floor, cost);
    ratios.emplace_back(low > 0 ? high / low : kInfinity, i);
  }
  std::vector<Index> clusters(std::min(partition.size(), kMostPooled));
  std::partial_sort(ratios.begin(), ratios.begin() + length(clusters), ratios.end());
  for (Index i = 0; i < length(clusters); ++i) clusters[i] = ratios[i].second;
  return clusters;
}

}  // namespace

// A short table has few places for a chance valley.
double score_needed(double n_rows) { return std::clamp(1.5 * std::log(n_rows) - 2, 1.3, 3.2); }

// A sequential test after Wald: borders are added until their sum decides.
bool is_real_border(const Partition& partition, const Pair& pair, double needed) {
  // With under three points per cluster, the widths mean nothing.
  if (partition.points->size() < 3 * partition.size()) return false;
  const Border own = measure_border(partition, pair);
  if (!(own.likelihood > 0)) return false;
  double likelihood = own.likelihood;
  double sum = score(partition, own);
  if (sum >= needed) return true;
  // A cheap cut through the thin ground between clusters must not live on their valleys.
  const double most_cost = sum < needed / 2 ? kAlikeCost * pair.cost : kInfinity;
  std::vector<std::pair<Index, Index>> pooled{std::minmax(pair.first, pair.second)};
  for (const Index cluster : nearest_in_cost(partition, pair.cost)) {
    if (sum < kHopelessScore) return false;
    const Pair next = nearest_to(partition, cluster);
    const std::pair<Index, Index> ends = std::minmax(next.first, next.second);
    if (next.cost > most_cost || std::count(pooled.begin(), pooled.end(), ends) > 0) continue;
    const Border other = measure_border(partition, next);
    if (!(std::abs(std::log(other.separation / own.separation)) < std::log(kAlikeSeparation)))
      continue;
    pooled.push_back(ends);
    likelihood += other.likelihood;
    if (likelihood < 0) return false;
    sum += std::min(score(partition, other), needed);
    if (sum >= needed * std::sqrt(length(pooled))) return true;
  }
  return false;
}

}  // namespace inkspread::kmeans
