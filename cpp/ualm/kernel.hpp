// The ink drop (Eq. 1), and other neighbourhoods of a cell.
//
// A kernel is never listed cell by cell, which would take (2R + 1)^d entries. It is read one axis
// at a time: a slice is what remains once the offsets on the earlier axes are fixed, and all
// offsets at one distance share a slice.
#pragma once

#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <vector>

#include "ualm/grid.hpp"

namespace inkspread::ualm {

// The grid needs too much memory or time. The Python layer adds which parameter to change.
class GridTooLarge : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

class Kernel {
 public:
  struct Slice {
    Coord reach;  // the largest offset on this axis
    Index first;  // where its entries start, one for each offset from 0 to `reach`
    double peak;  // the most ink anywhere in it
  };

  // floor(R + 1 - distance), with R the largest radius and each axis stretched to it. It leaves out
  // the cells that have a point more than `span` away from some point of the middle one.
  static Kernel drop(const std::vector<Coord>& radii,
                     double span = std::numeric_limits<double>::infinity());
  // Ink 1 on every cell that is one step away on at most `most_axes` axes.
  static Kernel adjacent(int dims, int most_axes);

  int dims() const { return dims_; }
  const std::vector<Slice>& slices() const { return slices_; }
  // Slice 0 is the whole kernel, and those from here on lie along the last axis.
  Index first_row() const { return first_row_; }

  // By absolute offset: the next slice's number or, along the last axis, the ink.
  const std::int32_t* entries(const Slice& slice) const { return &entries_[slice.first]; }

  // By axis, the distance that one cell counts for.
  const std::vector<double>& stretch() const { return stretch_; }
  double peak() const { return slices_[0].peak; }
  // The largest offset on any axis.
  Coord longest_reach() const;
  double n_cells() const { return n_cells_; }
  // The sum of ink^power over the inked cells.
  double moment(int power) const;

 private:
  int dims_ = 0;
  Index first_row_ = 0;
  double n_cells_ = 0;
  std::vector<double> stretch_;
  std::vector<Slice> slices_;
  std::vector<std::int32_t> entries_;
};

}  // namespace inkspread::ualm
