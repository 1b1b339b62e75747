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

  template <class Value>
  Buffer<Value> for_rows(const Buffer<Value>& of_sites, Value missing, Executor& executor) const {
    Buffer<Value> values(of_row.size());
    in_parallel(length(values), executor, [&](Index row) {
      values[row] = of_row[row] == kNoSite ? missing : of_sites[of_row[row]];
    });
    return values;
  }
};

// Unless `is_exact`, many rows in many columns get approximate neighbours.
Sites find_sites(const Rows& rows, const Frame& frame, std::optional<Index> n_neighbors,
                 bool is_exact, Executor& executor);

}  // namespace inkspread::semiden
