#include "ualm/auto/survey.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/radix_sort.hpp"

namespace inkspread::ualm {
namespace {

using Hash = std::uint32_t;

// 32-bit products, as AVX2 has no wider ones.
inline INKSPREAD_INLINE Hash mix(Hash hash, double value) {
  const double without_negative_zero = value + 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &without_negative_zero, sizeof bits);
  hash = (hash ^ static_cast<Hash>(bits >> 32)) * 0x9E3779B1U;
  hash = (hash ^ hash >> 15 ^ static_cast<Hash>(bits)) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  return hash ^ hash >> 16;
}

constexpr Hash kSeed = 0x2545F491;

class alignas(64) Sample {
 public:
  explicit Sample(int dims) : dims_(dims) {}

  void offer(const Block& block) {
    Hash hashes[Block::kRows];
    const Hash least = vectorized([&]() INKSPREAD_INLINE {
      std::fill_n(hashes, Block::kRows, kSeed);
      for (int axis = 0; axis < dims_; ++axis) {
        const double* values = block.column(axis);
        for (Index i = 0; i < Block::kRows; ++i) hashes[i] = mix(hashes[i], values[i]);
      }
      Hash smallest = std::numeric_limits<Hash>::max();
      for (const Hash hash : hashes) smallest = std::min(smallest, hash);
      return smallest;
    });
    if (least > limit_) return;
    for (Index i = 0; i < block.size(); ++i) {
      if (hashes[i] > limit_ || std::isnan(block.column(0)[i])) continue;
      double row[kMaxDims];
      for (int axis = 0; axis < dims_; ++axis) row[axis] = block.column(axis)[i] + 0.0;
      add(hashes[i], row);
    }
    if (length(entries_) >= 3 * kSurveySize) lower_limit();
  }

  void absorb(const Sample& other) {
    for (const Entry& entry : other.entries_) {
      if (entry.hash <= limit_) add(entry.hash, other.row_of(entry));
    }
  }

  Buffer<double> finish(Executor& executor) {
    radix_sort(entries_, 32, [](const Entry& entry) { return entry.hash; }, executor);
    const auto by_values = [&](const Entry& first, const Entry& second) {
      return std::lexicographical_compare(row_of(first), row_of(first) + dims_, row_of(second),
                                          row_of(second) + dims_);
    };
    for (auto first = entries_.begin(), last = first; first != entries_.end(); first = last) {
      while (last != entries_.end() && last->hash == first->hash) ++last;
      if (last - first > 1) std::sort(first, last, by_values);
    }
    entries_.resize(std::min(length(entries_), kSurveySize));
    Buffer<double> rows(entries_.size() * dims_);
    for (Index i = 0; i < length(entries_); ++i) {
      std::copy_n(row_of(entries_[i]), dims_, &rows[i * dims_]);
    }
    return rows;
  }

 private:
  struct Entry {
    Hash hash;
    std::int32_t row;
  };
  static constexpr std::int32_t kEmpty = -1;

  const double* row_of(const Entry& entry) const { return &rows_[Index{entry.row} * dims_]; }

  // The slot that holds this row, or the empty one where it belongs.
  std::int32_t& slot_for(Hash hash, const double* row) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
      if (slots_[at] == kEmpty) return slots_[at];
      const Entry& entry = entries_[slots_[at]];
      if (entry.hash == hash && std::equal(row, row + dims_, row_of(entry))) return slots_[at];
    }
  }

  void add(Hash hash, const double* row) {
    if (3 * entries_.size() >= slots_.size()) {
      slots_.assign(std::max<std::size_t>(1024, 8 * slots_.size()), kEmpty);
      for (const Entry& entry : entries_) slot_for(entry.hash, row_of(entry)) = entry.row;
    }
    std::int32_t& slot = slot_for(hash, row);
    if (slot != kEmpty) return;
    slot = static_cast<std::int32_t>(entries_.size());
    entries_.push_back({hash, slot});
    for (int axis = 0; axis < dims_; ++axis) rows_.push_back(row[axis]);
  }

  void lower_limit() {
    const auto last = entries_.begin() + kSurveySize - 1;
    std::nth_element(
        entries_.begin(), last, entries_.end(),
        [](const Entry& first, const Entry& second) { return first.hash < second.hash; });
    Sample kept(dims_);
    kept.limit_ = last->hash;
    kept.slots_.assign(slots_.size(), kEmpty);
    kept.absorb(*this);
    *this = std::move(kept);
  }

  int dims_;
  Hash limit_ = std::numeric_limits<Hash>::max();
  Buffer<Entry> entries_;
  Buffer<double> rows_;
  Buffer<std::int32_t> slots_;
};

}  // namespace

Buffer<double> survey(const Source& source, Executor& executor) {
  executor.stage("surveying rows");
  std::vector<Sample> samples(executor.n_threads(), Sample(source.dims()));
  for_each_block(source, executor,
                 [&](const Block& block, int worker) { samples[worker].offer(block); });
  for (Index worker = 1; worker < length(samples); ++worker) samples[0].absorb(samples[worker]);
  return samples[0].finish(executor);
}

double count_distinct(const Rows& sample) {
  if (sample.n_rows < kSurveySize) return static_cast<double>(sample.n_rows);
  Hash largest = kSeed;
  for (Index axis = 0; axis < sample.n_columns; ++axis) {
    largest = mix(largest, sample.at(sample.n_rows - 1, axis));
  }
  return kSurveySize * 0x1p32 / (largest + 1.0);
}

}  // namespace inkspread::ualm
