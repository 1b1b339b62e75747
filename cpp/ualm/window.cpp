#include "ualm/window.hpp"

#include <algorithm>

namespace inkspread::ualm {
namespace {

// The positions of some evenly spaced rows, sorted axis by axis.
std::vector<std::vector<double>> sample_positions(const Source& source, const Grid& grid) {
  const Index count = std::min(Block::kRows, source.rows.n_rows / 16);
  std::vector<std::vector<double>> positions(grid.size());
  if (count == 0) return positions;
  Source sample = source;
  // Rows of weight 0 may hold angles that reading rejects, so they must stay blank here too.
  std::array<double, Block::kRows> weights{};
  const Index step = source.rows.n_rows / count;
  if (source.weights != nullptr) {
    for (Index i = 0; i < count; ++i) weights[i] = source.weights[i * step];
    sample.weights = weights.data();
  }
  sample.rows.row_stride *= step;
  Block block;
  block.read(sample, 0, count);
  for (int axis = 0; axis < length(grid); ++axis) {
    for (Index i = 0; i < count; ++i) {
      const double value = block.column(axis)[i];
      if (!std::isnan(value)) positions[axis].push_back(grid[axis].position(value));
    }
    std::sort(positions[axis].begin(), positions[axis].end());
  }
  return positions;
}

}  // namespace

Window::Window(const Source& source, const Grid& grid, Index max_volume) : grid_(grid) {
  Corner grid_first{};
  Corner grid_last{};
  for (Index axis = 0; axis < length(grid); ++axis) {
    grid_first[axis] = static_cast<double>(grid[axis].first());
    grid_last[axis] = static_cast<double>(grid[axis].last());
  }
  if (try_box(grid_first, grid_last, max_volume)) return;

  const auto positions = sample_positions(source, grid);
  const Index count = length(positions[0]);
  if (count == 0) return;
  // Leave out more and more of each tail until the box fits.
  for (const Index percent : {0, 1, 3, 8, 20}) {
    const Index skipped = count * percent / 100;
    Corner first{};
    Corner last{};
    for (Index axis = 0; axis < length(grid); ++axis) {
      const double low = positions[axis][skipped];
      const double high = positions[axis][count - 1 - skipped];
      const double margin = std::floor((high - low) / 8);
      first[axis] = std::max(low - margin, grid_first[axis]);
      last[axis] = std::min(high + margin, grid_last[axis]);
    }
    if (try_box(first, last, max_volume)) return;
  }
}

bool Window::try_box(const Corner& first, const Corner& last, Index max_volume) {
  double volume = 1;
  for (Index axis = 0; axis < length(grid_); ++axis) {
    if (!(-Axis::kFar < first[axis] && first[axis] <= last[axis] && last[axis] < Axis::kFar)) {
      return false;
    }
    volume *= last[axis] - first[axis] + 1;
  }
  if (volume > static_cast<double>(max_volume)) return false;
  volume_ = static_cast<Index>(volume);
  for (Index axis = 0; axis < length(grid_); ++axis) {
    first_[axis] = static_cast<Coord>(first[axis]);
    sides_[axis] = static_cast<std::uint32_t>(last[axis] - first[axis] + 1);
  }
  return true;
}

void Window::locate(const Block& block, std::int32_t* indices) const {
  vectorized([&]() INKSPREAD_INLINE {
    // Locals, because a select between captured values does not vectorise.
    const Index size = block.size();
    const auto outside = static_cast<double>(volume_);
    alignas(64) double index[Block::kRows] = {};
    for (int axis = 0; axis < length(grid_) && volume_ > 0; ++axis) {
      const Axis scale = grid_[axis];
      const double* values = block.column(axis);
      const auto first = static_cast<double>(first_[axis]);
      const double side = sides_[axis];
      for (Index i = 0; i < size; ++i) {
        const double offset = scale.position(values[i]) - first;
        index[i] = index[i] * side + (((offset >= 0) & (offset < side)) ? offset : outside);
      }
    }
    for (Index i = 0; i < size; ++i) {
      indices[i] = static_cast<std::int32_t>(index[i] < outside ? index[i] : outside);
    }
  });
}

void Window::cell_at(Index index, Coord* cell) const {
  auto rest = static_cast<std::uint32_t>(index);
  for (Index axis = length(grid_) - 1; axis > 0; --axis) {
    cell[axis] = first_[axis] + rest % sides_[axis];
    rest /= sides_[axis];
  }
  cell[0] = first_[0] + rest;
}

}  // namespace inkspread::ualm
