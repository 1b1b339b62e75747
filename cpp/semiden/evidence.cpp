// The weights in this file were fitted to generated shapes and two thirds of the open suite.
// docs/semiden.md explains each term. Densities enter as natural logarithms.
#include "semiden/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace inkspread::semiden {
namespace {

constexpr double kMostContrast = 3;

// What the rows say about the border between two regions.
struct Border {
  // How much sparser the border is than the sparser region.
  double valley;
  // How much the regions differ in density.
  double contrast;
  // 1 if the sparser region is a hill of its own, and 0 if it only slopes up to the border.
  double prominence;
  // How far their centres are apart, beyond what halves of one shape give.
  double bimodality;
  // The logarithm of the narrower region's width, and how much narrower the border is.
  double width;
  double neck;
  // The logarithm of how much longer than a compact shape the smaller region is.
  double length;
  double thinness;
  // The logarithm of how much longer than wide the regions are, if they lie end to end.
  double strip;
  // The mean weight of its edges.
  double mutuality;
};

// Single precision is ample for a score.
double rough_log(double value) { return std::log(static_cast<float>(value)); }

Border measure(const Region& first, const Region& second, const Link& link) {
  constexpr double kWidthOfChance = 20;
  constexpr double kOneShape = 4.25;
  const double sparseness = std::log(link.weight / link.density);
  const double one = first.sparseness / first.rows;
  const double other = second.sparseness / second.rows;
  const double balance = std::min(first.rows / second.rows, second.rows / first.rows);
  const auto [bimodality, elongation] = first.spread.pose(second.spread);

  Border border{};
  border.mutuality = link.weight / link.n_edges;
  border.thinness = std::min(1.2, (first.thinness + second.thinness) / (first.rows + second.rows));
  border.valley = sparseness + std::log(std::min(first.spread.weight() / first.rows,
                                                 second.spread.weight() / second.rows));
  border.contrast = std::min(kMostContrast, std::abs(one - other));
  // On a line, chance alone leaves deep drops.
  const double drop = sparseness - std::max(one, other) - 3 * std::max(0.0, border.thinness - 0.75);
  // Mutual edges between unlike regions lie in background that the denser one has taken in.
  const double allowance = 0.22 - 0.33 * border.contrast * border.mutuality;
  border.prominence = std::clamp(2 * (drop + allowance), 0.0, 1.0);
  border.bimodality = bimodality > kOneShape ? std::min(bimodality - kOneShape, 3.0) : 0;
  border.bimodality *= std::min(1.0, 4 * balance);
  border.width = rough_log(std::min(first.width, second.width) + kWidthOfChance);
  border.neck = std::min(1.7, border.width - rough_log(link.weight + kWidthOfChance));
  border.length =
      std::max(0.0, rough_log(16 * std::min(first.rows, second.rows)) - 2 * border.width);
  // In a strip a few rows wide chance leaves gaps as on a line, though its thinness is a surface's.
  if (elongation > 2) {
    border.strip =
        std::min(2.0, rough_log(elongation / 2)) * std::clamp(5 * (1 - border.thinness), 0.0, 1.0);
  }
  return border;
}

// That the regions are two clusters.
double evidence(const Border& border) {
  return border.valley + 1.1 * border.contrast * border.prominence + 0.5 * border.bimodality +
         0.55 * border.neck + 0.85 * (std::min(border.width, 4.3) - 4);
}

// What chance alone may show: more for thin, long or small regions.
double doubt(const Border& border, double smaller, double larger, double root_rows) {
  return 0.5 * border.strip + 0.43 * border.length + 2.55 * std::max(0.44, border.thinness) +
         0.88 * border.mutuality + 2.5 * std::max(0.0, 1 / std::sqrt(smaller) - 0.14) +
         0.38 * std::min(3.0, std::sqrt(root_rows / smaller)) +
         0.28 * std::min(1.5, rough_log(larger / smaller));
}

}  // namespace

// More rows give chance more tries at a valley. Must-links can mend a needless split.
Judge::Judge(double n_rows, double min_rows, bool has_votes)
    : root_rows_(std::sqrt(n_rows)),
      min_rows_(min_rows),
      threshold_(-0.82 + 0.27 * std::clamp(std::log(n_rows / 1000), -1.5, 1.2) -
                 (has_votes ? 0.25 : 0)) {}

std::optional<float> Judge::urgency(const Region& first, const Region& second,
                                    const Link& link) const {
  const double class_vote = first.majority.vote(second.majority);
  const double vote = link.vote + class_vote;
  const double smaller = std::min(first.rows, second.rows);
  const double larger = std::max(first.rows, second.rows);
  const bool is_wanted = vote > kDecisiveVote;
  // One wrong pair is not to chip a piece off a cluster.
  const bool is_vetoed = vote < -kDecisiveVote && smaller >= 0.3 * root_rows_;
  if (is_vetoed || (link.weight == 0 && !is_wanted)) return {};

  const double size = rough_log(smaller * larger / (smaller + larger) / root_rows_);
  double urgency = is_wanted ? 1.2 * size - 2.8 : -std::numeric_limits<float>::max();
  if (link.weight > 0) {
    const Border border = measure(first, second, link);
    const bool is_fragment = smaller < min_rows_ && link.weight >= 1;
    const bool is_background =
        border.contrast == kMostContrast && border.prominence == 0 && border.bimodality == 0;
    const bool is_distinct =
        evidence(border) > threshold_ + doubt(border, smaller, larger, root_rows_);
    if (is_distinct && !is_wanted && !is_fragment && !is_background) return {};
    urgency = std::max(urgency, rough_log(link.weight) - 2.15 * size - 2.85 * border.valley -
                                    0.75 * border.contrast - 0.77 * border.bimodality);
  }
  const double turnout = std::max(1.0, link.turnout + std::abs(class_vote));
  return static_cast<float>(urgency + 1.6 * vote / std::sqrt(turnout));
}

}  // namespace inkspread::semiden
