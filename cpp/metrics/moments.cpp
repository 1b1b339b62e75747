#include "metrics/moments.hpp"

#include <stdexcept>
#include <string>

#include "base/scaling.hpp"
#include "metrics/pass.hpp"

namespace inkspread::metrics {
namespace {

constexpr int kLog2MostTerms = 40;
// Values beyond this are shrunk before they are summed.
constexpr double kSafeToSum = 0x1p960;
constexpr double kShrink = 0x1p-64;
constexpr Index kFewestRowsPerSlot = 8;

struct Range {
  double least = kInfinity;
  double greatest = -kInfinity;

  void include(const Range& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
  // Within a factor of two, a difference of doubles is exact.
  double exact_offset() const {
    if (least > 0 && greatest <= 2 * least) return least;
    return greatest < 0 && least >= 2 * greatest ? greatest : 0;
  }
};

// Leaves out noise, and NaN.
inline INKSPREAD_INLINE Range range_of(Block& block, Index axis) {
  const double* values = block.column(axis);
  const Label* slots = block.slots.data();
  // Folding halves is vector code, as a running minimum of doubles is not.
  std::array<double, Block::kMostLanes> low;
  std::array<double, Block::kMostLanes> high;
  for (Index i = 0; i < block.n_lanes; ++i) {
    const double value = values[i];
    const double counted = slots[i] != 0 ? value : std::numeric_limits<double>::quiet_NaN();
    low[i] = std::min(kInfinity, counted);
    high[i] = std::max(-kInfinity, counted);
  }
  for (Index half = block.n_lanes / 2; half > 0; half /= 2) {
    for (Index i = 0; i < half; ++i) {
      low[i] = std::min(+low[i], +low[half + i]);
      high[i] = std::max(+high[i], +high[half + i]);
    }
  }
  return {low[0], high[0]};
}

// Summing offsets from a member keeps precision far from zero, and makes the mean of equal values
// exact.
struct Sums {
  Index width() const { return length(ranges); }
  // The slot's number of rows, then its first row, then the sum of its rows' offsets from that.
  double* cell(Index slot) { return &cells[slot * (1 + 2 * width())]; }

  template <class Width>
  INKSPREAD_INLINE void add_rows(Block& block, Width n_columns) {
    for (Index row = 0; row < block.n_rows; ++row) {
      double* __restrict own = &cells[block.slots[row] * (1 + 2 * n_columns)];
      const double* __restrict values = block.column(0) + row;
      if (own[0] == 0) {
        for (Index i = 0; i < n_columns; ++i) own[1 + i] = values[i * block.pitch()];
      }
      own[0] += 1;
      for (Index i = 0; i < n_columns; ++i) {
        own[1 + n_columns + i] += values[i * block.pitch()] - own[1 + i];
      }
    }
  }

  void add(Sums& other, Index n_slots) {
    for (Index axis = 0; axis < width(); ++axis) ranges[axis].include(other.ranges[axis]);
    for (Index slot = 1; slot < n_slots; ++slot) {
      double* own = cell(slot);
      const double* theirs = other.cell(slot);
      if (theirs[0] == 0) continue;
      if (own[0] == 0) std::copy_n(theirs + 1, width(), own + 1);
      own[0] += theirs[0];
      for (Index i = 1; i <= width(); ++i) {
        own[width() + i] += theirs[width() + i] + theirs[0] * (theirs[i] - own[i]);
      }
    }
  }

  std::vector<Range> ranges;
  Buffer<double> cells;
  double factor = 1;  // Of the values in `cells`.
};

Sums sum_rows(const Pass& pass, double factor) {
  const Index width = pass.n_columns();
  const auto start = [&] {
    return Sums{std::vector<Range>(width), Buffer<double>(pass.n_slots() * (1 + 2 * width), 0),
                factor};
  };
  std::vector<Sums> parts = pass.run<Sums>(start, [&](Sums& sums, Block& block) INKSPREAD_INLINE {
    for (Index axis = 0; axis < width; ++axis) {
      sums.ranges[axis].include(range_of(block, axis));
    }
    for (Index i = 0; factor != 1 && i < length(block.values); ++i) block.values[i] *= factor;
    with_width(width, [&](auto n_columns) INKSPREAD_INLINE { sums.add_rows(block, n_columns); });
  });
  for (Index task = 1; task < length(parts); ++task) parts[0].add(parts[task], pass.n_slots());
  return std::move(parts[0]);
}

void require_finite(const Rows& rows, const Codes& labels, Sums& sums) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (std::all_of(sums.cells.begin() + 1 + 2 * sums.width(), sums.cells.end(), is_finite)) return;
  const auto is_sound = [&](Index row) {
    Label slot = 0;
    labels.read_slots(row, row + 1, &slot);
    return slot == 0 || rows.is_finite(row);
  };
  Index row = 0;
  while (row + 1 < rows.n_rows && is_sound(row)) ++row;
  throw std::invalid_argument("X holds NaN or infinity in row " + std::to_string(row) +
                              ", which is not noise; label such rows -1.");
}

Frame frame_around(const std::vector<Range>& ranges) {
  Frame frame;
  double reach = 0;
  for (const Range& range : ranges) {
    const double offset = frame.offsets.emplace_back(range.exact_offset());
    reach = std::max({reach, range.greatest - offset, offset - range.least});
  }
  frame.scale = scale_for_squares(reach, kLog2MostTerms);
  return frame;
}

// Slot after slot; 0 for noise and for slots that are not in use.
Buffer<double> centers_of_slots(Sums& sums, Index n_slots, const Frame& frame) {
  const Index width = sums.width();
  Buffer<double> centers(n_slots * width, 0);
  for (Index slot = 1; slot < n_slots; ++slot) {
    const double* cell = sums.cell(slot);
    for (Index axis = 0; cell[0] > 0 && axis < width; ++axis) {
      centers[slot * width + axis] = frame.place(cell[1 + axis] / sums.factor, axis) +
                                     cell[1 + width + axis] * frame.scale / sums.factor / cell[0];
    }
  }
  return centers;
}

// Of a slot's rows from their centre.
struct Deviation {
  double distances = 0;
  double squares = 0;

  void add(const Deviation& other) {
    distances += other.distances;
    squares += other.squares;
  }
};

std::vector<Deviation> sum_deviations(const Pass& pass, const Frame& frame,
                                      const Buffer<double>& centers) {
  using Part = std::vector<Deviation>;
  const Index width = pass.n_columns();
  const auto start = [&] { return Part(pass.n_slots()); };
  std::vector<Part> parts = pass.run<Part>(start, [&](Part& part, Block& block) INKSPREAD_INLINE {
    for (Index axis = 0; axis < width; ++axis) {
      double* __restrict values = block.column(axis);
      for (Index i = 0; i < block.n_lanes; ++i) values[i] = frame.place(values[i], axis);
    }
    std::array<double, Block::kMostLanes> squares;
    with_width(width, [&](auto n_columns) INKSPREAD_INLINE {
      for (Index row = 0; row < block.n_lanes; ++row) {
        const double* center = &centers[block.slots[row] * n_columns];
        double square = 0;
        for (Index axis = 0; axis < n_columns; ++axis) {
          const double gap = block.column(axis)[row] - center[axis];
          square += gap * gap;
        }
        squares[row] = square;
      }
    });
    std::array<double, Block::kMostLanes> distances;
    for (Index row = 0; row < block.n_lanes; ++row) distances[row] = std::sqrt(squares[row]);
    for (Index row = 0; row < block.n_rows; ++row)
      part[block.slots[row]].add({distances[row], squares[row]});
  });
  for (Index task = 1; task < length(parts); ++task) {
    for (Index slot = 0; slot < pass.n_slots(); ++slot) parts[0][slot].add(parts[task][slot]);
  }
  return std::move(parts[0]);
}

double squares_between(const Moments& moments) {
  double squares = 0;
  for (Index axis = 0; axis < moments.n_columns; ++axis) {
    const double* centers = moments.centers().column(axis);
    double sum = 0;
    for (Index cluster = 0; cluster < moments.n_clusters(); ++cluster) {
      sum += (centers[cluster] - centers[0]) * moments.size(cluster);
    }
    const double mean = centers[0] + sum / moments.n_rows();
    for (Index cluster = 0; cluster < moments.n_clusters(); ++cluster) {
      const double gap = centers[cluster] - mean;
      squares += gap * gap * moments.size(cluster);
    }
  }
  return squares;
}

Moments measure(const Rows& rows, const Codes& labels, Executor& executor) {
  Moments moments;
  const Index width = moments.n_columns = rows.n_columns;
  if (labels.n_slots() == 1) return moments;
  const Pass pass(rows, labels, executor);
  Sums sums = sum_rows(pass, 1);
  const auto is_huge = [](const Range& range) {
    return std::max(-range.least, range.greatest) > kSafeToSum;
  };
  if (std::any_of(sums.ranges.begin(), sums.ranges.end(), is_huge)) sums = sum_rows(pass, kShrink);
  require_finite(rows, labels, sums);

  moments.frame = frame_around(sums.ranges);
  const Buffer<double> centers = centers_of_slots(sums, pass.n_slots(), moments.frame);
  const std::vector<Deviation> deviations = sum_deviations(pass, moments.frame, centers);
  std::vector<Index> slots;
  for (Index slot = 1; slot < pass.n_slots(); ++slot) {
    if (sums.cell(slot)[0] == 0) continue;
    slots.push_back(slot);
    moments.starts.push_back(moments.n_rows() + static_cast<Index>(sums.cell(slot)[0]));
  }
  if (slots.empty()) return moments;
  moments.summaries.reserve((width + 1) * slots.size());
  for (Index axis = 0; axis < width; ++axis) {
    for (const Index slot : slots) moments.summaries.push_back(centers[slot * width + axis]);
  }
  for (const Index slot : slots) {
    moments.summaries.push_back(deviations[slot].distances / sums.cell(slot)[0]);
    moments.within_squares += deviations[slot].squares;
  }
  moments.between_squares = squares_between(moments);
  return moments;
}

}  // namespace

Moments find_moments(const Rows& rows, const Codes& labels, Executor& executor) {
  if (labels.size() != rows.n_rows) {
    throw std::invalid_argument("X has " + std::to_string(rows.n_rows) + " rows, but labels has " +
                                std::to_string(labels.size()) + ".");
  }
  executor.stage("summing");
  // Sums are kept by slot, and a few labels that are row numbers would leave nearly all unused.
  if (labels.n_slots() <= rows.n_rows / kFewestRowsPerSlot) return measure(rows, labels, executor);
  const Buffer<Label> dense = labels.without_gaps(executor);
  return measure(rows, Codes(dense.data(), false, length(dense), executor), executor);
}

}  // namespace inkspread::metrics
