#pragma once

#include <array>
#include <cmath>

#include "base/types.hpp"

namespace inkspread::semiden {

// The weighted mean and scatter of some points. Two spreads add up without their points.
class Spread {
 public:
  static constexpr Index kMaxColumns = 4;
  using Point = std::array<double, kMaxColumns>;

  Spread() = default;
  Spread(const Point& point, double weight) : weight_(weight), mean_(point) {}

  double weight() const { return weight_; }

  void add(const Spread& other) {
    const double share = other.weight_ / (weight_ + other.weight_);
    const Point shift = shift_to(other);
    for (Index i = 0, entry = 0; i < kMaxColumns; ++i) {
      mean_[i] += share * shift[i];
      for (Index j = 0; j <= i; ++j, ++entry) {
        covariance_[entry] = (1 - share) * (covariance_[entry] + share * shift[i] * shift[j]) +
                             share * other.covariance_[entry];
      }
    }
    weight_ += other.weight_;
  }

  // How two spreads lie along the line that joins their means.
  struct Pose {
    // The distance between the means, in standard deviations. Halves of a Gaussian give 2.6 and
    // halves of a bar 3.5, so more than that points to two modes.
    double bimodality;
    // Their deviation along the line over that across it, or 0 if they have no width.
    double elongation;
  };

  Pose pose(const Spread& other) const {
    const Point shift = shift_to(other);
    double squared = 0;
    for (const double part : shift) squared += part * part;
    const double own = scaled_deviation(shift);
    const double theirs = other.scaled_deviation(shift);
    const double along = (own * own + theirs * theirs) / squared;
    const double across = total_variance() + other.total_variance() - along;
    return {2 * squared / (own + theirs), across > 1e-9 * along ? std::sqrt(along / across) : 0};
  }

 private:
  Point shift_to(const Spread& other) const {
    Point shift;
    for (Index i = 0; i < kMaxColumns; ++i) shift[i] = other.mean_[i] - mean_[i];
    return shift;
  }

  double total_variance() const {
    double sum = 0;
    for (Index i = 0; i < kMaxColumns; ++i) sum += covariance_[i * (i + 3) / 2];
    return sum;
  }

  // The standard deviation along `axis`, times the length of `axis`.
  double scaled_deviation(const Point& axis) const {
    double sum = 0;
    for (Index i = 0, entry = 0; i < kMaxColumns; ++i) {
      for (Index j = 0; j <= i; ++j, ++entry) {
        sum += (i == j ? 1 : 2) * axis[i] * axis[j] * covariance_[entry];
      }
    }
    return std::sqrt(std::abs(sum));
  }

  double weight_ = 0;
  Point mean_{};
  // The lower triangle, row by row.
  std::array<double, kMaxColumns*(kMaxColumns + 1) / 2> covariance_{};
};

}  // namespace inkspread::semiden
