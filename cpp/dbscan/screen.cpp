#include "dbscan/screen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

// GCC unrolls a loop this short before it tries to vectorise it, and then vectorises another.
#if defined(__GNUC__) && !defined(__clang__)
#define INKSPREAD_ROLLED _Pragma("GCC unroll 4")
#else
#define INKSPREAD_ROLLED
#endif

namespace inkspread::dbscan {
namespace {

// Rounding grows with the distance from the origin, so that goes where most sites are.
std::vector<double> rough_medians(const Points& sites) {
  std::vector<double> medians(sites.n_columns());
  std::array<double, 15> sample;
  for (Index column = 0; column < sites.n_columns() && sites.size() > 0; ++column) {
    for (Index i = 0; i < length(sample); ++i)
      sample[i] = sites.column(column)[i * sites.size() / length(sample)];
    std::sort(sample.begin(), sample.end());
    medians[column] = sample[sample.size() / 2];
  }
  return medians;
}

}  // namespace

// |x - y|^2 <= 1 means x . y >= t(x) + t(y), where the threshold t(x) is |x|^2 / 2 - 1 / 4.
Screen::Screen(const KdTree& tree, double limit, Executor& executor)
    : tree_(tree),
      width_(tree.n_columns() + 1),
      rows_(tree.size() * width_),
      first_group_(tree.nodes().size()) {
  Index n_groups = 0;
  for (const KdTree::NodeId leaf : tree.leaves()) {
    first_group_[leaf] = n_groups;
    n_groups += ceil_div(tree.nodes()[leaf].end - tree.nodes()[leaf].begin, kLanes);
  }
  groups_.resize(n_groups * width_);
  const std::vector<double> origin = rough_medians(tree.sites());
  // Squares below the normal range are too coarse to scale by. A larger radius is always safe.
  const double scale =
      1 / std::sqrt(std::clamp(limit, 0x1p-960, std::numeric_limits<double>::max()));
  // Over twice what rounding can take from a product, as a share of the squared norms.
  const double slack = static_cast<double>(width_ + 8) * 0x1p-23;
  // Clamping brings no two sites further apart.
  const double farthest = limit < kInfinity ? 0x1p40 : 0;
  executor.for_each_range(
      length(tree.leaves()), ceil_div(256, width_), [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) {
          const KdTree::Node leaf = tree.nodes()[tree.leaves()[i]];
          Lanes* group = &groups_[first_group_[tree.leaves()[i]] * width_];
          for (Index first = leaf.begin; first < leaf.end; first += kLanes, group += width_) {
            const Index count = std::min(kLanes, leaf.end - first);
            // No query comes near the padding.
            std::fill_n(group, width_, Lanes{});
            group[width_ - 1].fill(std::numeric_limits<float>::infinity());
            std::array<double, kLanes> norms{};
            const auto put = [&](Index lane, Index column, double value) {
              group[column][lane] = rows_[(first + lane) * width_ + column] =
                  static_cast<float>(value);
            };
            for (Index column = 0; column + 1 < width_; ++column) {
              for (Index lane = 0; lane < count; ++lane) {
                const double offset = tree.sites().column(column)[first + lane] - origin[column];
                const double value = std::clamp(offset * scale, -farthest, farthest);
                put(lane, column, value);
                norms[lane] += value * value;
              }
            }
            for (Index lane = 0; lane < count; ++lane)
              put(lane, width_ - 1, norms[lane] * (0.5 - slack) - (0.25 + slack));
          }
        }
      });
}

std::array<LeafSet, Screen::kBatch> Screen::suspects(
    KdTree::NodeId leaf, const std::array<Site, kBatch>& queries) const {
  const Index count = tree_.nodes()[leaf].end - tree_.nodes()[leaf].begin;
  std::array<const float*, kBatch> rows;
  for (Index i = 0; i < kBatch; ++i) rows[i] = &rows_[queries[i] * width_];
  std::array<LeafSet, kBatch> found;
  vectorized([&, last = width_ - 1]() INKSPREAD_INLINE {
    const Lanes* group = &groups_[first_group_[leaf] * width_];
    for (Index first = 0; first < count; first += kLanes, group += width_) {
      float margins[kBatch][kLanes];
      for (Index i = 0; i < kBatch; ++i) {
        for (Index lane = 0; lane < kLanes; ++lane)
          margins[i][lane] = group[last][lane] + rows[i][last];
      }
      for (Index column = 0; column < last; ++column) {
        const std::array<float, kBatch> factors{rows[0][column], rows[1][column], rows[2][column],
                                                rows[3][column]};
        INKSPREAD_ROLLED
        for (Index lane = 0; lane < kLanes; ++lane) {
          for (Index i = 0; i < kBatch; ++i) margins[i][lane] -= factors[i] * group[column][lane];
        }
      }
      std::uint32_t any = 0;
      INKSPREAD_ROLLED
      for (Index lane = 0; lane < kLanes; ++lane) {
        for (Index i = 0; i < kBatch; ++i) any |= margins[i][lane] <= 0;
      }
      for (Index i = 0; i < kBatch && any != 0; ++i) {
        std::uint64_t bits = 0;
        for (Index lane = 0; lane < kLanes; ++lane)
          bits |= std::uint64_t{margins[i][lane] <= 0} << lane;
        (first < 64 ? found[i].low : found[i].high) |= bits << first % 64;
      }
    }
  });
  return found;
}

}  // namespace inkspread::dbscan
