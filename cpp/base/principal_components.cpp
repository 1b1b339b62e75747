#include "base/principal_components.hpp"

#include <numeric>

#include "base/quantile.hpp"

namespace inkspread::padded {
namespace {

constexpr Index kLeadingAxes = 12;
constexpr int kPowerIterations = 4;
constexpr double kNegligibleVariance = 1e-20;

Vector column_medians(const Points& points) {
  constexpr Index kEnough = 255;
  Vector medians(points.width);
  Vector values(std::min(points.size(), kEnough));
  for (Index column = 0; column < points.n_columns; ++column) {
    for (Index point = 0; point < length(values); ++point) values[point] = points[point][column];
    medians[column] = median(values);
  }
  return medians;
}

// Orthonormal axes, widest first, found one by one and each taken out of `rest`.
std::vector<Vector> take_axes(Points& rest, bool& is_exhausted, Executor& executor) {
  const Vector zero(rest.width);
  // Few points span few directions, however many columns they have; those are all worth finding.
  const Index most =
      3 * rest.size() < rest.n_columns ? rest.size() : std::min(kLeadingAxes, rest.n_columns);
  std::vector<Index> all(rest.size());
  std::iota(all.begin(), all.end(), Index{0});
  Vector squares(rest.size());
  std::vector<Vector> axes;
  while (true) {
    executor.checkpoint();
    for (const Index point : all)
      squares[point] = squared_distance(rest[point], zero.data(), rest.width);
    const Index longest = std::max_element(squares.begin(), squares.end()) - squares.begin();
    is_exhausted = squares[longest] < kNegligibleVariance;
    if (is_exhausted || length(axes) == most) return axes;
    const int n_iterations = length(axes) < kLeadingAxes ? kPowerIterations : 0;
    const double* axis =
        axes.emplace_back(power_iteration(rest, all, zero.data(),
                                          direction(zero.data(), rest[longest], rest.width),
                                          n_iterations))
            .data();
    vectorized([&]() INKSPREAD_INLINE {
      for (Index point = 0; point < rest.size(); ++point) {
        const double position = position_along(axis, zero.data(), rest[point], rest.width);
        add_offset(rest[point], -position, zero.data(), axis, rest.width);
      }
    });
  }
}

}  // namespace

Vector power_iteration(const Points& points, const std::vector<Index>& list, const double* origin,
                       Vector axis, int n_iterations) {
  const Index width = points.width;
  for (int iteration = 0; iteration < n_iterations; ++iteration) {
    Vector next(width);
    vectorized([&]() INKSPREAD_INLINE {
      add_offsets(next.data(), points, list, origin, [&](Index point) INKSPREAD_INLINE {
        return points.weights[point] * position_along(axis.data(), origin, points[point], width);
      });
    });
    normalize(next.data(), width);
    axis = std::move(next);
  }
  return axis;
}

Components principal_components(const Points& points, Executor& executor) {
  // The axes are those of the directions from the median, so that a remote row hides nothing.
  const Vector origin = column_medians(points);
  const Vector zero(points.width);
  Points rest = points;
  for (Index point = 0; point < points.size(); ++point) {
    add_offset(rest[point], -1, zero.data(), origin.data(), points.width);
    normalize(rest[point], points.width);
  }
  bool is_lossless = false;
  const std::vector<Vector> axes = take_axes(rest, is_lossless, executor);

  Points scores(std::max<Index>(1, length(axes)));
  Points leading(std::min(scores.n_columns, kLeadingAxes));
  for (Index point = 0; point < points.size(); ++point) {
    executor.checkpoint();
    double* score = scores.add(points.weights[point]);
    for (const Vector& axis : axes) {
      *score++ = position_along(axis.data(), origin.data(), points[point], points.width);
    }
    std::copy_n(scores[point], leading.n_columns, leading.add(points.weights[point]));
  }
  if (!is_lossless || scores.n_columns == points.n_columns) return {std::move(leading), {}};
  return {std::move(leading), std::move(scores)};
}

}  // namespace inkspread::padded
