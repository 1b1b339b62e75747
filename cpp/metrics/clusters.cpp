#include "metrics/clusters.hpp"

#include <numeric>
#include <stdexcept>
#include <string>

namespace inkspread::metrics {
namespace {

constexpr Index kGrain = 1 << 15;
// Values below 2^490 leave room for a sum of 2^40 squared differences, and the most for small ones.
constexpr int kLargestExponent = 490;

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

[[noreturn]] void refuse_non_finite(const Rows& rows, const Label* labels) {
  const auto is_sound = [&](Index row) {
    bool finite = true;
    for (Index axis = 0; axis < rows.n_columns; ++axis) finite &= std::isfinite(rows.at(row, axis));
    return finite || labels[row] == kNoise;
  };
  Index row = 0;
  while (row + 1 < rows.n_rows && is_sound(row)) ++row;
  throw std::invalid_argument("X holds NaN or infinity in row " + std::to_string(row) +
                              ", which is not noise; label such rows -1.");
}

// Copies the rows in `order`, and returns each column's range; NaN counts as infinite.
std::vector<Range> gather(const Rows& rows, const Buffer<Label>& order, Buffer<double>& values,
                          Executor& executor) {
  // Few enough rows that they stay in the cache from one column to the next.
  constexpr Index kBlock = 512;
  values.resize(length(order) * rows.n_columns);
  std::vector<Range> ranges(rows.n_columns);
  std::mutex mutex;
  executor.for_each_range(length(order), kGrain, [&](Index begin, Index end, int) {
    std::vector<Range> seen(rows.n_columns);
    for (Index block = begin; block < end; block += kBlock) {
      for (Index axis = 0; axis < rows.n_columns; ++axis) {
        double* out = &values[axis * length(order)];
        Range range;
        rows.visit([&](auto* first) {
          for (Index i = block; i < std::min(end, block + kBlock); ++i) {
            const double value = first[order[i] * rows.row_stride + axis * rows.column_stride];
            out[i] = value;
            range.include({value, std::isnan(value) ? kInfinity : value});
          }
        });
        seen[axis].include(range);
      }
    }
    const std::scoped_lock lock(mutex);
    for (Index axis = 0; axis < rows.n_columns; ++axis) ranges[axis].include(seen[axis]);
  });
  return ranges;
}

void shift_and_scale(Clusters& clusters, const std::vector<Range>& ranges, Executor& executor) {
  double reach = 0;
  for (const Range& range : ranges) {
    const double offset = range.exact_offset();
    reach = std::max({reach, range.greatest - offset, offset - range.least});
  }
  int exponent = 0;
  std::frexp(reach, &exponent);
  const double scale = std::ldexp(1.0, std::min(kLargestExponent - exponent, 1023));
  executor.for_each_range(clusters.n_rows(), kGrain, [&](Index begin, Index end, int) {
    for (Index axis = 0; axis < clusters.n_columns; ++axis) {
      double* column = &clusters.values[axis * clusters.n_rows()];
      const double offset = ranges[axis].exact_offset();
      for (Index row = begin; row < end; ++row) column[row] = (column[row] - offset) * scale;
    }
  });
}

// Summing from the first value makes the mean of equal values exact.
double mean_of(const double* values, Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += values[i] - values[0];
  return values[0] + sum / count;
}

void summarize(Clusters& clusters, Executor& executor) {
  const Index count = clusters.n_clusters();
  clusters.summaries.resize((clusters.n_columns + 1) * count);
  Buffer<double> squares(count);
  clusters.for_each_cluster(executor, [&](Index cluster, std::vector<double>& center) {
    const Columns members = clusters.members(cluster);
    for (Index axis = 0; axis < members.n_columns; ++axis) {
      if (members.n_rows > kGrain) executor.checkpoint();
      center[axis] = mean_of(members.column(axis), members.n_rows);
      clusters.summaries[axis * count + cluster] = center[axis];
    }
    clusters.summaries[members.n_columns * count + cluster] = mean_distance(center.data(), members);
    squares[cluster] = sum_of_squares(center.data(), members);
  });
  clusters.within_squares = std::accumulate(squares.begin(), squares.end(), 0.0);
}

double squares_between(const Clusters& clusters) {
  double squares = 0;
  for (Index axis = 0; axis < clusters.n_columns; ++axis) {
    const double* centers = clusters.centers().column(axis);
    double sum = 0;
    for (Index cluster = 0; cluster < clusters.n_clusters(); ++cluster) {
      sum += (centers[cluster] - centers[0]) * clusters.members(cluster).n_rows;
    }
    const double mean = centers[0] + sum / clusters.n_rows();
    for (Index cluster = 0; cluster < clusters.n_clusters(); ++cluster) {
      const double gap = centers[cluster] - mean;
      squares += gap * gap * clusters.members(cluster).n_rows;
    }
  }
  return squares;
}

}  // namespace

Buffer<Label> sort_by_label(const Label* labels, Index n_labels, std::vector<Index>& starts,
                            Executor& executor) {
  Label least = kNoise;
  Label greatest = kNoise;
  for (Index row = 0; row < n_labels; ++row) {
    least = std::min(least, labels[row]);
    greatest = std::max(greatest, labels[row]);
  }
  if (least < kNoise || greatest > n_labels) throw std::invalid_argument("label out of range");

  // Noise has slot 0 and is sorted to the end, so that neither pass branches on it.
  Buffer<Label> places(Index{greatest} + 2, 0);
  for (Index row = 0; row < n_labels; ++row) ++places[labels[row] + 1];
  for (Index slot = 1; slot < length(places); ++slot) {
    const Index size = std::exchange(places[slot], starts.back());
    if (size > 0) starts.push_back(starts.back() + size);
  }
  places[0] = starts.back();
  Buffer<Label> order(n_labels);
  for (Index row = 0; row < n_labels; ++row) {
    if (row % kGrain == 0) executor.checkpoint();
    order[places[labels[row] + 1]++] = row;
  }
  order.resize(starts.back());
  return order;
}

Clusters group_by_cluster(const Rows& rows, const Label* labels, Index n_labels,
                          Executor& executor) {
  if (n_labels != rows.n_rows) {
    throw std::invalid_argument("X has " + std::to_string(rows.n_rows) + " rows, but labels has " +
                                std::to_string(n_labels) + ".");
  }
  executor.stage("grouping");
  Clusters clusters;
  clusters.n_columns = rows.n_columns;
  const Buffer<Label> order = sort_by_label(labels, n_labels, clusters.starts, executor);
  if (order.empty()) return clusters;
  const std::vector<Range> ranges = gather(rows, order, clusters.values, executor);
  for (const Range& range : ranges) {
    if (std::isinf(range.least) || std::isinf(range.greatest)) refuse_non_finite(rows, labels);
  }
  shift_and_scale(clusters, ranges, executor);
  summarize(clusters, executor);
  clusters.between_squares = squares_between(clusters);
  return clusters;
}

}  // namespace inkspread::metrics
