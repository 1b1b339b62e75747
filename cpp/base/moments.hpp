// The first two moments of weighted rows.
#pragma once

#include <vector>

#include "base/rows.hpp"

namespace inkspread {

// Kish's effective sample size: the number of equal weights that give a mean as precise.
class EffectiveCount {
 public:
  void add(double weight) {
    sum_ += weight;
    squares_ += weight * weight;
  }
  void add(const EffectiveCount& other) {
    sum_ += other.sum_;
    squares_ += other.squares_;
  }
  double weight() const { return sum_; }
  double value() const { return squares_ > 0 ? sum_ * sum_ / squares_ : 0; }

 private:
  double sum_ = 0;
  double squares_ = 0;
};

struct Covariance {
  Index n_columns() const { return length(mean); }
  double at(Index a, Index b) const { return matrix[a * n_columns() + b]; }
  double trace() const;
  // The sum of the squared entries, which is that of the squared eigenvalues.
  double squared_norm() const;

  std::vector<double> mean;
  std::vector<double> matrix;
  double count = 0;  // Effective.
};

// Takes time in rows x columns squared. The weights must have a positive sum.
Covariance covariance_of(const Rows& rows, const double* weights);

// The rows, one after another, centred and made uncorrelated with variance 1. A column that the
// earlier ones determine becomes 0.
std::vector<double> whiten(const Rows& rows, const Covariance& covariance);

}  // namespace inkspread
