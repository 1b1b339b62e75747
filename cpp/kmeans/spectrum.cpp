#include "kmeans/spectrum.hpp"

namespace inkspread::kmeans {
namespace {

constexpr Index kLeadingAxes = 12;
constexpr int kPowerIterations = 4;
constexpr double kNegligibleVariance = 1e-20;

constexpr Index kPointsPerPiece = 8;
constexpr Index kMostPieces = 1024;
// Equal pieces of a line touch when their squared distance is 12 times their variance.
constexpr double kTouching = 24;
constexpr double kNearZero = 0.01;

constexpr Index kProbes = 64;
constexpr Index kFirstProbes = 12;
constexpr Index kProbesInGroups = 45;  // Up to half see a gap by chance.
constexpr Index kLeastGroup = 4;
constexpr Index kWideGap = 11;
constexpr double kEqualDistances = 1.0001;
constexpr double kWiderThanShells = 1.8;

double median(Vector values) {
  const auto middle = values.begin() + length(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Vector column_medians(const Points& points) {
  constexpr Index kEnough = 255;  // The points come in random order.
  Vector medians(points.width);
  Vector values(std::min(points.size(), kEnough));
  for (Index column = 0; column < points.n_columns; ++column) {
    for (Index point = 0; point < length(values); ++point) values[point] = points[point][column];
    medians[column] = median(values);
  }
  return medians;
}

// Orthonormal axes, widest first, found one by one and each taken out of `rest`.
std::vector<Vector> take_axes(Points& rest, bool& is_exhausted, Executor& executor) {
  const Vector zero(rest.width);
  // Few points span few directions, however many columns they have; those are all worth finding.
  const Index most =
      3 * rest.size() < rest.n_columns ? rest.size() : std::min(kLeadingAxes, rest.n_columns);
  std::vector<Vector> axes;
  while (true) {
    executor.checkpoint();
    const Partition whole(rest);
    is_exhausted = whole.clusters[0].squared_radius < kNegligibleVariance;
    if (is_exhausted || length(axes) == most) return axes;
    const int n_iterations = length(axes) < kLeadingAxes ? kPowerIterations : 0;
    const double* axis =
        axes.emplace_back(main_axis(whole, whole.clusters[0], n_iterations)).data();
    vectorized([&]() INKSPREAD_INLINE {
      for (Index point = 0; point < rest.size(); ++point) {
        const double position = position_along(axis, zero.data(), rest[point], rest.width);
        add_offset(rest[point], -position, zero.data(), axis, rest.width);
      }
    });
  }
}

// The upper triangle of L - kNearZero * D, for the graph's Laplacian L and degrees D.
Vector shifted_laplacian(const Partition& pieces, Executor& executor) {
  const Index size = pieces.size();
  Vector variances;
  for (const Cluster& piece : pieces.clusters) variances.push_back(piece.error / piece.weight);
  const double usual = median(variances);
  Vector matrix(size * size);
  Vector degrees(size);
  for (Index a = 0; a < size; ++a) {
    executor.checkpoint();
    vectorized([&]() INKSPREAD_INLINE {
      for (Index b = a + 1; b < size; ++b) {
        const double gap = squared_distance(pieces.clusters[a].mean.data(),
                                            pieces.clusters[b].mean.data(), pieces.points->width);
        if (gap / kTouching > std::max({variances[a], variances[b], usual})) continue;
        matrix[a * size + b] = -1;
        ++degrees[a];
        ++degrees[b];
      }
    });
    matrix[a * size + a] = degrees[a] - kNearZero * std::max(degrees[a], 1.0);
  }
  return matrix;
}

// By Sylvester's law of inertia, elimination meets one negative pivot per negative eigenvalue.
Index count_negative_eigenvalues(Vector matrix, Index size, Executor& executor) {
  Index count = 0;
  for (Index step = 0; step < size; ++step) {
    executor.checkpoint();
    const double* pivot_row = &matrix[step * size];
    count += pivot_row[step] < 0;
    if (pivot_row[step] == 0) continue;
    vectorized([&]() INKSPREAD_INLINE {
      for (Index row = step + 1; row < size; ++row) {
        if (pivot_row[row] == 0) continue;
        const double factor = pivot_row[row] / pivot_row[step];
        double* target = &matrix[row * size];
        for (Index i = row; i < size; ++i) target[i] -= factor * pivot_row[i];
      }
    });
  }
  return count;
}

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

Components principal_components(const Points& points, Executor& executor) {
  // The axes are those of the directions from the median, so that a remote row hides nothing.
  const Vector origin = column_medians(points);
  const Vector zero(points.width);
  Points rest = points;
  for (Index point = 0; point < points.size(); ++point) {
    add_offset(rest[point], -1, zero.data(), origin.data(), points.width);
    normalize(rest[point], points.width);
  }
  rest.add(points.weights[0]);  // The median itself, so that the axes span a space through it.
  bool is_lossless = false;
  const std::vector<Vector> axes = take_axes(rest, is_lossless, executor);

  Points scores(std::max<Index>(1, length(axes)));
  Points leading(std::min(scores.n_columns, kLeadingAxes));
  for (Index point = 0; point < points.size(); ++point) {
    executor.checkpoint();
    double* score = scores.add(points.weights[point]);
    for (const Vector& axis : axes) {
      *score++ = position_along(axis.data(), origin.data(), points[point], points.width);
    }
    std::copy_n(scores[point], leading.n_columns, leading.add(points.weights[point]));
  }
  if (!is_lossless || scores.n_columns == points.n_columns) return {std::move(leading), {}};
  return {std::move(leading), std::move(scores)};
}

Index count_loose_groups(const Points& points, Executor& executor) {
  Partition pieces(points);
  split_to(pieces, std::min(points.size() / kPointsPerPiece, kMostPieces), executor);
  return count_negative_eigenvalues(shifted_laplacian(pieces, executor), pieces.size(), executor);
}

Index count_small_groups(const Points& points, Index fewest, Executor& executor) {
  const Index largest = points.size() / fewest;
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
