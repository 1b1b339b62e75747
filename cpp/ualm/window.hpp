// A box of cells that is counted in a plain array: the fast front end of step 1.
#pragma once

#include <array>
#include <cstdint>

#include "ualm/source.hpp"

namespace inkspread::ualm {

class Window {
 public:
  // A window of at most `max_volume` cells around most of the rows, or an empty one. The choice
  // affects speed alone.
  Window(const Source& source, const Grid& grid, Index max_volume);

  Index volume() const { return volume_; }

  // Each row's index in the window, which follows lexicographic order; volume() if it is outside.
  void locate(const Block& block, std::int32_t* indices) const;

  void cell_at(Index index, Coord* cell) const;

 private:
  using Corner = std::array<double, kMaxDims>;

  bool try_box(const Corner& first, const Corner& last, Index max_volume);

  const Grid& grid_;
  std::array<Coord, kMaxDims> first_{};
  std::array<std::uint32_t, kMaxDims> sides_{};
  Index volume_ = 0;
};

}  // namespace inkspread::ualm
