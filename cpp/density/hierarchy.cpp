#include "density/hierarchy.hpp"

#include <cassert>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "density/body.hpp"

namespace inkspread::density {
namespace {

// The points of a group that are not noise, and the field around them.
struct Foreground {
  Body body;
  double sum_of_heights = 0;
  double sum_of_dimensions = 0;
  Field field;
  Index n_noise = 0;

  void add(const Foreground& other) {
    n_noise += other.n_noise;
    body.add(other.body);
    sum_of_heights += other.sum_of_heights;
    sum_of_dimensions += other.sum_of_dimensions;
  }

  // The Poisson log-likelihood ratio of the points against a known, lower height.
  double contrast_with(double height) const {
    const auto count = static_cast<double>(body.count);
    const double log_ratio = sum_of_dimensions / count * (sum_of_heights / count - height);
    return log_ratio > 0 ? count * (log_ratio - 1 + std::exp(-log_ratio)) : 0;
  }
};

// What a merge does to its lighter side.
struct Outcome {
  bool is_absorbed_lighter;
  bool is_cluster;
  bool is_detached;
  bool is_default;
  double contrast;  // with the field, if it is a spot on one
};

// A basin of outliers that has the weight which the user asks of a cluster may be one.
Buffer<char> find_noise(const Cloud& cloud, const Basins& basins, const Background& background,
                        std::optional<double> least_weight) {
  std::vector<double> weights(basins.count, 0);
  Buffer<char> is_noise(cloud.points.size());
  for (Index point = 0; point < length(is_noise); ++point) {
    weights[basins.of_point[point]] += cloud.weights[point];
  }
  for (Index point = 0; point < length(is_noise); ++point) {
    const bool is_light = weights[basins.of_point[point]] < least_weight.value_or(kInfinity);
    is_noise[point] =
        static_cast<char>(cloud.density.height[point] < background.field[point].level ||
                          (background.is_outlier[point] != 0 && is_light));
  }
  return is_noise;
}

std::vector<Foreground> find_foregrounds(const Cloud& cloud, const Basins& basins,
                                         const Background& background,
                                         const Buffer<char>& is_noise) {
  std::vector<Foreground> foregrounds(basins.count);
  for (Index point = 0; point < cloud.points.size(); ++point) {
    Foreground& foreground = foregrounds[basins.of_point[point]];
    foreground.field = background.field[point];
    foreground.n_noise += is_noise[point];
    if (is_noise[point] != 0) continue;
    foreground.body.add(cloud, point);
    foreground.sum_of_heights += cloud.density.height[point];
    foreground.sum_of_dimensions += cloud.density.dimension[point];
  }
  return foregrounds;
}

// Leaves the merged group in `kept`.
Outcome apply(const Merge& merge, bool is_by_chance, Foreground& kept, Foreground& absorbed,
              std::optional<double> least_weight) {
  const bool is_absorbed_lighter = absorbed.body.weight <= kept.body.weight;
  if (!is_absorbed_lighter) std::swap(kept, absorbed);
  const Body& heavy = kept.body;
  const Body& light = absorbed.body;
  const Field field = kept.field;
  if (light.count == 0) {
    kept.add(absorbed);
    return {is_absorbed_lighter, false, false, false, 0};
  }

  const bool stands = least_weight ? light.weight >= *least_weight * (1 - 1e-9) : light.count >= 3;
  const bool is_minor = !stands || light.weight < 0.17 * heavy.weight;
  const double apart = std::min(merge.gap, std::sqrt(heavy.squared_distance(light)));
  // Few points may be only a piece of their cluster, and understate its breadth.
  const bool is_remote = heavy.count >= 8 && apart > (3.2 + 150.0 / heavy.count) * heavy.radius();
  const bool is_in_field = merge.saddle < field.level;
  // A stretch of field can be a group of its own, with a few points above the level by chance.
  const bool is_field =
      absorbed.n_noise > 15 * light.count && absorbed.contrast_with(field.height) < 20;
  // Noise is a truer name than its neighbour's for what lies out in the field, or far away.
  const bool is_detached =
      !merge.is_voted &&
      (is_field || (is_in_field && (is_by_chance || is_minor)) || (is_remote && is_minor));
  // A spot is parted from the rest nearer to the level of the field than to its own peak. Crowded
  // small ones may also touch above it, but on a line chance makes such valleys too.
  const double dimension = absorbed.sum_of_dimensions / static_cast<double>(light.count);
  const bool is_low = merge.saddle < field.level + std::min(0.7 * (merge.peak - field.level), 0.76);
  const bool is_crowded =
      heavy.count < 200 && dimension > 1.2 && dimension * (merge.peak - merge.saddle) > 0.4;
  const bool is_spot =
      stands && !merge.is_voted && is_low && (is_detached || !is_by_chance || is_crowded);
  const double contrast =
      is_spot ? absorbed.contrast_with(std::max(field.height, merge.saddle - 0.22)) : 0;
  const bool is_default =
      (!is_by_chance && !(is_field && is_detached)) || (is_remote && is_detached && least_weight);
  const Outcome outcome{is_absorbed_lighter, stands, is_detached, is_default, contrast};
  if (is_detached) absorbed = {{}, 0, 0, {}, absorbed.n_noise};
  kept.add(absorbed);
  return outcome;
}

// A field's density is known far better than a saddle's, so it vouches for fainter spots. The
// more spots there are, the fainter they may be, by Benjamini and Hochberg's rule.
void promote_spots(std::vector<Outcome>& outcomes, Index n_points) {
  std::vector<double> contrasts;
  for (const Outcome& outcome : outcomes) {
    if (outcome.contrast > 0) contrasts.push_back(outcome.contrast);
  }
  std::sort(contrasts.rbegin(), contrasts.rend());
  double bar = kInfinity;
  for (Index rank = 1; rank <= length(contrasts); ++rank) {
    const double needed = 0.56 + 1.1 * std::log1p(n_points / (8 * rank));
    if (contrasts[rank - 1] > needed) bar = needed;
  }
  // Where the plain spots are all far above that bar, one that barely passes is chance after all.
  const double sure = 2.2 * std::log(n_points);
  const auto n_sure =
      std::count_if(contrasts.begin(), contrasts.end(), [&](double one) { return one > sure; });
  if (n_sure > 0) bar = std::max(bar, std::min(0.07 * contrasts[n_sure / 2], 2 * sure));
  for (Outcome& outcome : outcomes) outcome.is_default |= outcome.contrast > bar;
}

}  // namespace

void Hierarchy::validate() const {
  bool is_valid = n_default >= std::min<Index>(1, size()) && n_default <= size();
  for (Index cluster = 0; cluster < size(); ++cluster) {
    const Label parent = splits[cluster].parent;
    is_valid &= cluster == 0 ? parent == kNoise : parent >= 0 && parent < cluster;
  }
  for (const Label leaf : leaf_of) is_valid &= leaf >= kNoise && leaf < size();
  if (!is_valid) throw std::invalid_argument("the cluster tree is no tree");
}

std::vector<Label> Hierarchy::cut(Index count) const {
  std::vector<Label> holders(size());
  for (Label cluster = 0; cluster < size(); ++cluster) {
    const Split& split = splits[cluster];
    const bool is_noise = split.is_detached || split.parent == kNoise;
    holders[cluster] = cluster < count ? cluster : is_noise ? kNoise : holders[split.parent];
  }
  return holders;
}

void Hierarchy::prune(const Buffer<double>& weight_of_point, double least) {
  std::vector<double> weights(size(), 0);
  for (Index point = 0; point < length(leaf_of); ++point) {
    if (leaf_of[point] != kNoise) weights[leaf_of[point]] += weight_of_point[point];
  }
  const auto stands = [&](Index cluster) {
    return weights[cluster] > 0 && weights[cluster] >= least * (1 - 1e-9);
  };
  enum Fate { kKept, kJoined, kDropped };
  std::vector<Fate> fates(size());
  for (Index cluster = size() - 1; cluster >= 0; --cluster) {
    const Split& split = splits[cluster];
    Fate& fate = fates[cluster];
    if (stands(cluster)) {
      fate = cluster == 0 || stands(split.parent) ? kKept : kJoined;
    } else {
      fate = cluster == 0 || split.is_detached ? kDropped : kJoined;
    }
    if (cluster > 0 && (fate == kJoined || !split.is_detached)) {
      weights[split.parent] += weights[cluster];
    }
  }
  std::vector<Label> renamed(size(), kNoise);
  Index n_kept = 0;
  for (Index cluster = 0, n_before = std::exchange(n_default, 0); cluster < size(); ++cluster) {
    Split split = splits[cluster];
    if (cluster > 0) split.parent = renamed[split.parent];
    if (fates[cluster] == kJoined) renamed[cluster] = split.parent;
    if (fates[cluster] != kKept) continue;
    assert(cluster == 0 || split.parent != kNoise);
    renamed[cluster] = static_cast<Label>(n_kept);
    splits[n_kept++] = split;
    n_default += cluster < n_before;
  }
  splits.resize(n_kept);
  for (Label& leaf : leaf_of) leaf = leaf == kNoise ? kNoise : renamed[leaf];
}

Hierarchy condense(const Cloud& cloud, const Basins& basins, const Dendrogram& dendrogram,
                   const Background& background, std::optional<double> least_weight) {
  const std::vector<Merge>& merges = dendrogram.merges;
  const Buffer<char> is_noise = find_noise(cloud, basins, background, least_weight);
  std::vector<Foreground> foregrounds = find_foregrounds(cloud, basins, background, is_noise);
  std::vector<Outcome> outcomes;
  outcomes.reserve(merges.size());
  for (const Merge& merge : merges) {
    outcomes.push_back(apply(merge, length(outcomes) < dendrogram.n_by_chance,
                             foregrounds[merge.kept], foregrounds[merge.absorbed], least_weight));
  }
  promote_spots(outcomes, cloud.points.size());

  Hierarchy tree{{{kNoise, 0, 0, false}}, 1, basins.of_point};
  for (const Outcome& outcome : outcomes) {
    if (outcome.is_cluster) tree.splits.emplace_back();
    tree.n_default += outcome.is_cluster && outcome.is_default;
  }
  std::vector<Label> cluster_of(basins.count, 0);
  // The clusters of the default cut come first.
  Label next[2] = {static_cast<Label>(tree.n_default), 1};
  for (Index i = length(merges) - 1; i >= 0; --i) {
    const Merge& merge = merges[i];
    const Outcome& outcome = outcomes[i];
    const Label heavy = cluster_of[merge.kept];
    Label light = outcome.is_detached ? kNoise : heavy;
    if (outcome.is_cluster) {
      light = next[outcome.is_default]++;
      Label parent = std::max(heavy, 0);
      while (parent > light) parent = tree.splits[parent].parent;
      tree.splits[light] = {parent, std::max(merge.evidence, outcome.contrast), merge.log_cost,
                            outcome.is_detached};
    }
    cluster_of[merge.absorbed] = outcome.is_absorbed_lighter ? light : heavy;
    cluster_of[merge.kept] = outcome.is_absorbed_lighter ? heavy : light;
  }
  for (Index point = 0; point < length(tree.leaf_of); ++point) {
    Label& leaf = tree.leaf_of[point];
    leaf = is_noise[point] != 0 ? kNoise : cluster_of[leaf];
  }
  return tree;
}

}  // namespace inkspread::density
