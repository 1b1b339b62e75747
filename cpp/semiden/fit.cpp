#include "semiden/fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/quantile.hpp"
#include "base/ranking.hpp"
#include "density/rounding.hpp"
#include "semiden/describe.hpp"
#include "semiden/enforce.hpp"
#include "semiden/published.hpp"
#include "semiden/robust.hpp"

namespace inkspread::semiden {
namespace {

// Eps is a sum of k distances, which this turns into three mean ones. Rows that repeat or were
// rounded stand for the space around them, which their Eps does not show.
Buffer<double> robust_reach(const Sites& sites, const DensityLevels& levels,
                            const std::vector<double>& steps, Executor& executor) {
  const Neighbors& neighbors = sites.neighbors;
  std::vector<double> radii{0};
  for (Index site = 0; site < sites.size() && neighbors.k > 0;
       site += ceil_div(sites.size(), 1024)) {
    radii.push_back(neighbors.distances_of(site)[neighbors.k - 1]);
  }
  const double rounding =
      std::sqrt(std::inner_product(steps.begin(), steps.end(), steps.begin(), 0.0)) / 2;
  const double typical = median(radii);
  Buffer<double> reach(sites.size());
  in_parallel(sites.size(), executor, [&](Index site) {
    const bool repeats = sites.repeats[site] > 1 && neighbors.k > 0;
    const double cell = repeats ? std::min(typical, neighbors.distances_of(site)[0]) : 0;
    reach[site] = 3 * levels.eps[levels.level[site]] / sites.k + cell + rounding;
  });
  return reach;
}

// Numbers the clusters by falling size, in the labels of both rows and sites.
void rank_clusters(Buffer<Label>& row_labels, Partition& partition, Executor& executor) {
  std::vector<Index> sizes(partition.n_clusters, 0);
  for (const Label label : row_labels) {
    if (label != kNoise) ++sizes[label];
  }
  const std::vector<Label> ranks = labels_by_falling_size(sizes);
  for (Buffer<Label>* labels : {&row_labels, &partition.labels}) {
    in_parallel(length(*labels), executor, [&](Index i) {
      if ((*labels)[i] != kNoise) (*labels)[i] = ranks[(*labels)[i]];
    });
  }
  partition.n_clusters -= std::count(sizes.begin(), sizes.end(), 0);
}

// The label of each row, with `partition` left holding that of each site.
Buffer<Label> label_as_published(const Sites& sites, const DensityLevels& levels,
                                 const Constraints& constraints, Index min_size,
                                 Partition& partition, Executor& executor) {
  partition = expand_as_published(sites, levels, constraints, executor);
  drop_small_clusters(partition, sites, min_size, executor);
  const std::vector<Label> of_groups = enforce(constraints, sites, 0, partition, executor);
  Buffer<Label> labels = sites.for_rows(partition.labels, kNoise, executor);
  for (const auto& member : constraints.members()) labels[member.row] = of_groups[member.group];
  rank_clusters(labels, partition, executor);
  return labels;
}

}  // namespace

Fit fit(const Rows& rows, const Knowledge& knowledge, const Settings& settings,
        Executor& executor) {
  const bool as_published = settings.algorithm == Algorithm::kPaper;
  Frame frame = settings.is_cosine ? Frame{settings.feature_weights, 1, true}
                                   : Frame::around(rows, settings.feature_weights);
  const Constraints constraints(rows, frame, knowledge, executor);
  Sites sites = find_sites(rows, frame, settings.n_neighbors, as_published, executor);
  DensityLevels levels = find_density_levels(sites, settings.algorithm, executor);

  Partition partition;
  Buffer<Label> labels;
  Buffer<double> reach(sites.size());
  std::optional<RobustTree> robust;
  if (as_published || sites.size() == 0) {
    labels = label_as_published(sites, levels, constraints, settings.min_cluster_size.value_or(1),
                                partition, executor);
    for (Index site = 0; site < sites.size(); ++site) reach[site] = levels.eps[levels.level[site]];
  } else {
    const std::vector<double> steps = density::rounding_steps(sites.tree.sites());
    robust = grow_robust_tree(sites, constraints, steps,
                              {settings.n_neighbors, settings.min_cluster_size}, executor);
    const density::ClusterTree& tree = robust->tree;
    partition = {std::move(robust->of_site), tree.hierarchy.size()};
    labels.resize(rows.n_rows);
    in_parallel(rows.n_rows, executor, [&](Index row) {
      labels[row] = robust->of_row[row] < 0 ? kNoise : tree.hierarchy.leaf_of[robust->of_row[row]];
    });
    reach = robust_reach(sites, levels, steps, executor);
  }

  executor.stage("labelling rows");
  for (double& density : levels.density) density /= frame.scale;
  for (double& eps : levels.eps) eps /= frame.scale;
  Buffer<double> density =
      sites.for_rows(levels.density, std::numeric_limits<double>::quiet_NaN(), executor);
  std::vector<double> bounds = find_bounds(rows, labels, partition.n_clusters, executor);
  std::vector<Index> densest = find_densest(labels, partition.n_clusters, density, sites, executor);
  return {robust ? std::move(robust->of_row) : std::move(labels),
          std::move(density),
          sites.for_rows(levels.level, -1, executor),
          std::move(levels.eps),
          std::move(densest),
          std::move(bounds),
          sites.k,
          rows.n_rows - sites.n_finite_rows,
          Predictor(std::move(frame), std::move(sites.tree), std::move(partition.labels),
                    std::move(reach)),
          std::move(robust)};
}

}  // namespace inkspread::semiden
