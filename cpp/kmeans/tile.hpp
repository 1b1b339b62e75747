// The distance kernel: a few rows, transposed, against a list of centres.
#pragma once

#include <array>

#include <vector>

#include "kmeans/points.hpp"

namespace inkspread::kmeans {

constexpr Index kLanes = 32;
using Lanes = std::array<double, kLanes>;

// A centre that bids for rows with `factor` times its squared distance.
struct Candidate {
  const double* center;
  double factor;
};

// The two lowest bids for each row of a tile. Ties go to the earlier candidate.
struct Nearest {
  Index candidate(Index lane) const { return static_cast<Index>(position[lane]); }

  Lanes best;
  Lanes second;
  Lanes position;  // As doubles, so that one mask selects it along with the bid.
};

class Tile {
 public:
  // Values are multiplied by `scale` as they are read.
  Tile(const Rows& rows, double scale)
      : rows_(rows), scale_(scale), values_(rows.n_columns * kLanes) {}

  // Both read at most kLanes rows. Other lanes keep what they held.
  void load_range(Index begin, Index count);
  void load_rows(const Index* rows, Index count);

  const double* column(Index column) const { return &values_[column * kLanes]; }

  Nearest nearest(const std::vector<Candidate>& candidates) const;
  Lanes distances(const double* center) const;

 private:
  template <class RowOf>
  void load(Index count, RowOf row_of);

  Rows rows_;
  double scale_;
  Vector values_;
};

}  // namespace inkspread::kmeans
