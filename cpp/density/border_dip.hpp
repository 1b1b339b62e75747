// The evidence that the mass thins out across a border. It pools the whole border, so it finds
// shallow valleys, narrow gaps and necks, in any dimension.
#pragma once

#include <vector>

#include "density/cloud.hpp"
#include "density/dip.hpp"

namespace inkspread::density {

// Holds scratch space.
class BorderDip {
 public:
  // `group_of` gives each point's group at the time of a call.
  BorderDip(const Cloud& cloud, const Buffer<Label>& group_of);

  // `is_weak` says that few edges cross the border, which makes the costlier look worth taking.
  double evidence(const Group& one, const Group& other, const Border& border, bool is_weak);

 private:
  void gather(const Group& group, const Border& border, Index most, std::vector<Site>& near);
  bool is_straight() const;
  double tolerated_share(const Border& border, double dimension) const;
  double along_line(double share);
  double along_graph(const Border& border, double share);

  const Cloud& cloud_;
  const Buffer<Label>& group_of_;
  std::vector<Site> near_[2];
  std::vector<Reading> readings_[2];
  Buffer<Index> visited_;
  Index visit_ = 0;
  Buffer<double> distance_;
};

}  // namespace inkspread::density
