#include "semiden/constraints.hpp"

#include <stdexcept>
#include <string>

#include "base/radix_sort.hpp"
#include "base/union_find.hpp"

namespace inkspread::semiden {
namespace {

constexpr std::int32_t kNone = -1;

std::string describe_chain(const std::vector<Index>& rows) {
  constexpr Index kShownAtEachEnd = 15;
  std::string text = std::to_string(rows.front());
  for (Index i = 1; i < length(rows); ++i) {
    if (i < kShownAtEachEnd || i >= length(rows) - kShownAtEachEnd) {
      text += " - " + std::to_string(rows[i]);
    } else if (i == kShownAtEachEnd) {
      text += " - (" + std::to_string(length(rows) - 2 * kShownAtEachEnd) + " more)";
    }
  }
  return text;
}

}  // namespace

Constraints::Constraints(const Rows& rows, const Frame& frame, const Knowledge& knowledge,
                         Executor& executor) {
  executor.stage("checking constraints");
  collect(rows, frame, knowledge, executor);

  UnionFind<std::int32_t> tied(length(members_));
  const std::vector<Pair> all_ties = ties();
  in_order(length(all_ties), executor,
           [&](Index i) { tied.unite(all_ties[i].first, all_ties[i].second); });
  std::vector<std::int32_t> class_witness;
  in_order(length(members_), executor, [&](Index place) {
    const auto id = static_cast<std::int32_t>(place);
    Member& member = members_[id];
    if (tied.find(id) == id) {
      member.group = static_cast<std::int32_t>(n_groups());
      group_classes_.push_back(kNoClass);
      class_witness.push_back(kNone);
    }
    member.group = members_[tied.find(id)].group;
    if (member.known_class == kNoClass || member.known_class == class_of(member.group)) return;
    if (class_of(member.group) != kNoClass) {
      reject({class_witness[member.group], id}, "have different partial_labels", executor);
    }
    group_classes_[member.group] = member.known_class;
    class_witness[member.group] = id;
  });
  in_order(length(cannot_links_), executor, [&](Index i) {
    const Pair pair = cannot_links_[i];
    if (members_[pair.first].group == members_[pair.second].group) {
      reject(pair, "are cannot-linked", executor);
    }
  });

  group_members_ = Buckets(length(members_), n_groups(), executor,
                           [&](Index member) { return members_[member].group; });
  rival_ends_ = Buckets(2 * length(cannot_links_), n_groups(), executor,
                        [&](Index end) { return members_[member_at(cannot_links_, end)].group; });
}

void Constraints::find_sites_of(Index group, const Sites& sites, Buffer<Site>& found,
                                Executor& executor) const {
  found.clear();
  for (const Index member : group_members_[group])
    found.push_back(sites.of_row[members_[member].row]);
  if (found.size() > 1) radix_sort(found, 31, [](Site site) { return site; }, executor);
}

// A row that is not finite is noise: that keeps its cannot-links, and its class is ignored.
void Constraints::collect(const Rows& rows, const Frame& frame, const Knowledge& knowledge,
                          Executor& executor) {
  if (knowledge.must_link.empty() && knowledge.cannot_link.empty() && knowledge.classes.empty()) {
    return;
  }
  Buffer<std::int32_t> member_of_row(rows.n_rows, kNone);
  const auto member_for = [&](Index row) {
    if (member_of_row[row] == kNone) {
      member_of_row[row] = static_cast<std::int32_t>(members_.size());
      members_.push_back({row, kNone, kNoClass});
    }
    return member_of_row[row];
  };
  in_order(length(knowledge.classes), executor, [&](Index row) {
    if (knowledge.classes[row] == kNoClass || !frame.is_finite(rows, row)) return;
    const std::int32_t member = member_for(row);
    members_[member].known_class = knowledge.classes[row];
  });
  in_order(length(knowledge.must_link) / 2, executor, [&](Index pair) {
    const Index first = knowledge.must_link[2 * pair];
    const Index second = knowledge.must_link[2 * pair + 1];
    for (const Index row : {first, second}) {
      if (frame.is_finite(rows, row)) continue;
      throw std::invalid_argument("must_link ties rows " + std::to_string(first) + " and " +
                                  std::to_string(second) + ", but row " + std::to_string(row) +
                                  " holds NaN or infinity, or has no direction.");
    }
    if (first != second) must_links_.push_back({member_for(first), member_for(second)});
  });
  in_order(length(knowledge.cannot_link) / 2, executor, [&](Index pair) {
    const Index first = knowledge.cannot_link[2 * pair];
    const Index second = knowledge.cannot_link[2 * pair + 1];
    if (first == second) {
      throw std::invalid_argument("cannot_link parts row " + std::to_string(first) +
                                  " from itself.");
    }
    if (frame.is_finite(rows, first) && frame.is_finite(rows, second)) {
      cannot_links_.push_back({member_for(first), member_for(second)});
    }
  });
}

// The must-links, and one tie from each row of a class to the first row of that class.
std::vector<Constraints::Pair> Constraints::ties() const {
  std::vector<Pair> all = must_links_;
  std::vector<std::int32_t> first_of_class;
  for (std::int32_t id = 0; id < length(members_); ++id) {
    const ClassId known = members_[id].known_class;
    if (known == kNoClass) continue;
    if (known >= length(first_of_class)) first_of_class.resize(known + 1, kNone);
    if (first_of_class[known] == kNone) first_of_class[known] = id;
    all.push_back({first_of_class[known], id});
  }
  return all;
}

// Finds a shortest chain of ties between the two, breadth first.
void Constraints::reject(Pair apart, const char* reason, Executor& executor) const {
  const std::vector<Pair> all = ties();
  const Buckets ends(2 * length(all), length(members_), executor,
                     [&](Index end) { return member_at(all, end); });
  std::vector<std::int32_t> next_step(members_.size(), kNone);
  std::vector<std::int32_t> queue{apart.second};
  for (Index head = 0; next_step[apart.first] == kNone; ++head) {
    for (const Index end : ends[queue[head]]) {
      const std::int32_t other = member_at(all, end ^ 1);
      if (next_step[other] != kNone) continue;
      next_step[other] = queue[head];
      queue.push_back(other);
    }
  }
  std::vector<Index> chain{members_[apart.first].row};
  for (std::int32_t id = apart.first; id != apart.second;) {
    id = next_step[id];
    chain.push_back(members_[id].row);
  }
  throw std::invalid_argument(
      "The constraints contradict each other: rows " + std::to_string(chain.front()) + " and " +
      std::to_string(chain.back()) + " " + reason +
      ", but must-links or shared labels tie the chain " + describe_chain(chain) + ".");
}

}  // namespace inkspread::semiden
