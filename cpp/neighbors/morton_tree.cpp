#include "neighbors/morton_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/cpu.hpp"
#include "base/find_range.hpp"
#include "base/radix_sort.hpp"

namespace inkspread {
namespace {

constexpr Index kGrain = 1 << 13;

struct Span {
  Site begin;
  Site end;

  Index size() const { return end - begin; }
};

struct Coded {
  std::uint32_t code;
  std::int32_t point;
};

// Moves bit i to bit i * kWidth.
template <int kWidth>
INKSPREAD_INLINE inline std::uint32_t dilate(std::uint32_t bits) {
  constexpr std::array<std::uint32_t, 4> kMasks =
      kWidth == 2 ? std::array<std::uint32_t, 4>{0x00ff00ff, 0x0f0f0f0f, 0x33333333, 0x55555555}
                  : std::array<std::uint32_t, 4>{0x030000ff, 0x0300f00f, 0x030c30c3, 0x09249249};
  for (int step = 0; step < 4; ++step)
    bits = (bits | bits << (8 >> step) * (kWidth - 1)) & kMasks[step];
  return bits;
}

template <int kWidth>
class Builder {
 public:
  explicit Builder(Points points) : points_(std::move(points)) {}

  KdTree build(Buffer<Site>& site_of_point, Executor& executor) {
    const Index count = points_.size();
    Buffer<Site> middles = grow(executor);
    site_of_point.resize(count);
    const Buffer<Site> site_at = collapse_piles(executor);
    const auto site = [&](Index place) {
      return site_at.empty() ? static_cast<Site>(place) : site_at[place];
    };
    for (Site& middle : middles) middle = site(middle);
    executor.for_each_range(count, kGrain, [&](Index begin, Index end, int) {
      for (Index place = begin; place < end; ++place)
        site_of_point[coded_[place].point] = site(place);
    });
    coded_ = Buffer<Coded>();
    return KdTree::with_shape(std::move(points_), middles, executor);
  }

 private:
  struct Box {
    std::array<double, kWidth> low;
    std::array<double, kWidth> high;
  };

  // One depth at a time, which is the order that KdTree::with_shape takes. A node whose points
  // share one code is sorted anew in its own box, so far outliers only cost one more sort.
  Buffer<Site> grow(Executor& executor) {
    Buffer<Site> middles;
    for (std::vector<Span> level{{0, static_cast<Site>(points_.size())}}; !level.empty();) {
      for (const Span span : level) {
        if (coded_.empty() || (span.size() > 8 * kGrain && has_one_code(span)))
          sort(span, executor);
      }
      const Index first = length(middles);
      middles.resize(first + length(level));
      executor.for_each_range(length(level), 128, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) middles[first + i] = split(level[i]);
      });
      std::vector<Span> next;
      for (Index i = 0; i < length(level); ++i) {
        if (const Site middle = middles[first + i]; middle != 0) {
          next.push_back({level[i].begin, middle});
          next.push_back({middle, level[i].end});
        } else if (level[i].size() > kMortonLeafSize) {
          piles_.push_back(level[i]);
        }
      }
      level = std::move(next);
    }
    return middles;
  }

  bool has_one_code(Span span) const {
    return coded_[span.begin].code == coded_[span.end - 1].code;
  }

  // Where the highest bit in which the codes differ turns on, or 0 for a leaf.
  Site split(Span span) {
    if (span.size() <= kMortonLeafSize) return 0;
    if (has_one_code(span)) sort(span, Executor::serial());
    if (has_one_code(span)) return 0;
    const std::uint32_t last = coded_[span.end - 1].code;
    const int bit = std::ilogb(static_cast<double>(coded_[span.begin].code ^ last));
    Index below = span.begin;
    for (Index left = span.size(); left > 1; left -= left / 2)
      below += (coded_[below + left / 2].code ^ last) >> bit != 0 ? left / 2 : 0;
    return static_cast<Site>(below + 1);
  }

  Box measure(Span span, Executor& executor) const {
    std::vector<Box> boxes(ceil_div(span.size(), kGrain));
    executor.for_each_range(span.size(), kGrain, [&](Index begin, Index end, int) {
      Box& box = boxes[begin / kGrain];
      for (int column = 0; column < kWidth; ++column) {
        find_range(points_.column(column) + span.begin + begin, end - begin, box.low[column],
                   box.high[column]);
      }
    });
    Box all = boxes[0];
    for (const Box& box : boxes) {
      for (int column = 0; column < kWidth; ++column) {
        all.low[column] = std::min(all.low[column], box.low[column]);
        all.high[column] = std::max(all.high[column], box.high[column]);
      }
    }
    return all;
  }

  // Codes are those of a cube of 2^bits cells a side. Only equal points all get the same one.
  Buffer<Coded> encode(Span span, int bits, Executor& executor) const {
    const Box box = measure(span, executor);
    const auto longest_side = [&](double factor) {
      double side = std::numeric_limits<double>::denorm_min();
      for (int column = 0; column < kWidth; ++column)
        side = std::max(side, box.high[column] * factor - box.low[column] * factor);
      return side;
    };
    const double factor = std::isfinite(longest_side(1)) ? 1 : 0.5;
    const double side = longest_side(factor);
    const double cells = (1 << bits) - 0.5;
    Buffer<Coded> coded(span.size());
    executor.for_each_range(span.size(), kGrain, [&](Index begin, Index end, int) {
      vectorized([=, values = points_.column(0) + span.begin, pitch = points_.pitch(),
                  out = coded.data()]() INKSPREAD_INLINE {
        for (Index i = begin; i < end; ++i) {
          std::uint32_t code = 0;
          for (int column = 0; column < kWidth; ++column) {
            const double offset = values[column * pitch + i] * factor - box.low[column] * factor;
            code = code << 1 | dilate<kWidth>(static_cast<std::int32_t>(offset / side * cells));
          }
          out[i] = {code, static_cast<std::int32_t>(i)};
        }
      });
    });
    return coded;
  }

  void sort(Span span, Executor& executor) {
    // Enough cells for points that lie on a surface.
    const int bits = std::min(30 / kWidth, std::ilogb(static_cast<double>(span.size())) / 2 + 2);
    Buffer<Coded> sorted = encode(span, bits, executor);
    radix_sort(sorted, bits * kWidth, [](Coded item) { return item.code; }, executor);
    Buffer<double> before(span.size());
    for (int column = 0; column < kWidth; ++column) {
      double* values = points_.column(column) + span.begin;
      executor.for_each_range(span.size(), kGrain, [&](Index begin, Index end, int) {
        std::copy(values + begin, values + end, &before[begin]);
      });
      executor.for_each_range(span.size(), kGrain, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) values[i] = before[sorted[i].point];
      });
    }
    if (coded_.empty()) return coded_.swap(sorted);
    in_order(span.size(), executor,
             [&](Index i) { sorted[i].point = coded_[span.begin + sorted[i].point].point; });
    std::copy(sorted.begin(), sorted.end(), &coded_[span.begin]);
  }

  // Keeps one point of each pile. Returns the site of each place, or nothing if there is no pile.
  Buffer<Site> collapse_piles(Executor& executor) {
    if (piles_.empty()) return {};
    Buffer<Site> site_at(points_.size(), 1);
    site_at[0] = 0;
    for (const Span pile : piles_) std::fill_n(&site_at[pile.begin + 1], pile.size() - 1, 0);
    std::partial_sum(site_at.begin(), site_at.end(), site_at.begin());
    executor.for_each_task(kWidth, [&](Index column, int) {
      double* values = points_.column(column);
      in_order(length(site_at), executor, [&](Index i) { values[site_at[i]] = values[i]; });
    });
    points_.truncate(site_at.back() + 1);
    return site_at;
  }

  Points points_;
  // For each place in points_, its code in the last sort and the number that the point came with.
  Buffer<Coded> coded_;
  // Runs of equal points that are too long for a leaf.
  std::vector<Span> piles_;
};

}  // namespace

KdTree morton_tree(Points points, Buffer<Site>& site_of_point, Executor& executor) {
  if (points.size() == 0 || points.size() > KdTree::kMaxPoints)
    return {std::move(points), site_of_point, executor};
  if (points.n_columns() == 2) return Builder<2>(std::move(points)).build(site_of_point, executor);
  return Builder<3>(std::move(points)).build(site_of_point, executor);
}

}  // namespace inkspread
