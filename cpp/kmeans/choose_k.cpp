// A knee is a k at which one more merge costs clearly more than any merge before it. The answer is
// the finest knee that is either too sharp for a single blob, or has valleys between its clusters.
#include "kmeans/choose_k.hpp"

#include <optional>

#include "kmeans/evidence.hpp"
#include "kmeans/islands.hpp"
#include "kmeans/search.hpp"

namespace inkspread::kmeans {
namespace {

// Clusters that overlap show no sign of themselves until the splits have passed their number.
constexpr Index kLeastReach = 100;
constexpr double kFaintestKnee = 1.3;
constexpr double kSureValley = 4;
constexpr double kSureSkew = 3.5;
// The share of the variance that one more segment of a skewed table has to explain.
constexpr double kSignificantGain = 0.05;
constexpr double kUnequalErrors = 10;

struct Knee {
  double sharpness;
  bool is_too_sharp_for_one_blob;
  Partition partition;
};

struct Descent {
  std::vector<Knee> knees;
  Vector errors;  // By number of clusters.
  std::vector<Step> history;
  std::optional<Partition> chosen;  // At the finest real knee.
};

// The sharpest knee of any Gaussian or uniform cloud is 5.4, that of a uniform line at k = 2. Small
// samples scatter around it, the more so the more of a cluster's error one split removes.
double sharp_enough(const Partition& partition, double split_gain) {
  const double share = split_gain * static_cast<double>(partition.size()) / partition.error();
  return 7 + 40 * std::min(share, 1.0) / std::sqrt(static_cast<double>(partition.points->size()));
}

Descent merge_all(Partition partition, Executor& executor) {
  executor.stage("merging");
  // A knee needs three points per cluster, and some merges before it to compare with.
  const Index finest = std::min(partition.points->size() / 3, partition.size() * 9 / 10);
  Descent descent{{}, Vector(partition.size() + 1), {}, {}};
  double dearest = 0;
  descent.errors.back() = partition.error();
  for (Index k = partition.size(); k > 1; --k) {
    const Pair pair = closest_pair(partition, executor);
    // Refining only lowers the cost, so most steps need no copy.
    std::optional<Partition> before;
    if (k <= finest && pair.cost > kFaintestKnee * dearest) before = partition;
    merge(partition, pair);
    const double allowance =
        affordable_work(partition.points->size(), partition.points->n_columns, k);
    refine(partition, kRough.until(partition.work + allowance / 6), executor);
    descent.errors[k - 1] = partition.error();
    const double cost = descent.errors[k - 1] - descent.errors[k];
    if (before && dearest > 0 && cost > kFaintestKnee * dearest) {
      const double sharpness = cost / dearest;
      const bool is_sharp = sharpness >= sharp_enough(*before, dearest);
      descent.knees.push_back({sharpness, is_sharp, std::move(*before)});
    }
    dearest = std::max(dearest, cost);
  }
  descent.history = std::move(partition.history);
  return descent;
}

// Null if no knee is real.
Knee* finest_real_knee(std::vector<Knee>& knees, Executor& executor) {
  std::stable_sort(knees.begin(), knees.end(),
                   [](const Knee& a, const Knee& b) { return a.sharpness > b.sharpness; });
  Knee* finest = nullptr;
  for (Knee& knee : knees) {
    // Only the clusters that this knee adds are in question.
    const Index added = knee.partition.size() - (finest ? finest->partition.size() : 1);
    if (added > 0 && (knee.is_too_sharp_for_one_blob ||
                      valley_score(knee.partition, added, executor) >= kSureValley)) {
      finest = &knee;
    }
  }
  return finest;
}

// The paper's rule: add clusters while the explained variance rises significantly.
Index count_significant_segments(const Vector& errors) {
  Index k = 1;
  while (k + 1 < length(errors) && errors[k] - errors[k + 1] > kSignificantGain * errors[1]) ++k;
  return k;
}

// Splits `peak` until it is well past the finest real knee, if there is one, and merges back.
Descent search_for_knee(Partition& peak, Index first_k, Executor& executor) {
  const Index most = std::min(peak.points->size() / 2 + 1, well_past(kMostFound));
  for (Index reach = std::max(first_k, kLeastReach);;) {
    executor.stage("splitting");
    grow(peak, std::min(well_past(reach), most), executor);
    Descent descent = merge_all(peak, executor);
    Knee* knee = finest_real_knee(descent.knees, executor);
    if (!knee) return descent;
    const Index k = knee->partition.size();
    if (k <= reach || well_past(reach) >= most) {
      descent.chosen = std::move(knee->partition);
      return descent;
    }
    reach = k + k / 8;
  }
}

bool are_unequal(const Partition& islands) {
  const auto [least, most] =
      std::minmax_element(islands.clusters.begin(), islands.clusters.end(),
                          [](const Cluster& a, const Cluster& b) { return a.error < b.error; });
  return most->error > kUnequalErrors * least->error;
}

// Adds the clusters that an island shows when it is searched alone.
void add_clusters_of(const Cluster& island, Partition& result, Executor& executor) {
  const Points& all = *result.points;
  Points points(all.n_columns);
  for (const Index point : island.members) {
    std::copy_n(all[point], all.width, points.add(all.weights[point]));
  }
  Partition peak(points);
  std::optional<Partition> parts = search_for_knee(peak, 1, executor).chosen;
  if (!parts) return result.add(island.members);
  const Index k = parts->size();
  settle_at(*parts, k, affordable_work(points.size(), points.n_columns, k), 0, executor);
  for (Cluster& part : parts->clusters) {
    for (Index& member : part.members) member = island.members[member];
    result.add(std::move(part.members));
  }
}

// One cluster per island, except that those which `rival` cuts get a search of their own.
Partition divide_islands(const Partition& islands, const Partition& rival, Executor& executor) {
  std::vector<Index> labels(rival.points->size());
  for (Index i = 0; i < rival.size(); ++i) {
    for (const Index point : rival.clusters[i].members) labels[point] = i;
  }
  Partition result = rival;
  result.clusters.clear();
  for (const Cluster& island : islands.clusters) {
    const auto is_apart = [&](Index point) { return labels[point] != labels[island.members[0]]; };
    if (std::any_of(island.members.begin(), island.members.end(), is_apart)) {
      add_clusters_of(island, result, executor);
    } else {
      result.add(island.members);
    }
  }
  return result;
}

}  // namespace

Choice choose_k(const Points& points, const Points& components, Index first_k, Executor& executor) {
  Partition peak(points);
  Descent descent = search_for_knee(peak, first_k, executor);
  const bool has_knee = descent.chosen.has_value();
  Partition start = has_knee ? std::move(*descent.chosen) : Partition(points);
  start.history = std::move(descent.history);

  // Cutting a heavy or wide cluster can gain as much as parting two slight ones, and blurs the
  // knee.
  const std::optional<Partition> islands = find_islands(std::move(peak), executor);
  if (islands && 2 * islands->size() >= start.size() && are_unequal(*islands)) {
    Partition divided = divide_islands(*islands, start, executor);
    return {divided.size(), std::move(divided), Basis::kIslands};
  }
  if (has_knee) return {start.size(), std::move(start), Basis::kKnee};
  const Index segments = count_significant_segments(descent.errors);
  const bool is_skewed = segments > 1 && points.size() > 2 * components.n_columns + 5 &&
                         skew_score(components, executor) >= kSureSkew;
  return {is_skewed ? segments : 1, std::move(start)};
}

}  // namespace inkspread::kmeans
