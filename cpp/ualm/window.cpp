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

CellBox choose_window(const Source& source, const Grid& grid, Index max_volume) {
  using Corner = CellBox::Corner;
  Corner grid_first{};
  Corner grid_last{};
  for (Index axis = 0; axis < length(grid); ++axis) {
    grid_first[axis] = static_cast<double>(grid[axis].first());
    grid_last[axis] = static_cast<double>(grid[axis].last());
  }
  const CellBox whole(source.dims(), grid_first, grid_last, max_volume);
  if (whole.volume() > 0) return whole;

  const auto positions = sample_positions(source, grid);
  const Index count = length(positions[0]);
  if (count == 0) return {};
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
    const CellBox box(source.dims(), first, last, max_volume);
    if (box.volume() > 0) return box;
  }
  return {};
}

void locate_in_window(const CellBox& window, const Grid& grid, const Block& block,
                      std::int32_t* indices) {
  vectorized([&]() INKSPREAD_INLINE {
    // Locals, because a select between captured values does not vectorise.
    const Index size = block.size();
    const auto outside = static_cast<double>(window.volume());
    alignas(64) double index[Block::kRows] = {};
    for (int axis = 0; axis < length(grid) && window.volume() > 0; ++axis) {
      const Axis scale = grid[axis];
      const double* values = block.column(axis);
      const auto first = static_cast<double>(window.first(axis));
      const auto side = static_cast<double>(window.side(axis));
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

}  // namespace inkspread::ualm
