#include "kmeans/outliers.hpp"

namespace inkspread::kmeans {
namespace {

// As shares of the mean weight of a piece.
constexpr double kLightPiece = 0.05;
constexpr double kLightLonePoint = 0.3;

}  // namespace

Points without_specks(const Points& points, Index n_clusters, Executor& executor) {
  Partition pieces(points);
  const double total = pieces.clusters[0].weight;
  split_to(pieces, std::min(2 * n_clusters + 20, points.size() / 4), executor);
  const double usual = total / static_cast<double>(pieces.size());
  std::vector<char> is_speck(points.size());
  for (const Cluster& piece : pieces.clusters) {
    const double limit = piece.members.size() == 1 ? kLightLonePoint : kLightPiece;
    for (const Index point : piece.members) {
      is_speck[point] = static_cast<char>(piece.weight < limit * usual);
    }
  }
  Points kept(points.n_columns);
  for (Index point = 0; point < points.size(); ++point) {
    if (!is_speck[point]) std::copy_n(points[point], points.width, kept.add(points.weights[point]));
  }
  return kept.size() >= n_clusters ? kept : points;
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
