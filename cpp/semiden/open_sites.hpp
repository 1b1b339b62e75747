#pragma once

#include <vector>

#include "neighbors/walk.hpp"
#include "semiden/sites.hpp"

namespace inkspread::semiden {

// The sites that no cluster has taken. Queries skip every branch of the tree that has none left, so
// an expansion meets each site once however large its radius, and needs no lists of neighbours.
class OpenSites {
 public:
  explicit OpenSites(const Sites& sites);

  bool contains(Site site) const { return is_open_[site] != 0; }
  void close(Site site);
  void reopen(Site site);

  // The least radius around `site` that holds n_rows open rows, its own included, or infinity.
  double radius_holding(Site site, Index n_rows);

  // Replaces `found` by the open sites within `radius` of `site`.
  void find_within(Site site, double radius, std::vector<Site>& found);

 private:
  struct Nearest;
  struct Within;

  const Sites& sites_;
  Walker<> walker_;
  Buffer<char> is_open_;
  Buffer<KdTree::NodeId> leaf_;
  // For a leaf its open sites, and for another node its children that have any.
  Buffer<std::int32_t> n_open_;
  std::vector<double> nearest_;
};

}  // namespace inkspread::semiden
