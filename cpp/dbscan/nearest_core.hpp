#pragma once

#include "base/cpu.hpp"
#include "dbscan/space.hpp"

namespace inkspread::dbscan {

// Lexicographic order, which settles ties by the points alone.
INKSPREAD_INLINE inline bool precedes(const Points& sites, Site first, Site second) {
  for (Index column = 0; column < sites.n_columns(); ++column) {
    const double* values = sites.column(column);
    if (values[first] != values[second]) return values[first] < values[second];
  }
  return false;
}

// The rule for border rows and new rows alike, as a collector of the tree's walk. `least` starts
// as the limit on squared distances.
struct NearestCore {
  const Points* sites;
  double least;
  Site site;

  double bound() const { return least; }
  static bool skips(KdTree::NodeId /*node*/) { return false; }

  INKSPREAD_INLINE void offer(Site core, double squared) {
    if (squared == least && (site == kNoSite || precedes(*sites, core, site))) site = core;
    site = squared < least ? core : site;
    least = std::min(least, squared);
  }
};

}  // namespace inkspread::dbscan
