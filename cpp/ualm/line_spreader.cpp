#include "ualm/line_spreader.hpp"

#include <algorithm>

namespace inkspread::ualm {
namespace {

constexpr Index kLanes = KernelRows::kLanes;
// Empty cells are cheaper to scan than to sort around, up to about this many per occupied one.
constexpr Index kGapWorthSkipping = 32;
constexpr Index kCellsPerBatch = 256;
constexpr Index kWorkPerPoll = 1 << 20;

}  // namespace

KernelRows::KernelRows(const Kernel& kernel) : first_(&kernel.slices()[kernel.first_row()]) {
  for (Index number = kernel.first_row(); number < length(kernel.slices()); ++number) {
    const Kernel::Slice& slice = kernel.slices()[number];
    const Index padded = padded_length(slice.reach);
    starts_.push_back(length(values_));
    values_.resize(values_.size() + kLanes * padded);
    for (Index shift = 0; shift < kLanes; ++shift) {
      double* middle = &values_[starts_.back() + shift * padded + shift + slice.reach];
      for (Coord offset = -slice.reach; offset <= slice.reach; ++offset) {
        middle[offset] = kernel.entries(slice)[std::abs(offset)];
      }
    }
  }
}

LineSpreader::LineSpreader(const Field& weights, const KernelRows& rows, const Axis& axis,
                           double least_ink, Executor& executor)
    : coords_(weights.cells.coords(weights.cells.last_axis()).data()),
      weights_(weights.values.data()),
      rows_(rows),
      axis_(axis),
      least_ink_(least_ink),
      executor_(executor) {}

LineSpreader::Piece LineSpreader::piece_of(const Cursor& cells) const {
  const Coord reach = cells.slice->reach;
  return {coords_[cells.at] - reach, coords_[cells.end - 1] + reach, cells};
}

void LineSpreader::spread(const Cursors& lines) {
  n_found_ = 0;
  pieces_.clear();
  Coord first = kCoordLimit;
  Coord last = -kCoordLimit;
  Index worth_scanning = 0;
  for (const Cursor& line : lines) {
    const Piece& piece = pieces_.emplace_back(piece_of(line));
    first = std::min(first, piece.first);
    last = std::max(last, piece.last);
    worth_scanning += (line.end - line.at) * (kGapWorthSkipping + line.slice->reach);
  }
  if (last - first <= worth_scanning) {
    spread_stretch(pieces_.data(), pieces_.data() + pieces_.size(), first, last);
  } else {
    spread_scattered(lines);
  }
}

// Cuts the lines at their gaps, and spreads each group of overlapping pieces by itself.
void LineSpreader::spread_scattered(const Cursors& lines) {
  pieces_.clear();
  for (const Cursor& line : lines) {
    const Coord gap = 2 * line.slice->reach + kGapWorthSkipping;
    for (Cursor part = line; part.at < line.end; part.at = part.end) {
      part.end = part.at + 1;
      while (part.end < line.end && coords_[part.end] - coords_[part.end - 1] <= gap) ++part.end;
      pieces_.push_back(piece_of(part));
    }
  }
  std::sort(pieces_.begin(), pieces_.end(),
            [](const Piece& a, const Piece& b) { return a.first < b.first; });
  const Piece* const all_end = pieces_.data() + pieces_.size();
  for (const Piece* begin = pieces_.data(); begin != all_end;) {
    const Piece* end = begin;
    Coord last = begin->last;
    for (; end != all_end && end->first <= last; ++end) last = std::max(last, end->last);
    spread_stretch(begin, end, begin->first, last);
    begin = end;
  }
}

void LineSpreader::spread_stretch(const Piece* begin, const Piece* end, Coord first, Coord last) {
  const Index span = last - first + 1;
  if (length(sums_) < span + 2 * kLanes) sums_.resize(2 * (span + kLanes));
  if (length(ink_) < n_found_ + span) {
    ink_.resize(2 * (n_found_ + span));
    places_.resize(ink_.size());
  }
  double* const sums = sums_.data();

  vectorized([&]() INKSPREAD_INLINE {
    for (const Piece* piece = begin; piece != end; ++piece) {
      const Coord origin = first + piece->cells.slice->reach;
      const Index padded = KernelRows::padded_length(piece->cells.slice->reach);
      const double* rows = rows_.row(piece->cells.slice);
      for (Index cell = piece->cells.at; cell < piece->cells.end;) {
        const Index batch_end = std::min(piece->cells.end, cell + kCellsPerBatch);
        unpolled_work_ += (batch_end - cell) * padded;
        for (; cell < batch_end; ++cell) {
          const Index start = coords_[cell] - origin;
          const Index shift = start & (kLanes - 1);
          const double weight = weights_[cell];
          const double* row = rows + shift * padded;
          double* out = sums + start - shift;
          for (const double* row_end = row + padded; row != row_end; row += kLanes, out += kLanes) {
            double lanes[kLanes];
            for (Index i = 0; i < kLanes; ++i) lanes[i] = out[i] + weight * row[i];
            for (Index i = 0; i < kLanes; ++i) out[i] = lanes[i];
          }
        }
        if (unpolled_work_ > kWorkPerPoll) {
          unpolled_work_ = 0;
          executor_.checkpoint();
        }
      }
    }
  });

  Index n_found = n_found_;
  Coord* const places = places_.data();
  double* const ink = ink_.data();
  const double least_ink = least_ink_;
  const Coord stop = std::min(last, axis_.last());
  for (Coord place = std::max(first, axis_.first()); place <= stop; ++place) {
    const double sum = sums[place - first];
    places[n_found] = place;
    ink[n_found] = sum;
    n_found += sum >= least_ink;
  }
  n_found_ = n_found;
  std::fill_n(sums, span, 0.0);
}

}  // namespace inkspread::ualm
