#pragma once

#include <cstdint>
#include <vector>

#include "base/buckets.hpp"
#include "base/rows.hpp"
#include "semiden/sites.hpp"

namespace inkspread::semiden {

using ClassId = std::int32_t;
constexpr ClassId kNoClass = -1;

// What the caller knows. Pairs are two row positions each, within the table.
struct Knowledge {
  std::vector<Index> must_link;
  std::vector<Index> cannot_link;
  // Empty, or one per row. Classes count from 0.
  std::vector<ClassId> classes;
};

// That knowledge, closed: rows tied by must-links or by a class form a group.
class Constraints {
 public:
  // A row that something is known about.
  struct Member {
    Index row;
    std::int32_t group;
    // Its own entry in partial_labels.
    ClassId known_class;
  };
  // Two places in members().
  struct Pair {
    std::int32_t first;
    std::int32_t second;
  };

  // Throws std::invalid_argument, naming the rows, if the knowledge contradicts itself.
  Constraints(const Rows& rows, const Frame& frame, const Knowledge& knowledge, Executor& executor);

  bool empty() const { return members_.empty(); }
  const std::vector<Member>& members() const { return members_; }
  const std::vector<Pair>& must_links() const { return must_links_; }
  const std::vector<Pair>& cannot_links() const { return cannot_links_; }

  Index n_groups() const { return length(group_classes_); }

  ClassId class_of(Index group) const { return group_classes_[group]; }

  // One site per row of the group, in rising order and so not in that of the rows.
  void find_sites_of(Index group, const Sites& sites, Buffer<Site>& found,
                     Executor& executor) const;

  // Whether the group is known to be part of a cluster, unlike a row with cannot-links only.
  bool needs_cluster(Index group) const {
    return group_members_[group].size() > 1 || class_of(group) != kNoClass;
  }

  // Calls visit(group) for the far end of each cannot-link of this group.
  template <class Visit>
  void for_each_rival(Index group, Visit&& visit) const {
    for (const Index end : rival_ends_[group]) {
      visit(members_[member_at(cannot_links_, end ^ 1)].group);
    }
  }

  // Pair p has the ends 2p and 2p + 1.
  static std::int32_t member_at(const std::vector<Pair>& pairs, Index end) {
    return end % 2 == 0 ? pairs[end / 2].first : pairs[end / 2].second;
  }

 private:
  void collect(const Rows& rows, const Frame& frame, const Knowledge& knowledge,
               Executor& executor);
  std::vector<Pair> ties() const;
  [[noreturn]] void reject(Pair apart, const char* reason, Executor& executor) const;

  std::vector<Member> members_;
  std::vector<Pair> must_links_;
  std::vector<Pair> cannot_links_;
  std::vector<ClassId> group_classes_;
  Buckets group_members_;
  Buckets rival_ends_;
};

}  // namespace inkspread::semiden
