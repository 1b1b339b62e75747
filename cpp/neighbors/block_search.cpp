#include "neighbors/block_search.hpp"

#include <numeric>
#include <optional>
#include <vector>

#include "neighbors/nearest_sites.hpp"
#include "neighbors/sketch.hpp"
#include "neighbors/walk.hpp"

namespace inkspread {
namespace {

using NodeId = KdTree::NodeId;

// kWidth is the number of columns, or 0 if those are over 8. One per thread.
template <int kWidth>
class alignas(64) BlockSearch {
 public:
  BlockSearch(const KdTree& tree, const Sketch& sketch, Index k)
      : tree_(tree),
        sketch_(sketch),
        walker_(tree),
        points_(KdTree::kMaxLeafSize * pitch()),
        box_(2 * pitch()),
        scratch_(pitch()) {
    const Index capacity = Points::padded(k + std::max<Index>(5, k / 2));
    piles_.resize(KdTree::kMaxLeafSize * capacity);
    for (Index i = 0; i < KdTree::kMaxLeafSize; ++i)
      lists_.emplace_back(k, &piles_[i * capacity], capacity);
  }

  INKSPREAD_INLINE void run(NodeId leaf, Index scope, Neighbors& neighbors, Executor& executor) {
    const Index count = start(leaf, scope);
    for (Index step = 1; !pending_.empty(); ++step) {
      if (step % 32 == 0) executor.checkpoint();
      const Visit visit = pending_.back();
      pending_.pop_back();
      const Index end = find_interested(visit);
      if (end == visit.end) continue;
      const NodeId left = tree_.nodes()[visit.node].left;
      if (left == 0) {
        scan(visit.node, visit.end, end);
      } else {
        const bool right_first = is_right_nearer(left, interested_[(visit.end + end) / 2]);
        pending_.push_back({left + !right_first, visit.end, end});
        pending_.push_back({left + right_first, visit.end, end});
      }
    }
    for (Index query = 0; query < count; ++query) lists_[query].finish(neighbors);
  }

 private:
  static constexpr Index kLanes = 4;

  // A node, and the stretch of interested_ that lists the queries which reached its parent.
  struct Visit {
    NodeId node;
    Index begin;
    Index end;
  };

  INKSPREAD_INLINE Index width() const { return kWidth != 0 ? kWidth : tree_.n_columns(); }
  INKSPREAD_INLINE Index pitch() const { return ceil_div(width(), kLanes) * kLanes; }
  INKSPREAD_INLINE const double* point(Index query) const { return &points_[query * pitch()]; }

  // The leaf itself comes first, then the siblings of its ancestors, nearest first.
  Index start(NodeId leaf, Index scope) {
    const Site first = tree_.nodes()[leaf].begin;
    const Index count = tree_.nodes()[leaf].end - first;
    interested_.resize(std::max(length(interested_), count));
    for (Site query = 0; query < count; ++query) {
      tree_.sites().read(first + query, &points_[query * pitch()]);
      lists_[query].start(first + query, kInfinity);
      bounds_[query] = kInfinity;
      interested_[query] = query;
    }
    pending_.assign(1, {leaf, 0, count});
    for (NodeId id = leaf; id != 0; id = tree_.nodes()[id].parent) {
      if (tree_.nodes()[id].end - tree_.nodes()[id].begin >= scope) break;
      pending_.push_back({KdTree::sibling(id), 0, count});
    }
    std::reverse(pending_.begin(), pending_.end());
    return count;
  }

  // As its centre and half its sides, which are widened by what rounding may take from them.
  INKSPREAD_INLINE void load_box(NodeId id) {
    const double* low = tree_.box(id);
    const double* high = low + width();
    double* __restrict box = box_.data();
    for (Index column = 0; column < width(); ++column) {
      const double center = box[column] = (low[column] + high[column]) / 2;
      box[pitch() + column] = std::max(high[column] - center, center - low[column]) * (1 + 0x1p-48);
    }
  }

  // Writes parts that sum to four times the squared distance to the box. t + |t| stands for twice
  // max(t, 0), which compilers do not vectorise in so short a loop.
  INKSPREAD_INLINE void add_gaps(const double* __restrict values, double* __restrict out) const {
    const double* __restrict center = box_.data();
    const double* reach = center + pitch();
    double sums[kLanes] = {};
    for (Index first = 0; first < pitch(); first += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        const double beyond =
            std::abs(values[first + lane] - center[first + lane]) - reach[first + lane];
        const double twice = beyond + std::abs(beyond);
        sums[lane] += twice * twice;
      }
    }
    for (Index lane = 0; lane < kLanes; ++lane) out[lane] = sums[lane];
  }

  INKSPREAD_INLINE bool is_right_nearer(NodeId left, Index query) {
    std::copy_n(point(query), width(), walker_.query());
    return walker_.squared_distance_to_box(left + 1) < walker_.squared_distance_to_box(left);
  }

  // Lists after visit.end the queries whose bound reaches the node's box, and returns their end.
  INKSPREAD_INLINE Index find_interested(const Visit& visit) {
    // A site's distance is summed in another order, and may round the other way.
    constexpr double kFactor = (1 - 0x1p-30) / 4;
    if (length(interested_) < visit.end + KdTree::kMaxLeafSize)
      interested_.resize(visit.end + KdTree::kMaxLeafSize);
    load_box(visit.node);
    const Index count = visit.end - visit.begin;
    const Site* __restrict queries = &interested_[visit.begin];
    std::array<double, KdTree::kMaxLeafSize * kLanes> parts;
    for (Index i = 0; i < count; ++i) add_gaps(point(queries[i]), &parts[i * kLanes]);
    std::array<bool, KdTree::kMaxLeafSize> reaches;
    for (Index i = 0; i < count; ++i) {
      const double* own = &parts[i * kLanes];
      reaches[i] = kFactor * ((own[0] + own[2]) + (own[1] + own[3])) <= bounds_[queries[i]];
    }
    Index end = visit.end;
    for (Index i = 0; i < count; ++i) {
      interested_[end] = queries[i];
      end += reaches[i];
    }
    return end;
  }

  // Screens for all the queries first, and then takes one suspect at a time from a queue. Neither
  // loop has a branch that depends on the data and is often taken.
  INKSPREAD_INLINE void scan(NodeId leaf, Index begin, Index end) {
    Sketch::Suspects* last = suspects_.data();
    for (Index i = begin; i < end; ++i) {
      const Site query = interested_[i];
      if (sketch_.screen<kWidth>(leaf, query, point(query), bounds_[query], scratch_.data(), last))
        continue;
      std::copy_n(point(query), width(), walker_.query());
      walker_.scan(leaf, lists_[query]);
      if (bounds_[query] == kInfinity && lists_[query].is_full()) lists_[query].settle();
      bounds_[query] = lists_[query].bound();
    }
    while (last != suspects_.data()) {
      Sketch::Suspects* kept = suspects_.data();
      for (const Sketch::Suspects* next = kept; next != last; ++next) {
        Sketch::Suspects suspects = *next;
        offer(suspects.query, suspects.take_one());
        *kept = suspects;
        kept += suspects.bits != 0;
      }
      last = kept;
    }
  }

  INKSPREAD_INLINE void offer(Index query, Site site) {
    double sum = 0;
    for (Index column = 0; column < width(); ++column) {
      const double gap = tree_.sites().column(column)[site] - point(query)[column];
      sum += gap * gap;
    }
    lists_[query].offer(site, sum);
    bounds_[query] = lists_[query].bound();
  }

  const KdTree& tree_;
  const Sketch& sketch_;
  Walker<kWidth> walker_;
  // The queries and one box, row by row and padded with zeros.
  std::vector<double> points_;
  std::vector<double> box_;
  std::vector<float> scratch_;
  Buffer<NearestSites::Found> piles_;
  std::vector<NearestSites> lists_;
  std::array<double, KdTree::kMaxLeafSize> bounds_{};
  std::array<Sketch::Suspects, KdTree::kMaxLeafSize * KdTree::kMaxLeafSize / Sketch::kGroup>
      suspects_{};
  std::vector<Site> interested_;
  std::vector<Visit> pending_;
};

template <int kWidth>
void search_all(const KdTree& tree, Index scope, Neighbors& neighbors, Executor& executor) {
  const Sketch sketch(tree, executor);
  std::vector<std::optional<BlockSearch<kWidth>>> searches(executor.n_threads());
  executor.for_each_task(length(tree.leaves()), [&](Index position, int worker) {
    auto& search = searches[worker];
    if (!search) search.emplace(tree, sketch, neighbors.k);
    vectorized([&]() INKSPREAD_INLINE {
      search->run(tree.leaves()[position], scope, neighbors, executor);
    });
  });
}

}  // namespace

void search_by_blocks(const KdTree& tree, Index scope, Neighbors& neighbors, Executor& executor) {
  constexpr std::array kByWidth{search_all<4>, search_all<5>, search_all<6>,
                                search_all<7>, search_all<8>, search_all<0>};
  kByWidth.at(std::min<Index>(tree.n_columns(), 9) - 4)(tree, scope, neighbors, executor);
}

}  // namespace inkspread
