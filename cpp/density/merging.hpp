// Joins the basins two by two, the least distinct first, until one group is left.
#pragma once

#include <vector>

#include "density/basins.hpp"
#include "density/cloud.hpp"

namespace inkspread::density {

// A group is named by one of its basins, and after a merge by that of `kept`.
struct Merge {
  Label kept;
  Label absorbed;
  double evidence;
  double log_cost;  // by Ward's criterion, or NaN for a merge by chance
  double saddle;
  double peak;    // the lower of the two
  double gap;     // the border's shortest edge
  bool is_voted;  // for by what the user knows, against the evidence
};

struct Dendrogram {
  std::vector<Merge> merges;  // one fewer than there are basins
  // The first merges join what only chance had parted. They give the default cut.
  Index n_by_chance = 0;
};

Dendrogram merge_basins(const Cloud& cloud, const Basins& basins, Executor& executor);

// The group of each point after the first `count` merges.
Buffer<Label> groups_after(const std::vector<Merge>& merges, Index count, const Basins& basins,
                           bool with_voted = true);

}  // namespace inkspread::density
