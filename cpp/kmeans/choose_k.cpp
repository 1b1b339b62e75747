// A knee is a k at which one more merge costs clearly more than any merge before it. The answer is
// the finest knee that is either too sharp for a single blob, or has valleys between its clusters.
#include "kmeans/choose_k.hpp"

#include <optional>

#include "kmeans/evidence.hpp"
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

struct Knee {
  double sharpness;
  bool is_too_sharp_for_one_blob;
  Partition partition;
};

struct Descent {
  std::vector<Knee> knees;
  Vector errors;  // By number of clusters.
  std::vector<Step> history;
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
  Descent descent{{}, Vector(partition.size() + 1), {}};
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

}  // namespace

Choice choose_k(const Points& points, const Points& components, Index first_k, Executor& executor) {
  const Index most = std::min(points.size() / 2 + 1, well_past(kMostFound));
  Partition peak(points);
  for (Index reach = std::max(first_k, kLeastReach);;) {
    executor.stage("splitting");
    grow(peak, std::min(well_past(reach), most), executor);
    Descent descent = merge_all(peak, executor);
    Knee* knee = finest_real_knee(descent.knees, executor);
    if (!knee) {
      const Index segments = count_significant_segments(descent.errors);
      const bool is_skewed = segments > 1 && points.size() > 2 * components.n_columns + 5 &&
                             skew_score(components, executor) >= kSureSkew;
      Partition whole(points);
      whole.history = std::move(descent.history);
      return {is_skewed ? segments : 1, std::move(whole)};
    }
    const Index k = knee->partition.size();
    if (k <= reach || well_past(reach) >= most) {
      knee->partition.history = std::move(descent.history);
      return {k, std::move(knee->partition)};
    }
    reach = k + k / 8;
  }
}

}  // namespace inkspread::kmeans
