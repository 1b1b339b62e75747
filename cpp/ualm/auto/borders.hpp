// Basins, the borders between them, and how both change as basins are joined into regions.
#pragma once

#include <vector>

#include "base/union_find.hpp"
#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// Neighbouring places in different basins.
struct Link {
  Site first;
  Site second;
  double length;
  double height;
  Index next;  // on the same border, or -1
};

struct Border {
  Site first;  // a basin on each side
  Site second;
  Index first_link = -1;
  Index last_link = -1;
  double contact = 0;  // the links, each weighted by how short it is
  double saddle = -HUGE_VAL;
  bool exists = true;
};

struct Region {
  double mass = 0;
  double peak = -HUGE_VAL;
  // Sums of mass times the places' values.
  double flatness = 0;
  double evenness = 0;
  double roughness = 0;
  double contact = 0;          // over all its borders
  double island_mass = 0;      // of all that it is in contact with, at any remove
  std::vector<Index> borders;  // may list some that no longer exist
};

class Territory {
 public:
  Territory(const Landscape& landscape, Executor& executor);

  Site region_of_basin(Site basin) { return joined_.find(basin); }
  Site region_of_place(Site place) { return joined_.find(basins_[place]); }
  const Buffer<Site>& basins() const { return basins_; }
  const std::vector<Region>& regions() const { return regions_; }
  const std::vector<Border>& borders() const { return borders_; }

  template <class Use>
  void for_each_link(const Border& border, Use&& use) const {
    for (Index link = border.first_link; link >= 0; link = links_[link].next) use(links_[link]);
  }

  // Joins the regions on both sides, and returns the result. Where both bordered a third region,
  // one border takes up the other, and is listed in `grown`.
  Site dissolve(Index border, std::vector<Index>& grown);

 private:
  void trace_borders(const Landscape& landscape, Executor& executor);
  void weigh_islands();
  Site across(const Border& border, Site region);

  Buffer<Site> basins_;
  std::vector<Region> regions_;
  UnionFind<Site> joined_;
  std::vector<Border> borders_;
  Buffer<Link> links_;
};

}  // namespace inkspread::ualm
