#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "neighbors/kd_tree.hpp"
#include "neighbors/knn.hpp"
#include "semiden/frame.hpp"

namespace inkspread::semiden {

constexpr Site kNoSite = -1;

// The distinct finite rows, how often each occurs, and its nearest neighbours among the others.
// Every later step works on sites in tree order, and so does not see the order of the rows.
struct Sites {
  KdTree tree;
  Buffer<Site> of_row;
  Buffer<std::int32_t> repeats;
  Neighbors neighbors;
  Index n_finite_rows;
  // Counts rows, so it may exceed neighbors.k.
  Index k;

  Index size() const { return tree.size(); }

  // Needs a site or more.
  std::vector<Index> varying_columns() const;
};

Sites find_sites(const Rows& rows, const Frame& frame, std::optional<Index> n_neighbors,
                 Executor& executor);

// The same rows with site i at moved[i]. new_site tells where each site went.
Sites move_sites(const Sites& sites, Points moved, Buffer<Site>& new_site, Executor& executor);

// Calls step(i) for i in [0, count), on all threads.
template <class Step>
void in_parallel(Index count, Executor& executor, Step&& step) {
  executor.for_each_range(count, 1 << 13, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) step(i);
  });
}

// Calls step(i) for i in [0, count), in order, and stays open to Ctrl-C.
template <class Step>
void in_order(Index count, Executor& executor, Step&& step) {
  for (Index i = 0; i < count; ++i) {
    if (i % (1 << 12) == 0) executor.checkpoint();
    step(i);
  }
}

}  // namespace inkspread::semiden
