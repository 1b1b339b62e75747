#include "semiden/published.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "base/radix_sort.hpp"
#include "semiden/open_sites.hpp"

namespace inkspread::semiden {
namespace {

constexpr std::int32_t kNoGroup = -1;

struct Keyed {
  double key;
  Site site;

  bool operator>(const Keyed& other) const {
    return std::pair(key, site) > std::pair(other.key, other.site);
  }
};

void sort_by_key(Buffer<Keyed>& items, Executor& executor) {
  radix_sort(items, 63, [](const Keyed& item) { return ordered_bits(item.key); }, executor);
}

// There can be thousands of levels, so none may look at every site. A site waits here until Eps
// reaches the radius that it last needed to be a core; as sites close, that radius can only grow.
class CoreQueue {
 public:
  CoreQueue(const Sites& sites, OpenSites& open, Executor& executor)
      : open_(open), min_points_(sites.k), executor_(executor), untried_(sites.size()) {
    in_order(sites.size(), executor, [&](Index i) {
      const auto site = static_cast<Site>(i);
      untried_[site] = {open.radius_holding(site, min_points_), site};
    });
    sort_by_key(untried_, executor);
  }

  // The open sites that are cores at this radius, densest first.
  Buffer<Keyed> take_cores(double eps, const Buffer<double>& density) {
    Buffer<Site> due;
    for (; next_ < length(untried_) && untried_[next_].key <= eps; ++next_) {
      due.push_back(untried_[next_].site);
    }
    for (; !retries_.empty() && retries_.top().key <= eps; retries_.pop()) {
      due.push_back(retries_.top().site);
    }
    radix_sort(due, 31, [](Site site) { return site; }, executor_);
    Buffer<Keyed> cores;
    in_order(length(due), executor_, [&](Index i) {
      if (!open_.contains(due[i])) return;
      if (i % 16 == 0) executor_.checkpoint();
      const double needed = open_.radius_holding(due[i], min_points_);
      if (needed <= eps) {
        cores.push_back({density[due[i]], due[i]});
      } else {
        retries_.push({needed, due[i]});
      }
    });
    sort_by_key(cores, executor_);
    return cores;
  }

 private:
  OpenSites& open_;
  Index min_points_;
  Executor& executor_;
  Buffer<Keyed> untried_;
  Index next_ = 0;
  std::priority_queue<Keyed, std::vector<Keyed>, std::greater<>> retries_;
};

class Expansion {
 public:
  Expansion(const Sites& sites, const Constraints& constraints, OpenSites& open, Executor& executor)
      : sites_(sites),
        constraints_(constraints),
        open_(open),
        executor_(executor),
        partition_{Buffer<Label>(sites.size(), kNoise), 0},
        is_core_(sites.size(), 0),
        group_at_(sites.size(), kNoGroup),
        barred_from_(constraints.n_groups(), kNoise) {
    // Equal rows may be in several groups. One stands for the site; enforcement sees to the rest.
    for (const auto& member : constraints.members()) {
      group_at_[sites.of_row[member.row]] = member.group;
    }
  }

  void run_level(const Buffer<Keyed>& cores, double eps) {
    for (const Keyed& core : cores) is_core_[core.site] = 1;
    for (const Keyed& core : cores) {
      if (open_.contains(core.site)) grow_cluster(core.site, eps);
    }
  }

  Partition finish() { return std::move(partition_); }

 private:
  void grow_cluster(Site seed, double eps) {
    cluster_ = static_cast<Label>(partition_.n_clusters++);
    cluster_class_ = kNoClass;
    invite(seed);
    for (Index step = 0; !frontier_.empty(); ++step) {
      if (step % 16 == 0) executor_.checkpoint();
      const Site core = frontier_.back();
      frontier_.pop_back();
      open_.find_within(core, eps, reached_);
      for (const Site site : reached_) {
        if (open_.contains(site)) invite(site);
      }
    }
    for (const Site site : skipped_) {
      if (partition_.labels[site] == kNoise) open_.reopen(site);
    }
    skipped_.clear();
  }

  void invite(Site site) {
    const std::int32_t group = group_at_[site];
    if (group == kNoGroup) return take(site);
    const ClassId known = constraints_.class_of(group);
    const bool other_class =
        known != kNoClass && cluster_class_ != kNoClass && known != cluster_class_;
    if (other_class || barred_from_[group] == cluster_) {
      // Closed for the rest of this cluster, so that it is not met again and again.
      open_.close(site);
      skipped_.push_back(site);
      return;
    }
    if (known != kNoClass) cluster_class_ = known;
    constraints_.for_each_rival(group, [&](Index rival) { barred_from_[rival] = cluster_; });
    constraints_.find_sites_of(group, sites_, tied_, executor_);
    for (const Site tied : tied_) {
      if (open_.contains(tied)) take(tied);
    }
  }

  void take(Site site) {
    open_.close(site);
    partition_.labels[site] = cluster_;
    if (is_core_[site] != 0) frontier_.push_back(site);
  }

  const Sites& sites_;
  const Constraints& constraints_;
  OpenSites& open_;
  Executor& executor_;
  Partition partition_;
  Buffer<char> is_core_;
  Buffer<std::int32_t> group_at_;
  std::vector<Label> barred_from_;
  Label cluster_ = kNoise;
  ClassId cluster_class_ = kNoClass;
  std::vector<Site> frontier_;
  std::vector<Site> reached_;
  Buffer<Site> tied_;
  std::vector<Site> skipped_;
};

}  // namespace

Partition expand_as_published(const Sites& sites, const DensityLevels& levels,
                              const Constraints& constraints, Executor& executor) {
  executor.stage("expanding clusters");
  OpenSites open(sites);
  CoreQueue queue(sites, open, executor);
  Expansion expansion(sites, constraints, open, executor);
  for (const double eps : levels.eps) {
    expansion.run_level(queue.take_cores(eps, levels.density), eps);
  }
  return expansion.finish();
}

}  // namespace inkspread::semiden
