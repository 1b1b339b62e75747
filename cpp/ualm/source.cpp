#include "ualm/source.hpp"

#include <algorithm>
#include <limits>

#include "ualm/globe.hpp"

namespace inkspread::ualm {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

}  // namespace

void Block::read(const Source& source, Index begin, Index end) {
  const int n_columns = checked_dims(source.rows.n_columns);
  const Index size = size_ = end - begin;
  first_row_ = begin;
  source.rows.read_columns(begin, end, values_[0], kRows);

  vectorized([&]() INKSPREAD_INLINE {
    // 0 for a row that counts and NaN for one that does not, so that adding it blanks the row.
    alignas(64) double blank[kRows];
    const auto count_blanks = [&]() INKSPREAD_INLINE {
      Index total = 0;
      for (Index i = 0; i < size; ++i) total += blank[i] != 0;
      return total;
    };
    for (Index i = 0; i < size; ++i) blank[i] = values_[0][i] * 0;
    for (int axis = 1; axis < n_columns; ++axis) {
      for (Index i = 0; i < size; ++i) blank[i] += values_[axis][i] * 0;
    }
    n_non_finite_ = count_blanks();

    for (Index axis = 0; axis < length(source.lower); ++axis) {
      const double lower = source.lower[axis];
      const double upper = source.upper[axis];
      for (Index i = 0; i < size; ++i) {
        const double value = values_[axis][i];
        blank[i] += ((value < lower) | (value > upper)) ? kNaN : 0;
      }
    }
    if (source.weights != nullptr) {
      const double* weights = source.weights + begin;
      for (Index i = 0; i < size; ++i) blank[i] += weights[i] > 0 ? 0 : kNaN;
    }
    const bool filtered = !source.lower.empty() || source.weights != nullptr;
    if ((filtered ? count_blanks() : n_non_finite_) == 0) return;
    for (int axis = 0; axis < n_columns; ++axis) {
      for (Index i = 0; i < size; ++i) values_[axis][i] += blank[i];
    }
  });

  if (source.coordinates == Coordinates::kLatLon) {
    std::swap_ranges(values_[0], values_[0] + size, values_[1]);
  }
  if (source.coordinates != Coordinates::kPlain) {
    project_onto_sphere(values_[0], values_[1], values_[2], size);
  }
  for (int axis = 0; axis < source.dims(); ++axis) {
    std::fill(values_[axis] + size, values_[axis] + kRows, kNaN);
  }
}

std::vector<double> find_range(const Source& source, Executor& executor) {
  // Extremes are kept lane by lane, because compilers do not vectorise a running minimum.
  constexpr Index kLanes = 32;
  struct alignas(64) Extremes {
    double least[kLanes];
    double greatest[kLanes];
  };
  Extremes none{};
  std::fill_n(none.least, kLanes, HUGE_VAL);
  std::fill_n(none.greatest, kLanes, -HUGE_VAL);
  const int dims = source.dims();
  std::vector<Extremes> found(static_cast<Index>(executor.n_threads()) * dims, none);

  executor.stage("finding the range");
  for_each_block(source, executor, [&](const Block& block, int worker) {
    for (int axis = 0; axis < dims; ++axis) {
      vectorized([&]() INKSPREAD_INLINE {
        Extremes* __restrict extremes = &found[worker * dims + axis];
        const double* __restrict values = block.column(axis);
        for (Index lane = 0; lane < kLanes; ++lane) {
          double least = extremes->least[lane];
          double greatest = extremes->greatest[lane];
          for (Index i = 0; i < Block::kRows; i += kLanes) {
            least = values[lane + i] < least ? values[lane + i] : least;
            greatest = values[lane + i] > greatest ? values[lane + i] : greatest;
          }
          extremes->least[lane] = least;
          extremes->greatest[lane] = greatest;
        }
      });
    }
  });

  std::vector<double> range(dims, HUGE_VAL);
  range.resize(2 * range.size(), -HUGE_VAL);
  for (Index i = 0; i < length(found); ++i) {
    double& least = range[i % dims];
    double& greatest = range[dims + i % dims];
    // Adding 0 turns -0.0 into 0.0, so that the order of the rows leaves no trace.
    for (const double value : found[i].least) least = std::min(least, value + 0.0);
    for (const double value : found[i].greatest) greatest = std::max(greatest, value + 0.0);
  }
  return range;
}

}  // namespace inkspread::ualm
