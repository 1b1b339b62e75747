#include "semiden/noise.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "semiden/buckets.hpp"

namespace inkspread::semiden {
namespace {

using Sample = std::vector<float>;

// The sparseness of evenly spaced rows of a cluster, rising.
void sample_rows(const Terrain& terrain, Buckets::List sites, Sample& sample) {
  constexpr double kEnough = 4096;
  double rows = 0;
  for (const Index site : sites) rows += terrain.ground[site].rows;
  const double step = std::max(1.0, rows / kEnough);
  sample.clear();
  double passed = 0;
  for (const Index site : sites) {
    passed += terrain.ground[site].rows;
    while (length(sample) * step < passed) sample.push_back(terrain.ground[site].sparseness);
  }
  std::sort(sample.begin(), sample.end());
}

// A cluster's own tail thins out steadily, while background makes a second hump in the histogram of
// sparseness. Returns the number of rows before the dip between the two, or of all rows.
Index count_before_dip(const Sample& sample, double window) {
  constexpr Index kBinsPerWindow = 4;
  constexpr Index kBins = 160;
  const Index count = length(sample);
  const double start = sample[count / 50];
  std::vector<Index> before;
  for (Index bin = 0;
       bin < kBins && (bin <= kBinsPerWindow || before[bin - kBinsPerWindow] < count); ++bin) {
    const double edge = start + window * bin / kBinsPerWindow;
    before.push_back(std::lower_bound(sample.begin(), sample.end(), edge) - sample.begin());
  }
  const auto height = [&](Index bin) {
    return static_cast<double>(before[bin + kBinsPerWindow] - before[bin]);
  };
  const auto rises = [](double low, double high) {
    return high >= 1.3 * low && std::sqrt(high) - std::sqrt(low) >= 1.5;
  };
  Index peak = 0;
  Index dip = 0;
  for (Index bin = 1; bin + kBinsPerWindow < length(before); ++bin) {
    const bool has_fallen = height(peak) >= 2 * height(dip) && rises(height(dip), height(peak));
    if (has_fallen && rises(height(dip), height(bin))) return before[dip + kBinsPerWindow / 2];
    if (height(bin) > height(peak)) peak = dip = bin;
    if (height(bin) < height(dip)) dip = bin;
  }
  return count;
}

// Tukey's far fence, or the dip if that comes first. A flat cluster has a narrow range of densities
// and so a close fence, while a Gaussian keeps its tail.
double fence_of(const Sample& sample, double dimension) {
  constexpr double kRanges = 4;
  constexpr double kLeastRange = 0.3;
  const double scale = std::sqrt(std::max(1.0, dimension / 2));
  const Index count = count_before_dip(sample, 0.7 * scale);
  const double upper = sample[3 * count / 4];
  const double fence = upper + kRanges * std::max(kLeastRange * scale, upper - sample[count / 4]);
  return count == length(sample) ? fence
                                 : std::min(fence, (sample[count - 1] + sample[count]) / 2.0);
}

}  // namespace

Buffer<char> find_background(const Terrain& terrain, const Partition& partition,
                             Executor& executor) {
  const Index n_sites = length(terrain.ground);
  const Buckets members(n_sites, partition.n_clusters, executor,
                        [&](Index site) { return partition.labels[site]; });
  Buffer<char> is_background(n_sites, 0);
  const Index grain = ceil_div(partition.n_clusters * (1 << 14), n_sites);
  executor.for_each_range(partition.n_clusters, grain, [&](Index begin, Index end, int) {
    Sample sample;
    for (Index cluster = begin; cluster < end; ++cluster) {
      if (members[cluster].size() == 0) continue;
      sample_rows(terrain, members[cluster], sample);
      const double fence = fence_of(sample, terrain.dimension);
      for (const Index site : members[cluster]) {
        is_background[site] = terrain.ground[site].sparseness > fence;
      }
    }
  });
  return is_background;
}

}  // namespace inkspread::semiden
