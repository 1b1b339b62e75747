#include "semiden/enforce.hpp"

#include <algorithm>
#include <cstdint>

#include "base/radix_sort.hpp"
#include "semiden/tally.hpp"

namespace inkspread::semiden {

std::vector<Label> enforce(const Constraints& constraints, const Sites& sites, Index n_voters,
                           Partition& partition, Executor& executor) {
  if (constraints.empty()) return {};
  executor.stage("enforcing constraints");
  const Index n_groups = constraints.n_groups();
  const Index most_clusters = partition.n_clusters + n_groups;
  Buffer<Label>& labels = partition.labels;
  Buffer<char> is_settled(sites.size(), 0);
  Tally tally(most_clusters);

  Buffer<Site> places;
  const auto count_votes = [&](Index group) {
    constraints.find_sites_of(group, sites, places, executor);
    if (!constraints.needs_cluster(group) && labels[places[0]] == kNoise) return;
    in_order(length(places), executor, [&](Index i) {
      const Site site = places[i];
      const Index own_votes = (n_voters + 1) * (is_settled[site] != 0 ? length(places) : 1);
      tally.propose(labels[site], static_cast<double>(own_votes));
      for (Index j = 0; j < n_voters; ++j) tally.propose(labels[sites.neighbors.of(site)[j]], 1);
    });
  };

  struct Turn {
    std::uint64_t key;
    Index group;
  };
  Buffer<Turn> turns(n_groups);
  for (Index group = 0; group < n_groups; ++group) {
    count_votes(group);
    const auto support = static_cast<std::uint64_t>(tally.take_best().score);
    turns[group] = {~support << 31 | static_cast<std::uint64_t>(places[0]), group};
  }
  radix_sort(turns, 64, [](const Turn& turn) { return turn.key; }, executor);

  std::vector<Label> chosen(n_groups, kNoise);
  std::vector<Index> barred_for(most_clusters, -1);
  std::vector<char> has_class(most_clusters, 0);
  for (const Turn& turn : turns) {
    const Index group = turn.group;
    const bool is_class = constraints.class_of(group) != kNoClass;
    constraints.for_each_rival(group, [&](Index rival) {
      if (chosen[rival] != kNoise) barred_for[chosen[rival]] = group;
    });
    const auto is_free = [&](Label cluster) {
      return barred_for[cluster] != group && !(is_class && has_class[cluster] != 0);
    };
    count_votes(group);
    Label cluster = tally.take_best(is_free).cluster;
    if (cluster == kNoise && constraints.needs_cluster(group)) {
      cluster = static_cast<Label>(partition.n_clusters++);
    }
    chosen[group] = cluster;
    if (is_class) has_class[cluster] = 1;
    for (const Site site : places) {
      if (is_settled[site] == 0) labels[site] = cluster;
      is_settled[site] = 1;
    }
  }
  return chosen;
}

}  // namespace inkspread::semiden
