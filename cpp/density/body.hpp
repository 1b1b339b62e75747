// The mass, centre and spread of some points.
#pragma once

#include <cmath>
#include <vector>

#include "density/cloud.hpp"

namespace inkspread::density {

struct Body {
  Index count = 0;
  double weight = 0;
  double scatter = 0;  // the weighted squares about the centre
  std::vector<double> center;

  void add(const Cloud& cloud, Index point) {
    add(1, cloud.weights[point], cloud.points.n_columns(),
        [&](Index column) { return cloud.points.column(column)[point]; });
  }

  void add(const Body& other) {
    if (other.count == 0) return;
    add(other.count, other.weight, length(other.center),
        [&](Index column) { return other.center[column]; });
    scatter += other.scatter;
  }

  double radius() const { return std::sqrt(scatter / weight); }

  double squared_distance(const Body& other) const {
    double sum = 0;
    for (Index column = 0; column < length(center); ++column) {
      sum += (center[column] - other.center[column]) * (center[column] - other.center[column]);
    }
    return sum;
  }

 private:
  template <class CenterOf>
  void add(Index more, double more_weight, Index n_columns, CenterOf center_of) {
    center.resize(n_columns);
    const double share = more_weight / (weight + more_weight);
    for (Index column = 0; column < n_columns; ++column) {
      const double shift = center_of(column) - center[column];
      scatter += shift * share * weight * shift;
      center[column] += share * shift;
    }
    count += more;
    weight += more_weight;
  }
};

}  // namespace inkspread::density
