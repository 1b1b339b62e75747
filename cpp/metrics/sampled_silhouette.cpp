// Three things bound the work. Widths are taken at a sample of each cluster's rows. A large cluster
// is represented by a sample too. And a row tries only the few clusters with the least
// distance^2 + scatter^2, which is close to the square of its mean distance to them.
#include <memory>

#include "base/split_mix.hpp"
#include "metrics/search.hpp"
#include "metrics/silhouette.hpp"

namespace inkspread::metrics {
namespace {

constexpr Index kSampledRows = 10'000;
constexpr Index kRepresentatives = 4096;
constexpr Index kRivals = 8;
constexpr Index kQueriesPerTask = 128;

// One row from the stratum-th of n_strata equal stretches of `size` rows. The hash (SplitMix64's)
// keeps the choice from falling in step with a pattern in the rows' order.
Index pick_row(Index stratum, Index n_strata, Index size, Index seed) {
  const std::uint64_t bits = split_mix(static_cast<std::uint64_t>(seed) + stratum + 1);
  return (stratum * size + static_cast<Index>(bits % size)) / n_strata;
}

class Representatives {
 public:
  Representatives(const Clusters& clusters, Executor& executor)
      : clusters_(clusters), samples_(clusters.n_clusters()) {
    clusters.for_each_cluster(executor, [&](Index cluster, std::vector<double>& center) {
      const Columns members = clusters.members(cluster);
      if (members.n_rows <= kRepresentatives) return;
      Sample& sample = *(samples_[cluster] = std::make_unique<Sample>());
      sample.values.resize(kPitch * members.n_columns);
      for (Index i = 0; i < kRepresentatives; ++i) {
        const Index row =
            pick_row(i, kRepresentatives, members.n_rows, -clusters.starts[cluster + 1]);
        for (Index axis = 0; axis < members.n_columns; ++axis) {
          sample.values[axis * kPitch + i] = members.column(axis)[row];
        }
      }
      clusters.centers().copy_row(cluster, center.data());
      sample.shortfall = clusters.scatter(cluster) - mean_distance(center.data(), rows_of(sample));
    });
  }

  double mean_distance_to(Index cluster, const double* point) const {
    const Sample* sample = samples_[cluster].get();
    if (sample == nullptr) return mean_distance(point, clusters_.members(cluster));
    return std::max(0.0, mean_distance(point, rows_of(*sample)) + sample->shortfall);
  }

 private:
  // Not a power of two, at which the columns would compete for the same lines of the cache.
  static constexpr Index kPitch = kRepresentatives + 8;

  struct Sample {
    Buffer<double> values;
    // The sample's known error at the centre. Adding it accounts for far rows that were missed.
    double shortfall = 0;
  };

  Columns rows_of(const Sample& sample) const {
    return {sample.values.data(), kRepresentatives, clusters_.n_columns, kPitch};
  }

  const Clusters& clusters_;
  std::vector<std::unique_ptr<Sample>> samples_;
};

struct Query {
  Index cluster;
  Index row;
  double weight;
};

std::vector<Query> draw_queries(const Clusters& clusters, const ClusterTree& summaries) {
  std::vector<Query> queries;
  for (const Index cluster : summaries.order()) {
    const Index size = clusters.members(cluster).n_rows;
    if (size == 1) continue;
    const Index count = std::min(size, ceil_div(size * kSampledRows, clusters.n_rows()));
    for (Index stratum = 0; stratum < count; ++stratum) {
      queries.push_back({cluster, pick_row(stratum, count, size, clusters.starts[cluster]),
                         static_cast<double>(size) / count});
    }
  }
  return queries;
}

struct Rival {
  double square = kInfinity;
  Index cluster = -1;
};

// The clusters whose (centre, scatter) are nearest to (the row that `search` is aimed at, 0).
std::array<Rival, kRivals> find_rivals(const ClusterTree& summaries, Index own, const double* point,
                                       Search& search) {
  std::array<Rival, kRivals> rivals;
  const auto bound = [&](Index node) { return summaries.squared_distance_to_box(point, node); };
  search.minimize(rivals.back().square, bound, [&](Index leaf) {
    const double* squares = search.squares_to_leaf(leaf);
    for (Index i = 0; i < summaries.sites(leaf).n_rows; ++i) {
      const Index site = summaries.node(leaf).begin + i;
      for (const Label other : summaries.at(site)) {
        if (squares[i] >= rivals.back().square) break;
        if (other == own) continue;
        Index place = kRivals - 1;
        for (; place > 0 && rivals[place - 1].square > squares[i]; --place) {
          rivals[place] = rivals[place - 1];
        }
        rivals[place] = {squares[i], other};
      }
    }
  });
  return rivals;
}

}  // namespace

double sampled_silhouette(const Clusters& clusters, Executor& executor) {
  const Representatives representatives(clusters, executor);
  const ClusterTree summaries(clusters.centers_and_scatters(), executor);
  const std::vector<Query> queries = draw_queries(clusters, summaries);
  const auto weighted_width = [&](Index i, Search& search) {
    const Query& query = queries[i];
    const Columns members = clusters.members(query.cluster);
    const double* point = search.aim(members, query.row);
    double nearest = kInfinity;
    for (const Rival& rival : find_rivals(summaries, query.cluster, point, search)) {
      if (rival.cluster < 0) break;
      if (squared_distance(point, clusters.centers(), rival.cluster) >= nearest * nearest) continue;
      nearest = std::min(nearest, representatives.mean_distance_to(rival.cluster, point));
    }
    const double own = representatives.mean_distance_to(query.cluster, point);
    return query.weight * silhouette_width(own, members.n_rows, nearest);
  };
  const double allowance = allowance_per_row(clusters, false) * clusters.n_rows() / length(queries);
  return sum_over({summaries, length(queries), kQueriesPerTask, allowance}, executor,
                  weighted_width)
             .value /
         clusters.n_rows();
}

}  // namespace inkspread::metrics
