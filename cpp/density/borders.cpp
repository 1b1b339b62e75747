#include "density/borders.hpp"

#include <tuple>

namespace inkspread::density {
namespace {

// The nearest neighbour in the group that wins the vote, or the point itself if that is its own.
Site choose_leader(const Graph& graph, Site point, const Buffer<Label>& group_of,
                   const Buffer<Label>& coarser) {
  const Site* neighbors = graph.neighbors.of(point);
  const auto votes_for = [&](Site member) {
    double votes = member == point ? 0.5 : 0;
    for (Index i = 0; i < graph.k(); ++i) {
      votes += group_of[neighbors[i]] == group_of[member] ? graph.affinities_of(point)[i] : 0;
    }
    return votes;
  };
  Site leader = point;
  double most = -1;
  for (Index i = 0; i < graph.k(); ++i) {
    const Site other = neighbors[i];
    const bool is_known = group_of[other] == group_of[point] || group_of[other] == group_of[leader];
    if (is_known || coarser[other] != coarser[point]) continue;
    if (most < 0) most = votes_for(point);
    if (const double votes = votes_for(other); votes > most) {
      most = votes;
      leader = other;
    }
  }
  return leader;
}

Buffer<Site> points_on_borders(const Graph& graph, const Buffer<Label>& group_of,
                               Executor& executor) {
  Buffer<Site> points(group_of.size());
  in_parallel(length(points), executor, [&](Index point) {
    const Site* neighbors = graph.neighbors.of(point);
    const auto differs = [&](Site other) { return group_of[other] != group_of[point]; };
    points[point] = std::any_of(neighbors, neighbors + graph.k() * 2 / 3, differs)
                        ? static_cast<Site>(point)
                        : -1;
  });
  points.erase(std::remove(points.begin(), points.end(), -1), points.end());
  return points;
}

}  // namespace

void smooth_borders(const Cloud& cloud, const Dendrogram& dendrogram, Basins& basins,
                    Executor& executor) {
  constexpr int kLevels = 2;
  constexpr int kRounds = 3;
  const Index size = length(basins.of_point);
  Buffer<Label> coarser(size, 0);
  Index n_groups = basins.count - dendrogram.n_by_chance;
  for (int level = 0; level < kLevels && n_groups <= basins.count;
       ++level, n_groups = 2 * n_groups + 6) {
    Buffer<Label> group_of = groups_after(dendrogram.merges, basins.count - n_groups, basins);
    const Buffer<Site> border = points_on_borders(cloud.graph, group_of, executor);
    Buffer<std::pair<Label, Label>> chosen(border.size());
    for (int round = 0; round < kRounds; ++round) {
      in_parallel(length(border), executor, [&](Index i) {
        const Site leader = choose_leader(cloud.graph, border[i], group_of, coarser);
        chosen[i] = {group_of[leader], basins.of_point[leader]};
      });
      for (Index i = 0; i < length(border); ++i) {
        std::tie(group_of[border[i]], basins.of_point[border[i]]) = chosen[i];
      }
    }
    coarser.swap(group_of);
  }
}

}  // namespace inkspread::density
