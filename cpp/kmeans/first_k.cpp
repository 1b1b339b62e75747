#include "kmeans/first_k.hpp"

namespace inkspread::kmeans {
namespace {

// Clusters that overlap show no sign of themselves until the splits have passed their number.
constexpr Index kLeastFirstK = 100;
constexpr Index kStepsPerDoubling = 4;
constexpr double kSlowing = 1.3;

constexpr Index kFewestSmallGroups = 512;
constexpr Index kProbes = 64;
constexpr Index kFirstProbes = 12;
constexpr Index kProbesInGroups = 45;  // Up to half see a gap by chance.
constexpr Index kLeastGroup = 4;
constexpr Index kWideGap = 11;
constexpr double kEqualDistances = 1.0001;
constexpr double kWiderThanShells = 1.8;

// The size of the group around a point: the count of points within a gap that is far wider than
// the mean spacing of as many points beyond it. 0 if there is no such gap. Of several, the widest
// for its distance counts: the others lie between the rings of groups further out.
Index group_size(const Points& points, Index probe, Index largest) {
  Vector distances(points.size());
  vectorized([&]() INKSPREAD_INLINE {
    for (Index point = 0; point < points.size(); ++point) {
      distances[point] = squared_distance(points[point], points[probe], points.width);
    }
  });
  const auto last = distances.begin() + 2 * largest + 1;
  std::partial_sort(distances.begin(), last, distances.end());
  std::transform(distances.begin(), last, distances.begin(), [](double d) { return std::sqrt(d); });
  Index best = 0;
  for (Index size = largest; size >= kLeastGroup; --size) {
    const double spacing = (distances[2 * size] - distances[size]) / static_cast<double>(size);
    const auto spacings = static_cast<double>(std::min(size, kWideGap));
    if (distances[size] - distances[size - 1] <= spacings * spacing) continue;
    // Rounded values lie in shells of equal distances, with narrow gaps between them.
    const bool is_shell = distances[size + 1] < kEqualDistances * distances[size];
    if (is_shell && distances[size] < kWiderThanShells * distances[size - 1]) continue;
    if (best == 0 ||
        distances[size] * distances[best - 1] > distances[best] * distances[size - 1]) {
      best = size;
    }
  }
  return best;
}

}  // namespace

// Splitting lowers the error quickly up to the number of clusters, and slowly after it. Gives the
// last k at which it slows down.
Index predict_k(const Points& points, Executor& executor) {
  executor.stage("predicting k");
  const Index most = std::min(points.size() / 2, 2 * kMostFound);
  Partition pieces(points);
  Vector errors;
  std::vector<Index> counts;
  Index predicted = kLeastFirstK;
  for (Index step = 0;; ++step) {
    const auto size =
        static_cast<Index>(0.5 * kLeastFirstK * std::exp2(1.0 * step / kStepsPerDoubling));
    if (size > most) return predicted;
    split_to(pieces, size, executor);
    errors.push_back(std::log(pieces.error()));
    // Strays use up splits too, but are no clusters.
    counts.push_back(
        std::count_if(pieces.clusters.begin(), pieces.clusters.end(),
                      [](const Cluster& piece) { return length(piece.members) >= kLeastGroup; }));
    if (step < 2 * kStepsPerDoubling) continue;
    const double middle = errors[step - kStepsPerDoubling];
    if (errors[step - 2 * kStepsPerDoubling] - middle > kSlowing * (middle - errors[step])) {
      predicted = std::max(predicted, counts[step - kStepsPerDoubling]);
    }
  }
}

Index count_small_groups(const Points& points, Executor& executor) {
  const Index largest = points.size() / kFewestSmallGroups;
  if (largest < kLeastGroup) return 0;
  std::vector<Index> sizes(kProbes);
  const auto probe = [&](Index first, Index count) {
    for_each_item(count, count * points.size() * points.width, executor,
                  [&](Index i, int) { sizes[first + i] = group_size(points, first + i, largest); });
  };
  probe(0, kFirstProbes);
  if (2 * std::count(sizes.begin(), sizes.begin() + kFirstProbes, 0) > kFirstProbes) return 0;
  probe(kFirstProbes, kProbes - kFirstProbes);
  sizes.erase(std::remove(sizes.begin(), sizes.end(), 0), sizes.end());
  if (length(sizes) < kProbesInGroups) return 0;
  Index sum = 0;
  for (const Index size : sizes) sum += points.size() / size;
  return sum / length(sizes);
}

}  // namespace inkspread::kmeans
