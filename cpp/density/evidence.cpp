#include "density/evidence.hpp"

#include <cmath>

namespace inkspread::density {
namespace {

// That fewer edges cross the border than would cross an even cloud of this size and dimension. In
// many dimensions valleys fade and this is what remains. In few, a thin shape has few edges
// anywhere, and only a border with next to none counts.
double graph_evidence(const Border& border, double crossing, double size, double dimension) {
  const double even_cloud = 0.33 * std::pow(size, -1 / dimension);
  const double weakness = std::log(even_cloud / (crossing + 0.1 / size));
  const double weight = 2.5 * std::clamp(dimension - 1.0, 0.0, 3.0) * std::min(1.0, size / 17);
  const double gap = std::clamp(-std::log(border.affinity + 1e-30) - 7, 0.0, 10.0);
  return weight * weakness + gap * std::min(1.0, (size - 1) / 3);
}

// That a group's highest points stand above the saddle, as in ToMATo (Chazal et al.). This finds
// spots on a background.
double peak_evidence(const Group& group, const Border& border, double dimension) {
  // The saddle's density is known as well as a count of this many points would tell it.
  const double n_low = 2.5 + 0.85 * std::sqrt(border.edges.size());
  double best = 0;
  double rise = 0;
  for (Index rank = 1; rank <= length(group.top) && group.top[rank - 1] > border.saddle; ++rank) {
    rise += group.top[rank - 1] - border.saddle;
    if (rank > 4 && rank % 4 != 0 && rank < length(group.top)) continue;
    // The highest few of many points are this high by chance.
    const double luck = 0.31 * std::sqrt(std::log(1.0 * length(group.members) / rank));
    const double ratio = std::exp(std::min(dimension * rise / rank - luck, 100.0));
    best = std::max(best, poisson_ratio(n_low, n_low, rank, rank / ratio));
  }
  return 1.2 * best;
}

}  // namespace

// After Benjamini and Hochberg, the bar rises with the number of tries, which follows the points,
// and falls with the number that pass.
double least_evidence(const Cloud& cloud, Index n_upheld) {
  return 1.57 * std::log(cloud.points.size()) - 0.81 * std::log(n_upheld) - 4.01;
}

double conductance(const Group& one, const Group& other, const Border& border) {
  return (border.affinity + 1e-30) * (1 / one.volume + 1 / other.volume) / 2;
}

double border_evidence(const Cloud& cloud, const Group& one, const Group& other,
                       const Border& border, BorderDip& dip) {
  constexpr double kEnough = 30;
  const double dimension = std::min(one.dimension, other.dimension);
  const auto size = static_cast<double>(std::min(one.members.size(), other.members.size()));
  const double dispersion = cloud.density.dispersion;
  const double crossing = conductance(one, other, border);
  // Where the rate of sampling changes, the graph thins out although the density does not.
  const double seam = std::exp(border.mismatch / (border.affinity + 0.3));
  const double by_graph =
      graph_evidence(border, crossing, size, dimension) / std::max(dispersion, 1.0) / seam;
  double by_density =
      std::min(peak_evidence(one, border, dimension), peak_evidence(other, border, dimension)) /
      dispersion / std::min(seam, 3.0);
  // Most borders are as well connected as a cut through a round cloud, and need no dip test.
  const double strength = crossing * std::pow(size, 1 / std::max(dimension, 2.0));
  if (strength < 1.1 && by_density + by_graph < kEnough) {
    by_density = std::max(by_density, dip.evidence(one, other, border, strength < 0.55));
  }
  // The weakest of a large group's many possible borders looks weak by chance, more so if it is
  // thin.
  const double choice = 0.95 * std::sqrt(size) / (dimension * dimension + 1.64) +
                        2.6 * std::max(0.0, 1.9 - dimension) * std::min(1.0, size / 26.0);
  return std::max(0.0, by_density + by_graph - choice);
}

}  // namespace inkspread::density
