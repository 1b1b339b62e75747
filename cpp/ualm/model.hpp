// A fitted UALM: regions turned into numbered clusters, and the label of any cell.
// It never changes, so any number of threads may use it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ualm/label.hpp"
#include "ualm/nearest.hpp"

namespace inkspread::ualm {

class Model {
 public:
  // A region becomes a cluster if its own cells hold a positive weight of `min_size` or more.
  // With `counts_adopted`, the cells that it wins by ink in step 6 count too.
  // Cells whose region is kNoise count as not kept. Step 6 tries the `narrower` drops first.
  Model(std::shared_ptr<const Field> weights, Kernel kernel, std::shared_ptr<const Regions> regions,
        Outliers outliers, double min_size, Executor& executor, std::vector<Kernel> narrower = {},
        bool counts_adopted = false);

  Index n_clusters() const { return length(sizes_); }
  const std::vector<double>& sizes() const { return sizes_; }
  // The weight in all clusters' own cells, before step 6.
  double weight_before_adoption() const { return own_weight_; }
  // The final label of each occupied cell.
  const Buffer<Label>& occupied_labels() const { return occupied_labels_; }

  // The labels of any cells, after step 6 or, as the rules give them, before it.
  Buffer<Label> label(const CellTree& cells, bool adopt_outliers, Executor& executor) const;

  // By cluster, the first and then the last coordinates of the box around its occupied cells.
  CellTable boxes(Executor& executor) const;

  // The kept cells that belong to clusters, with their ink and their final labels.
  Regions clusters(Executor& executor) const;

  // The clusters' regions on `dark`, which holds their cells and empty ones. Each of those goes to
  // the region that would win it by ink in step 6, so it joins no two regions.
  Regions extended_to(std::shared_ptr<const Field> dark, Executor& executor) const;

 private:
  Buffer<Label> own_regions(const CellTree& cells, Executor& executor) const;
  void choose_members(const Buffer<Label>& regions, Executor& executor);
  void drop_small(Buffer<Label>& regions, Executor& executor) const;
  void adopt_in_reach(const CellTree& cells, const Members& members, Buffer<Label>& regions,
                      Executor& executor) const;
  void adopt(const CellTree& cells, Buffer<Label>& regions, Executor& executor) const;
  void turn_into_labels(Buffer<Label>& regions, Executor& executor) const;
  std::vector<double> weight_by_region(const Buffer<Label>& regions) const;

  std::shared_ptr<const Field> weights_;
  std::vector<Kernel> drops_;  // the widest last
  std::shared_ptr<const Regions> regions_;
  Outliers outliers_;
  std::vector<char> is_cluster_;
  double own_weight_ = 0;
  Members members_;
  std::optional<NearestMember> nearest_;
  std::vector<Label> label_of_region_;
  std::vector<double> sizes_;
  Buffer<Label> occupied_labels_;
};

}  // namespace inkspread::ualm
