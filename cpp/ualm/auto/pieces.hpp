// Weighted points in a table that is cut into ever smaller boxes, in place.
#pragma once

#include <array>
#include <vector>

#include "base/buffer.hpp"
#include "ualm/grid.hpp"

namespace inkspread::ualm {

class Pieces {
 public:
  // Consecutive pieces, their total weight and their tight bounds.
  struct Box {
    Index begin;
    Index end;
    double weight;
    std::array<double, kMaxDims> low;
    std::array<double, kMaxDims> high;
    int longest_axis;

    double side(int axis) const { return high[axis] - low[axis]; }
    bool is_point() const { return side(longest_axis) == 0; }
  };

  Pieces(int dims, Index size) : dims_(dims), values_(size * (dims + 2)) {}

  int dims() const { return dims_; }
  Index size() const { return length(values_) / (dims_ + 2); }
  double* position(Index piece) { return values_.data() + piece * (dims_ + 2); }
  const double* position(Index piece) const { return values_.data() + piece * (dims_ + 2); }
  double weight(Index piece) const { return position(piece)[dims_]; }
  // A number of the caller's that moves with the piece.
  Index tag(Index piece) const { return static_cast<Index>(position(piece)[dims_ + 1]); }
  void describe(Index piece, double weight, Index tag) {
    position(piece)[dims_] = weight;
    position(piece)[dims_ + 1] = static_cast<double>(tag);
  }

  Box enclose(Index begin, Index end) const;
  // Cuts the longest side in the middle, which tends to fall in gaps and sets far pieces apart.
  std::array<Box, 2> halve(const Box& box);
  Pieces copy_of(const Box& box) const;

  // Halves `top` until each box is a point or weighs at most `most`, and calls use(box) on those.
  template <class Use>
  void divide(const Box& top, double most, Use&& use) {
    std::vector<Box> pending{top};
    while (!pending.empty()) {
      if (pending.back().weight <= most || pending.back().is_point()) {
        use(pending.back());
        pending.pop_back();
      } else {
        const std::array<Box, 2> halves = halve(pending.back());
        pending.back() = halves[1];
        pending.push_back(halves[0]);
      }
    }
  }

 private:
  int dims_;
  Buffer<double> values_;
};

}  // namespace inkspread::ualm
