// What the user knows about which points belong together, as votes on merging two groups.
#pragma once

#include <utility>
#include <vector>

#include "neighbors/kd_tree.hpp"

namespace inkspread::density {

struct Votes {
  struct Pair {
    Site first;
    Site second;
    int vote;  // 1 for a must-link and -1 for a cannot-link
  };
  std::vector<Pair> pairs;
  std::vector<std::pair<Site, Label>> classes;  // a point, and the class of one of its rows
};

// How many known rows of each class a group has.
class ClassCounts {
 public:
  void add(Label known_class, double count) {
    auto at = std::lower_bound(counts_.begin(), counts_.end(), std::pair(known_class, 0.0));
    if (at == counts_.end() || at->first != known_class) at = counts_.insert(at, {known_class, 0});
    at->second += count;
    total_ += count;
    if (at->second > most_.second) most_ = *at;
  }

  void add(const ClassCounts& other) {
    for (const auto& [known_class, count] : other.counts_) add(known_class, count);
  }

  // The rows of the group with fewer of them vote, and all the same way: for merging if the
  // commonest class of the two groups is the same.
  double votes_with(const ClassCounts& other) const {
    return std::min(total_, other.total_) * (most_.first == other.most_.first ? 1 : -1);
  }

 private:
  std::vector<std::pair<Label, double>> counts_;
  std::pair<Label, double> most_{kNoise, 0};
  double total_ = 0;
};

}  // namespace inkspread::density
