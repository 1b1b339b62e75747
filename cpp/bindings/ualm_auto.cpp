// UALM's automatic choices: the survey, the fine grid, and the clusters on it.
#include "bindings/areas.hpp"
#include "bindings/density.hpp"
#include "bindings/ualm_convert.hpp"
#include "ualm/auto/cell_clusters.hpp"
#include "ualm/auto/fine_grid.hpp"
#include "ualm/auto/painting.hpp"
#include "ualm/auto/survey.hpp"

namespace inkspread::bindings {
namespace {

using namespace ualm;
using namespace py::literals;

void register_fine_grid(py::module_& module) {
  module.def(
      "survey",
      [](const OwnedSource& source, const Runtime& runtime) {
        auto rows = compute(runtime, [&](Executor& executor) { return survey(source, executor); });
        const Index n_rows = length(rows) / source.dims();
        return to_numpy(std::move(rows), {n_rows, source.dims()});
      },
      "source"_a, "runtime"_a);

  py::class_<FineGrid>(module, "FineGrid")
      .def(py::init([](const Array<double>& sample, bool cubic, const Runtime& runtime) {
             const Rows rows = view_rows(sample);
             return compute(runtime, [&](Executor& executor) {
               return choose_fine_grid(rows, cubic, executor);
             });
           }),
           "sample"_a, "cubic"_a, "runtime"_a)
      .def_readonly("origins", &FineGrid::origins)
      .def_readonly("widths", &FineGrid::widths)
      .def_readonly("steps", &FineGrid::steps)
      .def_readonly("n_distinct", &FineGrid::n_distinct);
}

}  // namespace

void register_ualm_auto(py::module_& module) {
  register_fine_grid(module);

  module.def(
      "cluster_cells",
      [](const Counts& counts, const std::vector<double>& steps, double n_distinct,
         std::optional<double> least_weight, const Runtime& runtime) {
        if (counts.size() == 0) throw std::invalid_argument("there are no cells to cluster");
        auto [coarsening, tree] = compute(runtime, [&](Executor& executor) {
          auto found = cluster_cells(counts, steps, n_distinct, {{}, least_weight}, executor);
          const double width = choose_coarsening(found, executor);
          return std::pair(width, std::move(found));
        });
        py::dict arrays = export_tree(std::move(tree));
        arrays["coarsening"] = coarsening;
        return arrays;
      },
      "counts"_a, "steps"_a, "n_distinct"_a, "least_weight"_a, "runtime"_a);

  module.def(
      "paint_cells",
      [](const Counts& occupied, const Array<double>& points, const Array<double>& radii,
         const Runtime& runtime) {
        const auto by_point = to_buffer(radii, points.size() / occupied.cells.width);
        const double* first = points.data();
        return to_numpy(compute(runtime, [&](Executor& executor) {
          return paint_cells(occupied, first, by_point, executor);
        }));
      },
      "occupied"_a, "points"_a, "radii"_a, "runtime"_a);
}

}  // namespace inkspread::bindings
