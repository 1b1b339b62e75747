#include "ualm/auto/automatic.hpp"

#include <cmath>

#include "ualm/auto/place_labels.hpp"
#include "ualm/auto/quantile.hpp"

namespace inkspread::ualm {

Painting find_clusters(const Counts& fine, const Frame& frame, double least_weight,
                       Executor& executor) {
  if (fine.size() == 0) {
    return {1, 1, {std::make_shared<Field>(Field{CellTree(fine.cells.width), {}}), {}}};
  }
  const Patches patches = gather_patches(fine, frame, executor);
  const Landscape landscape(patches, executor);
  const Buffer<Label> labels = label_places(landscape, least_weight, executor);
  return paint_clusters(fine, patches, landscape, labels, executor);
}

double choose_radius(const Counts& fine, const Frame& frame, double min_samples,
                     Executor& executor) {
  if (fine.size() == 0) return 1;
  const Landscape landscape(gather_patches(fine, frame, executor), executor);
  std::vector<double> radii;
  radii.reserve(landscape.size());
  for (const Landscape::Place& place : landscape.places) radii.push_back(place.radius);
  // A place's radius is a mean distance; the edge of the mass that it covers lies farther out.
  const double edge = quantile(radii, 0.7) * (1 + 1 / landscape.dimension);
  const double wanted =
      min_samples > 0 ? 3 * min_samples / landscape.mean_weight : 2 * landscape.drop_mass;
  const double radius = edge * std::pow(wanted / landscape.drop_mass, 1 / landscape.dimension);
  // A narrower drop would part rounded values into stripes.
  return std::max({radius, 1.5 * *std::max_element(frame.steps.begin(), frame.steps.end()), 1.0});
}

}  // namespace inkspread::ualm
