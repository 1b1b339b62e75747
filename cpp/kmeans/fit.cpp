#include "kmeans/fit.hpp"

#include "kmeans/choose_k.hpp"
#include "kmeans/first_k.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/outliers.hpp"
#include "kmeans/search.hpp"
#include "kmeans/summary.hpp"

namespace inkspread::kmeans {
namespace {

constexpr Index kPointsToFindK = 8192;
constexpr Index kAmplePoints = 1 << 16;
constexpr Index kPointsPerCluster = 64;
// The sizes of the sample that is searched for groups too small for the summary.
constexpr Index kValuesIfNoGroups = 1 << 22;
constexpr Index kValuesIfGroups = 1 << 18;
constexpr int kMostSummaries = 4;
constexpr double kHeavyTailShare = 0.02;
// Finding k also needs enough points of each light, far cluster. A Gaussian line reaches 0.002.
constexpr double kHeavyTailShareIfAutomatic = 0.003;
// Little beside the cost of finding k.
constexpr double kExtraWorkIfAutomatic = 2e8;
constexpr Index kFewestPointsToJudge = 32;
// Under one row in e to this power lies beyond the bound on a Gaussian's squared radius.
constexpr double kTailExponent = 14;

struct Proposal {
  Centers centers;
  double reach = 0;  // The greatest distance from a point of the summary to its centre.
  std::vector<Step> history;
  Index preferred_k = 0;
  bool has_groups = false;
  bool is_doubtful = false;  // More points might show another k.
};

bool is_automatic(const Settings& settings) {
  return settings.min_clusters < settings.max_clusters;
}

Index summary_size(const Survey& survey, const Settings& settings, Index n_clusters) {
  const Index n_rows = length(survey.distinct);
  const Index needed = kPointsPerCluster * n_clusters;
  if (2 * needed >= n_rows) return n_rows;
  // Beside many rows, a larger summary costs little. Finding k takes many more passes over it.
  const auto root = static_cast<Index>(std::sqrt(n_rows));
  return std::max(needed, is_automatic(settings)
                              ? std::clamp(16 * root, kPointsToFindK, 2 * kPointsToFindK)
                              : std::min(48 * (root + 1), kAmplePoints));
}

// Few rows soon stop changing cluster. Many rows never quite do, and would make each tenfold rise
// in rows cost more iterations as well as longer ones.
double tolerance_for(const Survey& survey) {
  return std::clamp(2e-12 * static_cast<double>(survey.distinct.size()), 2e-7, 2e-6);
}

// A cluster with few points may be two, and a point far outside a Gaussian of the cluster's width
// (by Laurent and Massart's bound) may stand for another.
bool is_doubtful(const Cluster& cluster, Index n_columns) {
  const auto d = static_cast<double>(n_columns);
  const double bound = d + 2 * std::sqrt(d * kTailExponent) + 2 * kTailExponent;
  return length(cluster.members) < kFewestPointsToJudge ||
         cluster.squared_radius * d > bound * cluster.error / cluster.weight;
}

void describe(Proposal& proposal, const Partition& found, const Settings& settings) {
  Centers& centers = proposal.centers;
  for (const Cluster& cluster : found.clusters) {
    centers.values.insert(centers.values.end(), cluster.mean.begin(),
                          cluster.mean.begin() + centers.n_columns);
    centers.fences.push_back(settings.outliers ? fence(found, cluster) : kInfinity);
    proposal.reach = std::max(proposal.reach, std::sqrt(cluster.squared_radius));
    proposal.is_doubtful |= proposal.has_groups && is_doubtful(cluster, centers.n_columns);
  }
}

Proposal search(Points points, Index first_k, const Survey& survey, const Settings& settings,
                Executor& executor) {
  const auto choose = [&] {
    if (!is_automatic(settings)) return Choice{settings.min_clusters};
    return choose_k(points, first_k, survey.table.weight_scale, executor);
  };
  Choice choice = choose();
  if (settings.outliers) {
    const Index n_before = points.size();
    points = without_specks(std::move(points), std::max(choice.n_clusters, settings.min_clusters),
                            executor);
    if (points.size() < n_before) choice = choose();
  }
  const Index k = std::clamp(choice.n_clusters, settings.min_clusters, settings.max_clusters);
  Proposal proposal{{points.n_columns, {}, {}},
                    0,
                    std::move(choice.history),
                    choice.n_clusters,
                    !choice.groups.empty()};
  Partition found(points);
  if (length(choice.groups) == k) {
    // Settling could lower the error by cutting a wide group and joining two narrow ones.
    found.clusters.clear();
    for (std::vector<Index>& group : choice.groups) found.add(std::move(group));
  } else {
    const double budget = affordable_work(length(survey.distinct), points.n_columns, k);
    settle_at(found, std::min(k, points.size()),
              is_automatic(settings) ? budget + kExtraWorkIfAutomatic : budget, settings.seed,
              executor);
    proposal.history.insert(proposal.history.end(), found.history.begin(), found.history.end());
  }
  describe(proposal, found, settings);
  return proposal;
}

// Thousands of groups leave a row or two each in the summary, and look like one cloud there, or
// like a few. Estimates their number on a larger sample; 0 unless it is far above the number found.
Index count_hidden_groups(const Survey& survey, const Proposal& proposal, Executor& executor) {
  const Index n_values = proposal.has_groups ? kValuesIfGroups : kValuesIfNoGroups;
  const Index size = n_values / Points(survey.table.rows.n_columns).width;
  if (std::min(size, length(survey.distinct)) <= kPointsToFindK) return 0;
  const Index count = count_small_groups(summarize(survey, size, {}, executor), executor);
  return count > 2 * proposal.preferred_k ? count : 0;
}

// A plain sample that owes much of its error to one point has heavy tails, and misjudges them.
Points first_summary(const Survey& survey, const Settings& settings, Index size,
                     Buffer<double>& importance, Executor& executor) {
  Points points = summarize(survey, size, importance, executor);
  if (size >= length(survey.distinct)) return points;
  const Cluster whole = Partition(points).clusters[0];
  const double usual_weight = whole.weight / static_cast<double>(points.size());
  const double share = is_automatic(settings) ? kHeavyTailShareIfAutomatic : kHeavyTailShare;
  if (usual_weight * whole.squared_radius <= share * whole.error) return points;
  add_sensitivities(importance, survey.table, {points.n_columns, whole.mean, {kInfinity}},
                    executor);
  return summarize(survey, size, importance, executor);
}

}  // namespace

Fit fit(const Rows& rows, const double* weights, const Settings& settings, Executor& executor) {
  const Survey survey = survey_rows(rows, weights, settings.seed, executor);
  const Table& table = survey.table;
  Index size = summary_size(survey, settings, settings.min_clusters);
  Buffer<double> importance;
  Points summary = first_summary(survey, settings, size, importance, executor);
  Index n_hidden = 0;
  Index first_k = settings.min_clusters;
  // Returns whether the summary had to grow.
  const auto prepare_for = [&](Index k) {
    first_k = std::max(first_k, k);
    if (summary_size(survey, settings, k) <= size) return false;
    size = summary_size(survey, settings, k);
    summary = summarize(survey, size, importance, executor);
    return true;
  };
  if (is_automatic(settings)) prepare_for(predict_k(summary, executor));
  for (int attempt = 1;; ++attempt) {
    Proposal proposal = search(summary, first_k, survey, settings, executor);
    if (attempt == 1 && is_automatic(settings)) {
      n_hidden = count_hidden_groups(survey, proposal, executor);
      if (n_hidden <= kMostFound && prepare_for(n_hidden)) continue;
    }
    const Index k = proposal.centers.size();
    const bool is_final = attempt == kMostSummaries || size >= length(survey.distinct);
    if (!is_final && attempt == 1 && proposal.is_doubtful) {
      add_sensitivities(importance, table, proposal.centers, executor);
    } else if (is_final || summary_size(survey, settings, k) <= 2 * size) {
      Lloyd lloyd(table, proposal.centers, proposal.reach, executor);
      // Rows unlike any in the summary matter if they outweigh what one more split could gain.
      const double split_gain = lloyd.first_error() / static_cast<double>(2 * k * rows.n_columns);
      if (is_final || lloyd.error_out_of_reach() <= split_gain) {
        return {label_rows(table, lloyd.converge(tolerance_for(survey)), executor),
                std::move(proposal.history), proposal.preferred_k,
                n_hidden > std::max(kMostFound, k) ? n_hidden : 0};
      }
      add_sensitivities(importance, table, proposal.centers, executor);
    }
    first_k = std::max(first_k, k);
    size = std::max(size + size / 2, summary_size(survey, settings, k));
    summary = summarize(survey, size, importance, executor);
  }
}

}  // namespace inkspread::kmeans
