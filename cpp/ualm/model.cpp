#include "ualm/model.hpp"

#include <utility>

#include "base/ranking.hpp"
#include "ualm/neighbor_walk.hpp"
#include "ualm/numbering.hpp"

namespace inkspread::ualm {
namespace {

// Replaces the noise among `regions` with what find(the tree of those cells) returns.
template <class Find>
void fill_noise(const CellTree& cells, Buffer<Label>& regions, Executor& executor, Find find) {
  const auto is_stray = [&](CellId cell) { return regions[cell] == kNoise; };
  const Buffer<CellId> strays = select_cells(cells.size(), is_stray, executor);
  if (strays.empty()) return;
  const Buffer<Label> found = find(cells.subset(strays, executor));
  for (Index i = 0; i < length(strays); ++i) regions[strays[i]] = found[i];
}

}  // namespace

Model::Model(std::shared_ptr<const Field> weights, Kernel kernel,
             std::shared_ptr<const Regions> regions, Outliers outliers, double min_size,
             Executor& executor, std::vector<Kernel> narrower, bool counts_adopted)
    : weights_(std::move(weights)),
      drops_(std::move(narrower)),
      regions_(std::move(regions)),
      outliers_(outliers) {
  drops_.push_back(std::move(kernel));
  Label last_region = kNoise;
  for (const Label region : regions_->of_cell) last_region = std::max(last_region, region);
  is_cluster_.resize(Index{last_region} + 1);

  Members own{weights_, own_regions(weights_->cells, executor)};
  Buffer<Label> found = own.regions;
  const std::vector<double> own_weights = weight_by_region(found);
  std::vector<double> counted = own_weights;
  if (counts_adopted && outliers_ != Outliers::kKeep) {
    adopt_in_reach(weights_->cells, own, found, executor);
    counted = weight_by_region(found);
    // Only the cells of the regions that are now dropped have to search again.
    relabel(found, executor, [](Label region) { return region == kNoise ? kBackground : region; });
  }
  for (Index region = 0; region < length(own_weights); ++region) {
    is_cluster_[region] = own_weights[region] > 0 && counted[region] >= min_size;
    if (is_cluster_[region]) own_weight_ += own_weights[region];
  }
  drop_small(found, executor);

  if (outliers_ != Outliers::kKeep) {
    drop_small(own.regions, executor);
    choose_members(own.regions, executor);
    adopt(weights_->cells, found, executor);
  }

  const std::vector<double> final_weights = weight_by_region(found);
  label_of_region_ = labels_by_falling_size(final_weights);
  sizes_.resize(std::count(is_cluster_.begin(), is_cluster_.end(), 1));
  for (Index region = 0; region < length(final_weights); ++region) {
    if (is_cluster_[region]) sizes_[label_of_region_[region]] = final_weights[region];
  }
  turn_into_labels(found, executor);
  occupied_labels_ = std::move(found);
}

Buffer<Label> Model::label(const CellTree& cells, bool adopt_outliers, Executor& executor) const {
  Buffer<Label> found = own_regions(cells, executor);
  drop_small(found, executor);
  if (adopt_outliers && outliers_ != Outliers::kKeep) adopt(cells, found, executor);
  turn_into_labels(found, executor);
  return found;
}

CellTable Model::boxes(Executor& executor) const {
  const CellTree& cells = weights_->cells;
  const int dims = cells.dims();
  CellTable boxes(2 * dims, n_clusters());
  for (Index label = 0; label < n_clusters(); ++label) {
    std::fill_n(std::fill_n(boxes[label], dims, kCoordLimit), dims, -kCoordLimit);
  }
  const auto widen = [&](const Coord* prefix, Index begin, Index end) {
    for (Index cell = begin; cell < end; ++cell) {
      if (occupied_labels_[cell] == kNoise) continue;
      Coord* box = boxes[occupied_labels_[cell]];
      for (int axis = 0; axis < dims; ++axis) {
        const Coord coord = axis + 1 < dims ? prefix[axis] : cells.coords(axis)[cell];
        box[axis] = std::min(box[axis], coord);
        box[dims + axis] = std::max(box[dims + axis], coord);
      }
    }
  };
  for (Index first = 0; first < cells.size(); first += kCellGrain) {
    executor.checkpoint();
    cells.for_each_line(first, std::min(first + kCellGrain, cells.size()), widen);
  }
  return boxes;
}

Regions Model::clusters(Executor& executor) const {
  Buffer<Label> labels = regions_->of_cell;
  turn_into_labels(labels, executor);
  const auto is_kept = [&](CellId cell) { return labels[cell] != kNoise; };
  const Buffer<CellId> kept = select_cells(length(labels), is_kept, executor);
  if (kept.size() == labels.size()) return {regions_->ink, std::move(labels)};
  return {std::make_shared<Field>(regions_->ink->subset(kept, executor)),
          values_at(labels, kept, executor)};
}

Regions Model::extended_to(std::shared_ptr<const Field> dark, Executor& executor) const {
  Members own{weights_, own_regions(weights_->cells, executor)};
  drop_small(own.regions, executor);
  // An occupied cell that was not kept stays out, however dark.
  relabel(own.regions, executor, [](Label region) { return region < 0 ? kBackground : region; });
  Buffer<Label> found = look_up(dark->cells, weights_->cells, own.regions, kNoise, executor);
  adopt_in_reach(dark->cells, own, found, executor);
  relabel(found, executor, [](Label region) { return std::max(region, kNoise); });
  return {std::move(dark), std::move(found)};
}

void Model::choose_members(const Buffer<Label>& regions, Executor& executor) {
  const auto is_member = [](Label region) { return region >= 0; };
  const Index count = std::count_if(regions.begin(), regions.end(), is_member);
  // Leaving out the other cells pays only where they are many.
  if (outliers_ != Outliers::kNearest && 10 * count >= 8 * length(regions)) {
    members_ = {weights_, regions};
    return;
  }
  const Buffer<CellId> cells = select_cells(
      length(regions), [&](CellId cell) { return is_member(regions[cell]); }, executor);
  members_ = {std::make_shared<Field>(weights_->subset(cells, executor)),
              values_at(regions, cells, executor)};
  if (outliers_ == Outliers::kNearest && count > 0)
    nearest_.emplace(members_, drops_.back(), executor);
}

Buffer<Label> Model::own_regions(const CellTree& cells, Executor& executor) const {
  executor.stage("finding clusters");
  return look_up(cells, regions_->ink->cells, regions_->of_cell, kNoise, executor);
}

void Model::drop_small(Buffer<Label>& regions, Executor& executor) const {
  relabel(regions, executor,
          [&](Label region) { return region >= 0 && !is_cluster_[region] ? kNoise : region; });
}

void Model::adopt_in_reach(const CellTree& cells, const Members& members, Buffer<Label>& regions,
                           Executor& executor) const {
  for (const Kernel& drop : drops_) {
    fill_noise(cells, regions, executor, [&](const CellTree& strays) {
      return adopt_by_ink(strays, members, drop, outliers_ == Outliers::kMean, executor);
    });
  }
}

void Model::adopt(const CellTree& cells, Buffer<Label>& regions, Executor& executor) const {
  adopt_in_reach(cells, members_, regions, executor);
  if (nearest_) {
    std::replace(regions.begin(), regions.end(), kBackground, kNoise);
    fill_noise(cells, regions, executor,
               [&](const CellTree& strays) { return nearest_->regions_for(strays, executor); });
  }
}

void Model::turn_into_labels(Buffer<Label>& regions, Executor& executor) const {
  relabel(regions, executor,
          [&](Label region) { return region >= 0 ? label_of_region_[region] : kNoise; });
}

std::vector<double> Model::weight_by_region(const Buffer<Label>& regions) const {
  std::vector<double> sums(is_cluster_.size(), 0);
  for (Index cell = 0; cell < length(regions); ++cell) {
    if (regions[cell] >= 0) sums[regions[cell]] += weights_->values[cell];
  }
  return sums;
}

}  // namespace inkspread::ualm
