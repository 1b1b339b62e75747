// UALM's automatic choices: the survey, the fine grid, the clusters on it, and cuts at one radius.
#include "bindings/areas.hpp"
#include "bindings/ualm_convert.hpp"
#include "ualm/auto/automatic.hpp"
#include "ualm/auto/frame.hpp"
#include "ualm/auto/peaks.hpp"
#include "ualm/auto/survey.hpp"

namespace inkspread::bindings {
namespace {

using namespace ualm;
using namespace py::literals;

void register_frame(py::module_& module) {
  module.def(
      "survey",
      [](const OwnedSource& source, const Runtime& runtime) {
        auto rows = compute(runtime, [&](Executor& executor) { return survey(source, executor); });
        const Index n_rows = length(rows) / source.dims();
        return to_numpy(std::move(rows), {n_rows, source.dims()});
      },
      "source"_a, "runtime"_a);

  py::class_<Frame>(module, "FineFrame")
      .def(py::init([](const Array<double>& sample, bool cubic, const Runtime& runtime) {
             const Rows rows = view_rows(sample);
             return compute(
                 runtime, [&](Executor& executor) { return choose_frame(rows, cubic, executor); });
           }),
           "sample"_a, "cubic"_a, "runtime"_a)
      .def_readonly("origins", &Frame::origins)
      .def_readonly("widths", &Frame::widths);
}

}  // namespace

void register_ualm_auto(py::module_& module) {
  register_frame(module);

  module.def(
      "find_clusters",
      [](const Counts& counts, const Frame& frame, double least_weight, const Runtime& runtime) {
        Painting found = compute(runtime, [&](Executor& executor) {
          return find_clusters(counts, frame, least_weight, executor);
        });
        return py::make_tuple(found.coarsening, found.radius, std::move(found.regions));
      },
      "counts"_a, "frame"_a, "least_weight"_a, "runtime"_a);

  module.def(
      "choose_radius",
      [](const Counts& counts, const Frame& frame, double min_samples, const Runtime& runtime) {
        return compute(runtime, [&](Executor& executor) {
          return choose_radius(counts, frame, min_samples, executor);
        });
      },
      "counts"_a, "frame"_a, "min_samples"_a, "runtime"_a);

  module.def(
      "cut_at_peaks",
      [](const Field& weights, const Grid& grid, const Kernel& kernel, Connectivity connectivity,
         bool occupied_only, double least_weight, const Runtime& runtime) {
        return compute(runtime, [&](Executor& executor) {
          return cut_at_peaks(weights, grid, kernel, connectivity, occupied_only, least_weight,
                              executor);
        });
      },
      "weights"_a, "grid"_a, "kernel"_a, "connectivity"_a, "occupied_only"_a, "least_weight"_a,
      "runtime"_a);
}

}  // namespace inkspread::bindings
