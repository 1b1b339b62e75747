#include "base/hash_sample.hpp"

#include <array>
#include <cstring>

#include "base/radix_sort.hpp"

namespace inkspread {
namespace {

constexpr Index kBlock = 8;
constexpr Index kValuesPerTask = 1 << 15;
// Magnitudes are compared as bits without the sign, which puts NaN above infinity.
constexpr std::uint64_t kInfiniteMagnitude = std::uint64_t{0x7ff} << 53;

using Words = std::array<std::uint64_t, kBlock>;

std::uint64_t mix(std::uint64_t bits) {
  bits *= 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
}

// Hashes a few rows side by side, as each step of one waits for the last. Also raises `magnitudes`
// to the largest of each row.
template <class Real>
Words hash_block(const Rows& rows, const Real* values, Index count, std::uint64_t seed,
                 Words& magnitudes) {
  Words hashes;
  hashes.fill(mix(seed + 1));
  for (Index column = 0; column < rows.n_columns; ++column) {
    for (Index lane = 0; lane < count; ++lane) {
      const double value =
          values[lane * rows.row_stride + column * rows.column_stride] + 0.0;  // -0.0 becomes 0.0.
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      hashes[lane] = mix(hashes[lane] ^ bits);
      magnitudes[lane] = std::max(magnitudes[lane], bits << 1);
    }
  }
  return hashes;
}

struct Extremes {
  std::uint64_t magnitude = 0;
  Index first_not_finite = -1;

  void include(const Extremes& later) {
    magnitude = std::max(magnitude, later.magnitude);
    if (first_not_finite < 0) first_not_finite = later.first_not_finite;
  }
};

Extremes hash_range(const Rows& rows, const double* weights, Index begin, Index end,
                    std::uint64_t seed, DistinctRow* out) {
  Extremes extremes;
  for (Index first = begin; first < end; first += kBlock) {
    const Index last = std::min(first + kBlock, end);
    Words magnitudes{};
    const Words hashes = rows.visit([&](auto* values) {
      return hash_block(rows, values + first * rows.row_stride, last - first, seed, magnitudes);
    });
    for (Index row = first; row < last; ++row) {
      out[row] = {row, {hashes[row - first]}};
      if (magnitudes[row - first] >= kInfiniteMagnitude) {
        extremes.include({0, row});
      } else if (!weights || weights[row] > 0) {
        extremes.magnitude = std::max(extremes.magnitude, magnitudes[row - first]);
      }
    }
  }
  return extremes;
}

void sort_by_hash(Buffer<DistinctRow>& rows, Executor& executor) {
  // Enough leading bits to tell most rows apart; the few ties are settled afterwards.
  const int bits = length(rows) < 4096 ? 16 : length(rows) < (1 << 21) ? 22 : 33;
  const auto prefix = [=](const DistinctRow& row) { return row.hash >> (64 - bits); };
  const auto by_hash = [](const DistinctRow& a, const DistinctRow& b) { return a.hash < b.hash; };
  radix_sort(rows, bits, prefix, executor);
  for (auto stray = rows.begin();
       (stray = std::is_sorted_until(stray, rows.end(), by_hash)) != rows.end();) {
    auto first = stray;
    auto last = stray;
    while (first != rows.begin() && prefix(first[-1]) == prefix(*stray)) --first;
    while (last != rows.end() && prefix(*last) == prefix(*stray)) ++last;
    std::sort(first, last, by_hash);
    stray = last;
  }
}

void join_equal_rows(Buffer<DistinctRow>& rows, const double* weights, double weight_scale) {
  Index kept = 0;
  for (Index next = 0; next < length(rows);) {
    const DistinctRow first = rows[next];
    double weight = 0;
    for (; next < length(rows) && rows[next].hash == first.hash; ++next) {
      weight += weights ? weights[rows[next].row] * weight_scale : weight_scale;
    }
    rows[kept].row = first.row;
    rows[kept].weight = weight;
    if (weight > 0) ++kept;
  }
  rows.resize(kept);
}

// The share that makes a row certain to be drawn, such that about `size` rows are.
template <class ShareOf>
double sampling_step(Index n_rows, Index size, ShareOf share_of, Executor& executor) {
  constexpr int kMostRounds = 16;
  double step = kInfinity;
  for (int round = 0; round < kMostRounds; ++round) {
    double rest = 0;
    double largest = 0;
    Index uncertain = size;
    executor.checkpoint();
    for (Index i = 0; i < n_rows; ++i) {
      const double share = share_of(i);
      if (share >= step) {
        --uncertain;
      } else {
        rest += share;
        largest = std::max(largest, share);
      }
    }
    if (uncertain <= 0) break;
    step = rest / static_cast<double>(uncertain);
    if (largest < step) break;
  }
  return step;
}

}  // namespace

DistinctRows find_distinct_rows(const Rows& rows, const double* weights, double weight_scale,
                                std::uint64_t seed, Executor& executor) {
  DistinctRows result{Buffer<DistinctRow>(rows.n_rows)};
  const Index grain = std::max(kValuesPerTask / rows.n_columns, kBlock);
  std::vector<Extremes> parts(ceil_div(rows.n_rows, grain));
  executor.for_each_range(rows.n_rows, grain, [&](Index begin, Index end, int) {
    parts[begin / grain] = hash_range(rows, weights, begin, end, seed, result.rows.data());
  });
  Extremes extremes;
  for (const Extremes& part : parts) extremes.include(part);
  extremes.magnitude >>= 1;
  std::memcpy(&result.largest, &extremes.magnitude, sizeof result.largest);
  result.first_not_finite = extremes.first_not_finite;
  if (result.first_not_finite >= 0) {
    const auto is_bad = [&](const DistinctRow& row) { return !rows.is_finite(row.row); };
    result.rows.erase(std::remove_if(result.rows.begin(), result.rows.end(), is_bad),
                      result.rows.end());
  }
  sort_by_hash(result.rows, executor);
  join_equal_rows(result.rows, weights, weight_scale);
  return result;
}

std::vector<DistinctRow> draw_sample(const Buffer<DistinctRow>& rows, Index size,
                                     const Buffer<double>& importance, Executor& executor) {
  // Gathered once: the rows are in random order, and their shares are read several times.
  Buffer<double> shares(importance.empty() ? 0 : rows.size());
  executor.for_each_range(length(shares), 1 << 16, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) shares[i] = rows[i].weight * importance[rows[i].row];
  });
  const auto share_of = [&](Index i) { return shares.empty() ? rows[i].weight : shares[i]; };
  const double step =
      length(rows) <= size ? 0 : sampling_step(length(rows), size, share_of, executor);
  std::vector<DistinctRow> sample;
  sample.reserve(std::min(size + 1, length(rows)));
  double owed = step / 2;
  for (Index i = 0; i < length(rows); ++i) {
    const double share = share_of(i);
    double factor = 1;
    if (share < step) {
      owed += share;
      if (owed < step) continue;
      owed -= step;
      factor = step / share;
    }
    sample.emplace_back(rows[i]).weight *= factor;
  }
  return sample;
}

}  // namespace inkspread
