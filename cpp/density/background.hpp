// Which points belong to no cluster: the even field around clusters, and lone far points.
#pragma once

#include "density/merging.hpp"

namespace inkspread::density {

struct Field {
  double level = -kInfinity;   // the height below which points are field
  double height = -kInfinity;  // their usual one
};

// One of each per point.
struct Background {
  std::vector<Field> field;
  Buffer<char> is_outlier;
};

// `group_of` gives each point's group in the default cut.
Background find_background(const Cloud& cloud, const Dendrogram& dendrogram,
                           const Buffer<Label>& group_of, bool may_have_field, Executor& executor);

}  // namespace inkspread::density
