#include "kmeans/repeats.hpp"

#include <numeric>
#include <random>

namespace inkspread::kmeans {
namespace {

// More distinct points are evidence enough without their repeats.
constexpr Index kMostToDither = 2048;
constexpr double kMostCopies = 4096;
constexpr Index kProbes = 32;
// Fewer values in a column may be categories.
constexpr Index kFewestSteps = 5;
// So few rows fill no lattice, and cannot spare the evidence of their ties.
constexpr double kShortTable = 32;
constexpr Index kMostValues = 64;
constexpr double kValuesPerRepeat = 5;

// The least gap in each column, or the finest of those for a column with few values. Infinite if
// all have few.
Vector lattice_steps(const Points& points, Index fewest_steps) {
  Vector steps(points.n_columns, kInfinity);
  for (Index column = 0; column < points.n_columns; ++column) {
    Vector values(points.size());
    for (Index i = 0; i < points.size(); ++i) values[i] = points[i][column];
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    for (Index i = 1; length(values) >= fewest_steps && i < length(values); ++i) {
      steps[column] = std::min(steps[column], values[i] - values[i - 1]);
    }
  }
  const double finest = *std::min_element(steps.begin(), steps.end());
  std::replace(steps.begin(), steps.end(), kInfinity, finest);
  return steps;
}

// Whether nearly all points have another within `reach` steps.
bool fill_lattice(const Points& points, const Vector& steps, double reach) {
  const auto are_adjacent = [&](Index a, Index b) {
    for (Index column = 0; column < points.n_columns; ++column) {
      if (std::abs(points[a][column] - points[b][column]) > reach * steps[column]) return false;
    }
    return a != b;
  };
  const Index n_probes = std::min(points.size(), kProbes);
  Index n_adjacent = 0;
  for (Index probe = 0; probe < n_probes; ++probe) {
    Index other = 0;
    while (other < points.size() && !are_adjacent(probe, other)) ++other;
    n_adjacent += other < points.size();
  }
  return 4 * n_adjacent >= 3 * n_probes;
}

}  // namespace

std::optional<Points> dither(const Points& points, double row_weight) {
  if (points.size() > kMostToDither) return {};
  const Vector& weights = points.weights;
  const double unit = std::max(*std::min_element(weights.begin(), weights.end()),
                               std::accumulate(weights.begin(), weights.end(), 0.0) / kMostCopies);
  const auto copies_of = [&](Index i) { return std::max(1.0, std::round(weights[i] / unit)); };
  double n_copies = 0;
  for (Index i = 0; i < points.size(); ++i) n_copies += copies_of(i);
  const double repeats = n_copies / static_cast<double>(points.size());
  const bool has_ties = repeats > 1 && repeats < 4 && !are_repeated_values(points, row_weight);
  const bool is_short = has_ties && n_copies <= kShortTable;
  Vector steps = lattice_steps(points, kFewestSteps);
  if (is_short && steps[0] == kInfinity) {
    steps = lattice_steps(points, 2);
    steps.assign(steps.size(), *std::min_element(steps.begin(), steps.end()));
  }
  // Few repeats leave some cells empty.
  if (steps[0] == kInfinity || !(is_short || fill_lattice(points, steps, has_ties ? 4.5 : 1.5)))
    return {};
  Points result(points.n_columns);
  std::mt19937_64 random(points.size());
  const auto add_copy = [&](Index i) {
    double* copy = result.add(weights[i] / copies_of(i));
    for (Index column = 0; column < points.n_columns; ++column) {
      copy[column] = points[i][column] +
                     steps[column] * (std::ldexp(static_cast<double>(random()), -64) - 0.5);
    }
  };
  for (Index i = 0; i < points.size(); ++i) add_copy(i);
  for (Index i = 0; i < points.size(); ++i) {
    for (auto copy = static_cast<Index>(copies_of(i)); copy > 1; --copy) add_copy(i);
  }
  return result;
}

bool are_repeated_values(const Points& points, double row_weight) {
  const double fewest = std::max(2.0, static_cast<double>(points.size()) / kValuesPerRepeat);
  const auto is_rare = [&](double weight) { return weight < fewest * row_weight; };
  return points.size() <= kMostValues &&
         10 * std::count_if(points.weights.begin(), points.weights.end(), is_rare) < points.size();
}

}  // namespace inkspread::kmeans
