#include "kmeans/outliers.hpp"

namespace inkspread::kmeans {
namespace {

constexpr int kMostRounds = 8;
constexpr double kLightPiece = 0.05;  // Of the mean weight of a piece.
constexpr double kLightValue = 0.05;  // Of all the weight.

// A light piece, or one value, repeated or not, that is remote from all the rest.
bool is_speck(const Partition& pieces, Index index, double total_weight) {
  const Cluster& piece = pieces.clusters[index];
  const double usual_weight = total_weight / static_cast<double>(pieces.size());
  return piece.weight < kLightPiece * usual_weight ||
         (piece.members.size() == 1 &&
          piece.weight < std::max(usual_weight, kLightValue * total_weight) &&
          closest_to(pieces, index).cost > pieces.error());
}

Points drop_specks(Partition pieces, Index n_clusters, Executor& executor) {
  const Points& points = *pieces.points;
  const double total = pieces.clusters[0].weight;
  split_to(pieces, std::min(2 * n_clusters + 20, points.size() / 4), executor);
  std::vector<char> is_dropped(points.size());
  for (Index i = 0; i < pieces.size(); ++i) {
    if (!is_speck(pieces, i, total)) continue;
    for (const Index point : pieces.clusters[i].members) is_dropped[point] = 1;
  }
  Points kept(points.n_columns);
  for (Index point = 0; point < points.size(); ++point) {
    if (is_dropped[point]) continue;
    std::copy_n(points[point], points.width, kept.add(points.weights[point]));
  }
  return kept;
}

}  // namespace

Points without_specks(Points points, Index n_clusters, Executor& executor) {
  for (int round = 0; round < kMostRounds; ++round) {
    const Partition whole(points);
    Points kept = drop_specks(whole, n_clusters, executor);
    if (kept.size() < n_clusters) break;
    // Specks that held most of the error drew most of the splits, and may have hidden others.
    const bool may_be_more = Partition(kept).error() < whole.error() / 2;
    points = std::move(kept);
    if (!may_be_more) break;
  }
  return points;
}

double fence(const Partition& partition, const Cluster& cluster) {
  std::vector<Index> members = cluster.members;
  std::stable_sort(members.begin(), members.end(), [&](Index a, Index b) {
    return partition.distances[a] < partition.distances[b];
  });
  const auto quantile = [&](double share) {
    double rest = share * cluster.weight;
    auto member = members.begin();
    while ((rest -= partition.points->weights[*member]) > 0) ++member;
    return std::sqrt(partition.distances[*member]);
  };
  // Tukey's outer fence, with some room where the distances are all alike.
  const double lower = quantile(0.25);
  const double upper = quantile(0.75);
  return upper + std::max(3 * (upper - lower), upper / 4);
}

}  // namespace inkspread::kmeans
