// The weights in this file were fitted to generated shapes and two thirds of the open suite.
// docs/semiden.md explains each term. Densities enter as natural logarithms.
#include "semiden/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace inkspread::semiden {
namespace {

// What the rows say about the border between two regions.
struct Border {
  // How much sparser the border is than the sparser region.
  double valley;
  // How much the regions differ in density.
  double contrast;
  // How far their centres are apart beyond what halves of one shape give.
  double bimodality;
  // How much narrower the border is than the narrower region.
  double neck;
  double thinness;
  // The mean weight of its edges.
  double mutuality;
};

Border measure(const Region& first, const Region& second, const Link& link) {
  constexpr double kWidthOfChance = 20;
  const double density =
      std::min(first.spread.weight() / first.rows, second.spread.weight() / second.rows);
  const double bimodality = first.spread.bimodality(second.spread);
  const double width = std::min(first.width, second.width);
  return {std::log(density * link.weight / link.density),
          std::min(3.0, std::abs(first.sparseness / first.rows - second.sparseness / second.rows)),
          bimodality > 4 ? std::min(bimodality - 4, 3.0) : 0,
          std::log((width + kWidthOfChance) / (link.weight + kWidthOfChance)),
          std::min(1.2, (first.thinness + second.thinness) / (first.rows + second.rows)),
          link.weight / link.n_edges};
}

}  // namespace

Judge::Judge(double n_rows, double min_rows, bool has_votes)
    : root_rows_(std::sqrt(n_rows)),
      min_rows_(min_rows),
      threshold_(-0.24 + 0.15 * std::clamp(std::log(n_rows / 1000), -2.3, 2.0) -
                 (has_votes ? 0.25 : 0)) {}

std::optional<float> Judge::urgency(const Region& first, const Region& second,
                                    const Link& link) const {
  const double class_vote = first.majority.vote(second.majority);
  const double vote = link.vote + class_vote;
  const double smaller = std::min(first.rows, second.rows);
  const double larger = std::max(first.rows, second.rows);
  const bool is_small = smaller < 0.3 * root_rows_;
  const bool is_wanted = vote > kDecisiveVote;
  if (!is_wanted && (link.weight == 0 || (vote < -kDecisiveVote && !is_small))) return {};

  const double size = std::log(smaller * larger / (smaller + larger) / root_rows_);
  double urgency = is_wanted ? -2.8 + 1.2 * size : -std::numeric_limits<float>::max();
  if (link.weight > 0) {
    const Border border = measure(first, second, link);
    const double evidence = border.valley +
                            0.9 * border.contrast * std::clamp(2 * border.valley, 0.0, 1.0) +
                            0.45 * border.bimodality + 0.45 * border.neck;
    const double doubt = threshold_ + 1.8 * border.thinness + 0.9 * border.mutuality +
                         0.27 * std::min(3.0, std::sqrt(root_rows_ / smaller)) +
                         0 * std::min(1.5, std::log(larger / smaller));
    const bool is_fragment = smaller < min_rows_ && link.weight >= 1;
    if (evidence > doubt && !is_wanted && !is_fragment) return {};
    urgency =
        std::max(urgency, std::log(link.weight) - 1.6 * size - 1.5 * border.valley -
                              0.55 * border.contrast - 0.8 * border.bimodality - 0 * border.neck);
  }
  return static_cast<float>(
      urgency + 1.6 * vote / std::sqrt(std::max(1.0, link.turnout + std::abs(class_vote))));
}

}  // namespace inkspread::semiden
