// Hartigan's rule: a point moves if that lowers the error once both means have followed it. This
// gets past many of the places where Lloyd's rule stops, and cannot empty a cluster. Each round
// screens the clusters in parallel, and then checks and makes the moves one by one.
#include <optional>

#include "kmeans/partition.hpp"
#include "kmeans/tile.hpp"

namespace inkspread::kmeans {
namespace {

struct Move {
  Index member;  // A position in the cluster's list.
  Index target;
};

// What a point adds to the error of a cluster that it joins, over weight x squared distance.
double joining_factor(double cluster_weight, double weight) {
  return cluster_weight / (cluster_weight + weight);
}

// The same for what it saves by leaving; 0 if it is all of the cluster, to within rounding.
double leaving_factor(double cluster_weight, double weight) {
  const double rest = cluster_weight - weight;
  return rest > 1e-9 * cluster_weight ? cluster_weight / rest : 0;
}

bool has_moved(const Cluster& cluster, double tolerance) {
  return cluster.compared_at.empty() ||
         cluster.weight * squared_distance(cluster.mean.data(), cluster.compared_at.data(),
                                           length(cluster.mean)) >
             tolerance * cluster.error;
}

struct Screening {
  std::vector<Move> moves;
  Index work = 0;
};

// Space that one thread reuses.
struct alignas(64) Scratch {
  Tile tile;
  std::vector<Candidate> candidates;
  Nearest singly{};
};

// A tile costs the same however few of its lanes are used, so a few rows are taken one by one.
const Nearest& nearest_of(const Points& points, const Index* rows, Index count, Scratch& scratch,
                          Index& work) {
  const Index n_candidates = length(scratch.candidates);
  const Index tile_work = 500 + (kLanes * n_candidates + 4 * count) * (points.n_columns + 3);
  const Index single_work = count * n_candidates * (3 * points.width / 2 + 20);
  work += std::min(tile_work, single_work);
  if (tile_work < single_work) {
    scratch.tile.load_rows(rows, count);
    return scratch.tile.nearest(scratch.candidates);
  }
  Nearest& nearest = scratch.singly;
  vectorized([&]() INKSPREAD_INLINE {
    for (Index lane = 0; lane < count; ++lane) {
      nearest.best[lane] = kInfinity;
      for (const auto& [center, factor, number] : scratch.candidates) {
        const double bid = factor * squared_distance(points[rows[lane]], center, points.width);
        if (bid >= nearest.best[lane]) continue;
        nearest.best[lane] = bid;
        nearest.number[lane] = static_cast<double>(number);
      }
    }
  });
  return nearest;
}

// Finds the members of cluster `own` that seem better off in one of `others`.
void screen(const Partition& partition, Index own, const std::vector<Index>& others,
            Scratch& scratch, Screening& result) {
  const Points& points = *partition.points;
  const Cluster& cluster = partition.clusters[own];
  const double usual_weight = cluster.weight / static_cast<double>(cluster.members.size());
  // A mean over twice as far from ours as a point is cannot be nearer to that point.
  const double reach = 4 * leaving_factor(cluster.weight, usual_weight);

  std::vector<Candidate>& candidates = scratch.candidates;
  candidates.clear();
  double least_gap = kInfinity;
  vectorized([&]() INKSPREAD_INLINE {
    for (const Index target : others) {
      const Cluster& other = partition.clusters[target];
      const double factor = joining_factor(other.weight, usual_weight);
      const double gap =
          factor * squared_distance(cluster.mean.data(), other.mean.data(), points.width);
      if (gap >= reach * cluster.squared_radius || target == own) continue;
      candidates.push_back({other.mean.data(), factor, target});
      least_gap = std::min(least_gap, gap);
    }
  });
  result.moves.clear();
  result.work = 300 + length(others) * (2 * points.width + 30);
  if (candidates.empty()) return;

  result.work += 10 * length(cluster.members);
  for (Index next = 0; next < length(cluster.members);) {
    Index members[kLanes];
    Index rows[kLanes];
    Index count = 0;
    for (; next < length(cluster.members) && count < kLanes; ++next) {
      members[count] = next;
      rows[count] = cluster.members[next];
      count += reach * partition.distances[rows[count]] > least_gap;
    }
    const Nearest& nearest = nearest_of(points, rows, count, scratch, result.work);
    for (Index lane = 0; lane < count; ++lane) {
      const double factor = leaving_factor(cluster.weight, points.weights[rows[lane]]);
      if (nearest.best[lane] < factor * partition.distances[rows[lane]]) {
        result.moves.push_back({members[lane], nearest.candidate(lane)});
      }
    }
  }
}

inline INKSPREAD_INLINE bool move_if_better(const Points& points, Index point, Cluster& from,
                                            Cluster& to) {
  const Index width = points.width;
  const double weight = points.weights[point];
  const double* place = points[point];
  const double saved =
      leaving_factor(from.weight, weight) * squared_distance(place, from.mean.data(), width);
  const double added =
      joining_factor(to.weight, weight) * squared_distance(place, to.mean.data(), width);
  // The margin keeps rounding from passing a tied point back and forth.
  if (added >= saved * (1 - 1e-12) || from.members.size() == 1) return false;
  from.weight -= weight;
  to.weight += weight;
  add_offset(from.mean.data(), -weight / from.weight, from.mean.data(), place, width);
  add_offset(to.mean.data(), weight / to.weight, to.mean.data(), place, width);
  return true;
}

// Returns the clusters that changed.
std::vector<Index> make_moves(Partition& partition, const std::vector<Screening>& screenings) {
  std::vector<char> has_changed(partition.size());
  vectorized([&]() INKSPREAD_INLINE {
    for (Index own = 0; own < partition.size(); ++own) {
      Cluster& from = partition.clusters[own];
      const std::vector<Move>& moves = screenings[own].moves;
      partition.work += static_cast<double>(screenings[own].work);
      partition.charge(4 * length(moves));
      // Last first, so that filling a gap from the end disturbs no move still to come.
      for (auto move = moves.rbegin(); move != moves.rend(); ++move) {
        Cluster& to = partition.clusters[move->target];
        const Index point = from.members[move->member];
        if (!move_if_better(*partition.points, point, from, to)) continue;
        to.members.push_back(point);
        from.members[move->member] = from.members.back();
        from.members.pop_back();
        has_changed[own] = has_changed[move->target] = 1;
      }
    }
  });
  std::vector<Index> changed;
  for (Index i = 0; i < partition.size(); ++i) {
    if (has_changed[i]) changed.push_back(i);
  }
  return changed;
}

}  // namespace

void refine(Partition& partition, Effort effort, Executor& executor) {
  const Index n_clusters = partition.size();
  const Index values_per_cluster = partition.points->size() / n_clusters * partition.points->width;
  std::vector<Index> all(n_clusters);
  for (Index i = 0; i < n_clusters; ++i) all[i] = i;
  std::vector<Screening> screenings(n_clusters);
  std::vector<std::optional<Scratch>> scratch(executor.n_threads());
  for (int round = 0; round < effort.max_rounds && partition.work < effort.work_limit; ++round) {
    std::vector<Index> moved;
    for (const Index i : all) {
      Cluster& cluster = partition.clusters[i];
      if (!has_moved(cluster, effort.tolerance)) continue;
      cluster.compared_at = cluster.mean;
      moved.push_back(i);
    }
    if (moved.empty()) break;
    const Index work = length(moved) * (8 * values_per_cluster + n_clusters * kPadding);
    for_each_item(n_clusters, work, executor, [&](Index i, int worker) {
      if (!scratch[worker]) scratch[worker] = Scratch{{partition.points->rows(), 1}, {}};
      const bool is_moved = std::binary_search(moved.begin(), moved.end(), i);
      screen(partition, i, is_moved ? all : moved, *scratch[worker], screenings[i]);
    });
    const std::vector<Index> changed = make_moves(partition, screenings);
    for (const Index i : changed) partition.charge(2 * length(partition.clusters[i].members) + 10);
    for_each_item(length(changed), 2 * length(changed) * values_per_cluster, executor,
                  [&](Index i, int) { partition.measure(partition.clusters[changed[i]]); });
  }
  std::vector<Step>& history = partition.history;
  if (!history.empty() && history.back().n_clusters == n_clusters)
    history.back() = partition.step(history.back().is_split);
}

}  // namespace inkspread::kmeans
