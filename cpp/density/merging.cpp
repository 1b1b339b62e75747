#include "density/merging.hpp"

#include <cassert>
#include <cmath>
#include <queue>
#include <utility>

#include "base/buckets.hpp"
#include "density/body.hpp"
#include "density/evidence.hpp"

namespace inkspread::density {
namespace {

// Added to the log cost of a merge that the votes are against, to put it after all others.
constexpr double kForbidden = 2000;

// Merges that are voted for follow those without evidence, so that votes are pooled first.
constexpr double kVoted = 0.5;

struct Link {
  Label ends[2];
  Border border;
  double evidence = 0;
  double pair_votes = 0;
  // The sizes of the ends when that was measured, or 0 if the border has grown since.
  Index measured_at[2] = {0, 0};
  std::int32_t version = 0;  // of its entry in the queue; -1 once the link is gone

  Label other_end(Label group) const { return ends[0] + ends[1] - group; }
};

// Links without evidence come first, the strongest first. Then the least evidence does.
struct Turn {
  float priority;
  std::int32_t link;
  std::int32_t version;

  bool operator<(const Turn& other) const {
    return priority != other.priority ? priority < other.priority : link > other.link;
  }
};

class Merger {
 public:
  Merger(const Cloud& cloud, const Basins& basins, Executor& executor)
      : cloud_(cloud),
        executor_(executor),
        group_of_(basins.of_point),
        groups_(basins.count),
        classes_(cloud.votes.classes.empty() ? 0 : basins.count),
        links_of_(basins.count),
        link_to_(basins.count, -1),
        dip_(cloud, group_of_) {
    describe_basins();
    link_basins();
    link_by_votes();
    for (Index link = 0; link < length(links_); ++link) enqueue(link);
  }

  Dendrogram run() {
    Dendrogram result;
    merge_while(result.merges, [&](const Link& link) {
      const Index n_upheld = length(groups_) - length(result.merges) - 1;
      return evidence_with_votes(link) <= std::max(least_evidence(cloud_, n_upheld),
                                                   kNegligible + (votes_on(link) > 0 ? kVoted : 0));
    });
    result.n_by_chance = length(result.merges);
    link_near_groups();
    merge_while(result.merges, [](const Link&) { return true; });
    assert(result.merges.size() + 1 == groups_.size());
    return result;
  }

 private:
  template <class Accepts>
  void merge_while(std::vector<Merge>& merges, Accepts accepts) {
    for (Index step = 0; !queue_.empty(); ++step) {
      if (step % 64 == 0) executor_.checkpoint();
      const Turn turn = queue_.top();
      queue_.pop();
      Link& link = links_[turn.link];
      if (turn.version != link.version) continue;
      // Priorities are brought up to date only here, as a growing group seldom raises them.
      if (bodies_.empty() && !falls_behind(link) && is_outdated(link)) measure(link);
      const bool is_next = !falls_behind(link);
      if (is_next && accepts(link)) {
        merges.push_back(merge(link));
      } else if (is_next && !remeasure_outdated()) {
        return;
      } else {
        enqueue(turn.link);
      }
    }
  }

  // No border is upheld on evidence that its groups have outgrown. Returns whether any had.
  bool remeasure_outdated() {
    bool found = false;
    for (Index id = 0; id < length(links_); ++id) {
      if (links_[id].version < 0 || !is_outdated(links_[id])) continue;
      executor_.checkpoint();
      measure(links_[id]);
      enqueue(id);
      found = true;
    }
    return found;
  }

  // Distinct groups go together by mass and distance, whether or not they touch.
  void link_near_groups() {
    std::vector<Label> names;
    bodies_.resize(groups_.size());
    for (Label name = 0; name < length(groups_); ++name) {
      if (!groups_[name].members.empty()) names.push_back(name);
      for (const Site point : groups_[name].members) {
        if (cloud_.density.is_stray[point] == 0) bodies_[name].add(cloud_, point);
      }
      if (bodies_[name].count == 0 && !groups_[name].members.empty())
        bodies_[name].add(cloud_, groups_[name].members[0]);
    }
    Points centers(length(names), cloud_.points.n_columns());
    for (Index column = 0; column < centers.n_columns(); ++column) {
      for (Index i = 0; i < length(names); ++i) {
        centers.column(column)[i] = bodies_[names[i]].center[column];
      }
    }
    Buffer<Site> site_of;
    const KdTree tree(std::move(centers), site_of, executor_);
    std::vector<Label> name_at(tree.size());
    for (Index i = 0; i < length(names); ++i) name_at[site_of[i]] = names[i];
    const Neighbors near = nearest_neighbors(tree, 5, executor_);
    in_order(tree.size(), executor_, [&](Index site) {
      with_links_marked(name_at[site], [&] {
        for (Index i = 0; i < near.k; ++i) link_between(name_at[site], name_at[near.of(site)[i]]);
      });
    });
    queue_ = {};
    for (Index id = 0; id < length(links_); ++id) {
      if (links_[id].version < 0) continue;
      enqueue(id);
    }
  }

  // The links of `own` must be marked.
  Link& link_between(Label own, Label other) {
    if (link_to_[other] < 0) {
      link_to_[other] = static_cast<std::int32_t>(links_.size());
      links_.push_back({{own, other}, {}});
      for (const Label end : {own, other}) links_of_[end].push_back(link_to_[other]);
    }
    return links_[link_to_[other]];
  }

  // Ward's criterion, with more weight on mass so that islets join first, and less for a border
  // that is barely upheld.
  double log_cost(const Link& link) const {
    const Body& one = bodies_[link.ends[0]];
    const Body& other = bodies_[link.ends[1]];
    const double squared = one.squared_distance(other) +
                           0.1 * (one.scatter + other.scatter) / (one.weight + other.weight);
    return 1.5 * -std::log(1 / one.weight + 1 / other.weight) + std::log(squared + 1e-300) +
           0.27 * std::log(std::min(evidence_with_votes(link) + 1, 40.0)) +
           (votes_on(link) < 0 ? kForbidden : 0);
  }

  void describe_basins() {
    const Buckets members(length(group_of_), length(groups_), executor_,
                          [&](Index point) { return group_of_[point]; });
    in_parallel(length(groups_), executor_, [&](Index basin) {
      Group& group = groups_[basin];
      group.members.assign(members[basin].begin(), members[basin].end());
      group.top.reserve(group.members.size());
      for (const Site point : group.members) {
        const float* affinities = cloud_.graph.affinities_of(point);
        group.volume += std::accumulate(affinities, affinities + cloud_.graph.k(), 0.0);
        group.dimension += cloud_.density.dimension[point] / length(group.members);
        group.top.push_back(static_cast<float>(cloud_.density.height[point]));
      }
      std::sort(group.top.rbegin(), group.top.rend());
      group.top.resize(std::min(length(group.top), Group::kTop));
    });
  }

  void link_basins() {
    const Graph& graph = cloud_.graph;
    const Density& density = cloud_.density;
    const auto add = [&](const Edge& edge, double affinity) {
      const Label own = group_of_[edge.from];
      const Label other = group_of_[edge.to];
      if (own == other) return;
      Border& border = link_between(own, other).border;
      border.edges.push_back(edge);
      border.affinity += affinity;
      const auto [light, heavy] = std::minmax(cloud_.weights[edge.from], cloud_.weights[edge.to]);
      if (heavy > 3 * light) border.mismatch += affinity * std::log(heavy / light);
      // An edge that is longer than its ends' radii crosses thinner ground than they stand on.
      const Site low = density.height[edge.from] < density.height[edge.to] ? edge.from : edge.to;
      if (density.height[low] <= border.saddle) return;
      const double stretch = edge.length / (1.4 * density.radius[low]);
      const double height = density.height[low] - (stretch > 1 ? std::log(stretch) : 0);
      border.saddle = std::max(border.saddle, height);
    };
    in_order(length(groups_), executor_, [&](Index basin) {
      with_links_marked(basin, [&] {
        for (const Site point : groups_[basin].members) {
          for (Index i = 0; i < graph.k(); ++i) {
            add({point, graph.neighbors.of(point)[i], graph.neighbors.distances_of(point)[i]},
                graph.affinities_of(point)[i]);
          }
        }
      });
    });
    for (const Edge& edge : graph.bridges) {
      with_links_marked(group_of_[edge.from], [&] { add(edge, 0); });
    }
  }

  void link_by_votes() {
    // Each vote goes to the list of its first basin, so that a basin's links are marked once.
    std::vector<Votes::Pair> pairs = cloud_.votes.pairs;
    std::vector<std::pair<Label, Site>> by_class;
    for (const auto& [point, known_class] : cloud_.votes.classes) {
      classes_[group_of_[point]].add(known_class, 1);
      by_class.emplace_back(known_class, point);
    }
    // Rows of one class have to meet even if they lie apart.
    std::sort(by_class.begin(), by_class.end());
    for (Index i = 0; i < length(by_class); ++i) {
      for (Index j = i + 1; j < std::min(i + 4, length(by_class)); ++j) {
        if (by_class[i].first != by_class[j].first) break;
        pairs.push_back({by_class[i].second, by_class[j].second, 0});
      }
    }
    const Buckets pairs_of(length(pairs), length(groups_), executor_,
                           [&](Index pair) { return group_of_[pairs[pair].first]; });
    in_order(pairs.empty() ? 0 : length(groups_), executor_, [&](Index basin) {
      with_links_marked(basin, [&] {
        for (const Index pair : pairs_of[basin]) {
          const Label other = group_of_[pairs[pair].second];
          if (other != basin) link_between(basin, other).pair_votes += pairs[pair].vote;
        }
      });
    });
  }

  double votes_on(const Link& link) const {
    const auto [one, other] = link.ends;
    return link.pair_votes + (classes_.empty() ? 0 : classes_[one].votes_with(classes_[other]));
  }

  // The majority of the votes overrules the geometry. A lone vote may be wrong, though, so it does
  // not cut off a small piece.
  double evidence_with_votes(const Link& link) const {
    const double votes = votes_on(link);
    const double own = link.border.edges.empty() ? kInfinity : link.evidence;
    if (votes > 0) return std::min(own, kNegligible + kVoted / votes);
    const auto size = [&](int end) { return length(groups_[link.ends[end]].members); };
    const double least = 0.3 * std::sqrt(cloud_.points.size());
    return votes < 0 && votes * votes * std::min(size(0), size(1)) >= least ? kInfinity : own;
  }

  // During work(), link_to_ gives the group's link to each other group, or -1.
  template <class Work>
  void with_links_marked(Index group, Work work) {
    std::vector<std::int32_t>& links = links_of_[group];
    const auto is_gone = [&](Index link) { return links_[link].version < 0; };
    links.erase(std::remove_if(links.begin(), links.end(), is_gone), links.end());
    for (const std::int32_t link : links) link_to_[links_[link].other_end(group)] = link;
    work();
    for (const std::int32_t link : links) link_to_[links_[link].other_end(group)] = -1;
  }

  float priority(const Link& link) const {
    if (!bodies_.empty()) return static_cast<float>(-log_cost(link));
    constexpr double kLast = 10000;  // below the strength of any link
    const double evidence = evidence_with_votes(link);
    if (evidence > kNegligible) return static_cast<float>(-kLast * evidence);
    // A mode that stands high above the border holds out longer, as by persistence.
    const double depth =
        std::min(groups_[link.ends[0]].top[0], groups_[link.ends[1]].top[0]) - link.border.saddle;
    return static_cast<float>(
        std::log(conductance(groups_[link.ends[0]], groups_[link.ends[1]], link.border)) -
        3 * std::min(depth, 100.0));
  }

  bool falls_behind(const Link& link) const {
    return !queue_.empty() && priority(link) < queue_.top().priority;
  }

  void enqueue(Index id) {
    queue_.push({priority(links_[id]), static_cast<std::int32_t>(id), ++links_[id].version});
  }

  bool is_outdated(const Link& link) const {
    const auto has_grown = [&](int end) {
      return 4 * length(groups_[link.ends[end]].members) > 5 * link.measured_at[end];
    };
    return !link.border.edges.empty() && (has_grown(0) || has_grown(1));
  }

  void measure(Link& link) {
    const Group& one = groups_[link.ends[0]];
    const Group& other = groups_[link.ends[1]];
    link.measured_at[0] = length(one.members);
    link.measured_at[1] = length(other.members);
    link.evidence = border_evidence(cloud_, one, other, link.border, dip_);
  }

  // For groups that share no edge: what the dip test would make of an empty gap between them.
  double evidence_of_gap(const Link& link) const {
    if (bodies_.empty()) return 0;
    const Body& one = bodies_[link.ends[0]];
    const Body& other = bodies_[link.ends[1]];
    const double distance = std::sqrt(one.squared_distance(other));
    const double breadth = one.radius() + other.radius() + 1e-9 * distance + 1e-300;
    return std::min(one.count, other.count) * std::log1p(distance / breadth);
  }

  Merge merge(Link& link) {
    auto [kept, absorbed] = link.ends;
    if (groups_[kept].members.size() < groups_[absorbed].members.size()) std::swap(kept, absorbed);
    double gap = kInfinity;
    for (const Edge& edge : link.border.edges) gap = std::min(gap, edge.length);
    const Merge record{kept,
                       absorbed,
                       link.border.edges.empty() ? evidence_of_gap(link) : link.evidence,
                       bodies_.empty() ? std::nan("") : log_cost(link),
                       link.border.saddle,
                       std::min(groups_[kept].top[0], groups_[absorbed].top[0]),
                       gap,
                       votes_on(link) > 0 && (link.border.edges.empty() || link.evidence > 10)};
    if (!classes_.empty()) classes_[kept].add(std::exchange(classes_[absorbed], {}));
    if (!bodies_.empty()) bodies_[kept].add(bodies_[absorbed]);
    retire(link);
    join_groups(groups_[kept], std::move(groups_[absorbed]), kept);
    for (const std::int32_t id : std::exchange(links_of_[absorbed], {})) {
      Link& moved = links_[id];
      if (moved.version < 0) continue;
      const Index twin = find_link(kept, moved.other_end(absorbed));
      if (twin < 0) {
        moved.ends[moved.ends[1] == absorbed] = kept;
        links_of_[kept].push_back(id);
      } else {
        join_links(links_[twin], moved);
        enqueue(twin);
      }
    }
    return record;
  }

  // Searches the shorter list, and drops from it the links that are gone.
  Index find_link(Label one, Label other) {
    if (links_of_[other].size() < links_of_[one].size()) std::swap(one, other);
    std::vector<std::int32_t>& links = links_of_[one];
    for (Index i = length(links) - 1; i >= 0; --i) {
      if (links_[links[i]].version < 0) {
        links[i] = links.back();
        links.pop_back();
      } else if (links_[links[i]].other_end(one) == other) {
        return links[i];
      }
    }
    return -1;
  }

  void join_groups(Group& kept, Group absorbed, Label name) {
    for (const Site point : absorbed.members) group_of_[point] = name;
    kept.members.insert(kept.members.end(), absorbed.members.begin(), absorbed.members.end());
    kept.dimension +=
        (absorbed.dimension - kept.dimension) * length(absorbed.members) / length(kept.members);
    kept.volume += absorbed.volume;
    float top[2 * Group::kTop];
    float* end = std::merge(kept.top.begin(), kept.top.end(), absorbed.top.begin(),
                            absorbed.top.end(), top, std::greater<>());
    kept.top.assign(top, std::min(end, top + Group::kTop));
  }

  static void join_links(Link& kept, Link& absorbed) {
    std::vector<Edge>& edges = kept.border.edges;
    kept.pair_votes += absorbed.pair_votes;
    if (edges.empty() || (!absorbed.border.edges.empty() && absorbed.evidence < kept.evidence)) {
      kept.evidence = absorbed.evidence;
    }
    if (edges.size() < absorbed.border.edges.size()) edges.swap(absorbed.border.edges);
    edges.insert(edges.end(), absorbed.border.edges.begin(), absorbed.border.edges.end());
    kept.border.mismatch += absorbed.border.mismatch;
    kept.border.affinity += absorbed.border.affinity;
    kept.border.saddle = std::max(kept.border.saddle, absorbed.border.saddle);
    kept.measured_at[0] = 0;
    retire(absorbed);
  }

  static void retire(Link& link) {
    link.version = -1;
    link.border = {};
  }

  const Cloud& cloud_;
  Executor& executor_;
  Buffer<Label> group_of_;
  std::vector<Group> groups_;
  std::vector<ClassCounts> classes_;
  std::vector<Body> bodies_;  // empty until only distinct groups are left
  std::vector<Link> links_;
  std::vector<std::vector<std::int32_t>> links_of_;
  std::vector<std::int32_t> link_to_;
  std::priority_queue<Turn> queue_;
  BorderDip dip_;
};

}  // namespace

Dendrogram merge_basins(const Cloud& cloud, const Basins& basins, Executor& executor) {
  executor.stage("building the cluster tree");
  return Merger(cloud, basins, executor).run();
}

Buffer<Label> groups_after(const std::vector<Merge>& merges, Index count, const Basins& basins,
                           bool with_voted) {
  Buffer<Label> of_basin(basins.count);
  std::iota(of_basin.begin(), of_basin.end(), 0);
  for (Index i = count - 1; i >= 0; --i) {
    if (with_voted || !merges[i].is_voted) of_basin[merges[i].absorbed] = of_basin[merges[i].kept];
  }
  Buffer<Label> of_point = basins.of_point;
  for (Label& group : of_point) group = of_basin[group];
  return of_point;
}

}  // namespace inkspread::density
