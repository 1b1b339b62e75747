#include "semiden/merge.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/radix_sort.hpp"

namespace inkspread::semiden {
namespace {

// With more links than this, rounds are made larger so that there are few of them.
constexpr Index kManyLinks = 2000;

struct Candidate {
  // Falls as the urgency rises.
  std::uint32_t rank;
  std::int32_t link;
};

constexpr std::uint32_t kRefused = std::numeric_limits<std::uint32_t>::max();

// The most urgent of the links that may close, in order.
Buffer<Candidate> choose_links(const RegionGraph& graph, const Judge& judge, Executor& executor) {
  const Index n_links = length(graph.links);
  Buffer<Candidate> chosen(n_links);
  in_parallel(n_links, executor, [&](Index i) {
    const Link& link = graph.links[i];
    const auto urgency = judge.urgency(graph.regions[link.first], graph.regions[link.second], link);
    const auto rank =
        urgency ? static_cast<std::uint32_t>(ordered_bits(-*urgency) >> 32) : kRefused;
    chosen[i] = {rank, static_cast<std::int32_t>(i)};
  });
  const auto is_refused = [](Candidate candidate) { return candidate.rank == kRefused; };
  chosen.erase(std::remove_if(chosen.begin(), chosen.end(), is_refused), chosen.end());
  radix_sort(chosen, 32, [](Candidate candidate) { return candidate.rank; }, executor);
  const Index count = length(chosen);
  Index wanted = ceil_div(count, count < 200 ? 8 : 4);
  if (n_links > kManyLinks) wanted = std::max(wanted, n_links / (n_links > 50'000 ? 2 : 16));
  chosen.resize(std::min(count, wanted));
  return chosen;
}

// A region takes part in one join per round, as its other links are then out of date. In a large
// graph it may also take in much smaller regions, or a hub would need a round for each.
Buffer<RegionId> join(RegionGraph& graph, const Buffer<Candidate>& chosen, Executor& executor) {
  const bool has_hubs = length(graph.links) > kManyLinks;
  Buffer<RegionId> host_of(graph.regions.size());
  std::iota(host_of.begin(), host_of.end(), 0);
  Buffer<char> has_changed(graph.regions.size(), 0);
  in_order(length(chosen), executor, [&](Index i) {
    const Link& link = graph.links[chosen[i].link];
    const bool first_hosts = graph.regions[link.first].rows >= graph.regions[link.second].rows;
    const RegionId host_id = first_hosts ? link.first : link.second;
    const RegionId guest_id = first_hosts ? link.second : link.first;
    if (has_changed[guest_id] != 0 || host_of[host_id] != host_id) return;
    Region& host = graph.regions[host_id];
    const Region& guest = graph.regions[guest_id];
    const bool is_hub =
        has_hubs && host.rows >= 8 * guest.rows && host.majority.vote(guest.majority) >= 0;
    if (has_changed[host_id] != 0 && !is_hub) return;
    host.add(guest);
    host.width = std::max(host.width, link.weight);
    host_of[guest_id] = host_id;
    has_changed[host_id] = has_changed[guest_id] = 1;
  });
  return host_of;
}

// Regions that share a class need not be linked, so this gives each of them a link to the last.
void link_classmates(RegionGraph& graph, Executor& executor) {
  std::unordered_map<ClassId, RegionId> last_of_class;
  for (RegionId id = 0; id < length(graph.regions); ++id) {
    const Majority majority = graph.regions[id].majority;
    if (majority.lead == 0) continue;
    RegionId& last = last_of_class.try_emplace(majority.leader, id).first->second;
    graph.links.push_back({std::exchange(last, id), id});
  }
  combine_links(graph.links, length(graph.regions), executor);
}

// Drops the guests, and returns the new number of every old region.
Buffer<RegionId> contract(RegionGraph& graph, const Buffer<RegionId>& host_of, Executor& executor) {
  Buffer<RegionId> renamed(host_of.size());
  RegionId count = 0;
  in_order(length(host_of), executor, [&](Index id) {
    if (host_of[id] != id) return;
    graph.regions[count] = graph.regions[id];
    renamed[id] = count++;
  });
  for (Index id = 0; id < length(host_of); ++id) renamed[id] = renamed[host_of[id]];
  graph.regions.resize(count);
  for (Link& link : graph.links) {
    link.first = renamed[link.first];
    link.second = renamed[link.second];
  }
  combine_links(graph.links, count, executor);
  return renamed;
}

}  // namespace

Partition merge_regions(RegionGraph graph, const Judge& judge, Executor& executor) {
  std::vector<Buffer<RegionId>> rounds;
  const auto merge_all = [&] {
    for (Buffer<Candidate> chosen; !(chosen = choose_links(graph, judge, executor)).empty();) {
      rounds.push_back(contract(graph, join(graph, chosen, executor), executor));
    }
  };
  merge_all();
  const Index n_links = length(graph.links);
  link_classmates(graph, executor);
  if (length(graph.links) > n_links) merge_all();

  Partition partition{Buffer<Label>(graph.regions.size()), length(graph.regions)};
  std::iota(partition.labels.begin(), partition.labels.end(), 0);
  for (; !rounds.empty(); rounds.pop_back()) {
    for (RegionId& id : rounds.back()) id = partition.labels[id];
    partition.labels.swap(rounds.back());
  }
  return partition;
}

}  // namespace inkspread::semiden
