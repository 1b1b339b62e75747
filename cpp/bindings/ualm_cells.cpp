// The part of UALM that works on cells: ink, regions, and the fitted model.
#include "bindings/areas.hpp"
#include "bindings/ualm_convert.hpp"
#include "ualm/model.hpp"
#include "ualm/narrow_paths.hpp"
#include "ualm/rules.hpp"
#include "ualm/spread.hpp"

namespace inkspread::bindings {
namespace {

using namespace ualm;
using namespace py::literals;

void register_options(py::module_& module) {
  py::register_exception<GridTooLarge>(module, "GridTooLarge", PyExc_ValueError);
  py::native_enum<Connectivity>(module, "Connectivity", "enum.Enum")
      .value("full", Connectivity::kFull)
      .value("face", Connectivity::kFace)
      .finalize();
  py::native_enum<Outliers>(module, "Outliers", "enum.Enum")
      .value("sum", Outliers::kSum)
      .value("mean", Outliers::kMean)
      .value("keep", Outliers::kKeep)
      .value("nearest", Outliers::kNearest)
      .finalize();
  py::native_enum<CenterPolicy>(module, "CenterPolicy", "enum.Enum")
      .value("mean", CenterPolicy::kMean)
      .value("max", CenterPolicy::kMax)
      .value("median", CenterPolicy::kMedian)
      .value("median_interval", CenterPolicy::kMedianInterval)
      .finalize();
}

void register_ink(py::module_& module) {
  py::class_<Kernel>(module, "Kernel")
      .def(py::init(&Kernel::drop), "radii"_a, "span"_a = std::numeric_limits<double>::infinity())
      .def("moment", &Kernel::moment, "power"_a);

  py::class_<Field, std::shared_ptr<Field>>(module, "Field")
      .def(py::init([](const Array<Coord>& coords, const Array<double>& values) {
             const CellTable cells = to_cells(coords);
             CellTree tree = compute(Runtime{1, py::none()}, [&](Executor& executor) {
               cells.validate();
               return CellTree(cells, executor);
             });
             return Field{std::move(tree), to_buffer(values, cells.size())};
           }),
           "cells"_a, "values"_a)
      .def("cells",
           [](const Field& field) {
             return to_numpy(compute(Runtime{1, py::none()}, [&](Executor& executor) {
               return field.cells.table(executor);
             }));
           })
      .def("ranges",
           [](const Field& field) {
             std::vector<std::pair<Coord, Coord>> ranges(field.cells.dims());
             for (int axis = 0; axis < field.cells.dims(); ++axis)
               ranges[axis] = field.cells.range(axis);
             return ranges;
           })
      .def("values", [](const Field& field) { return view_of(field.values, field); })
      .def("greatest", [](const Field& field) { return darkest(field.values); });

  module.def(
      "weigh",
      [](const Counts& counts, const Kernel& kernel, const Runtime& runtime) {
        return compute(runtime,
                       [&](Executor& executor) { return weigh(counts, kernel, executor); });
      },
      "counts"_a, "kernel"_a, "runtime"_a);

  const auto define_spread = [&](const char* name, auto function, const char* cut_name) {
    module.def(
        name,
        [function](const Field& weights, const Grid& grid, const Kernel& kernel, double cut,
                   const Runtime& runtime) {
          return compute(runtime, [&](Executor& executor) {
            return function(weights, grid, kernel, cut, executor);
          });
        },
        "weights"_a, "grid"_a, "kernel"_a, py::arg(cut_name), "runtime"_a);
  };
  define_spread("spread", &spread, "least_ink");
  define_spread("spread_above", &spread_above, "threshold");
  module.def(
      "keep_at_least",
      [](const Field& ink, double least_ink, const Runtime& runtime) {
        return compute(runtime,
                       [&](Executor& executor) { return keep_at_least(ink, least_ink, executor); });
      },
      "ink"_a, "least_ink"_a, "runtime"_a);

  module.def(
      "ink_at",
      [](const Counts& targets, const Field& weights, const Kernel& kernel,
         const std::vector<Kernel>& narrower, const Runtime& runtime) {
        return to_numpy(compute(runtime, [&](Executor& executor) {
          return ink_at(CellTree(targets.cells, executor), weights, kernel, narrower, executor);
        }));
      },
      "targets"_a, "weights"_a, "kernel"_a, "narrower"_a, "runtime"_a);

  module.def(
      "ink_on_occupied",
      [](const Field& weights, const Kernel& kernel, const Runtime& runtime) {
        return compute(runtime, [&](Executor& executor) {
          return ink_on_occupied(weights, kernel, executor);
        });
      },
      "weights"_a, "kernel"_a, "runtime"_a);
}

void register_regions(py::module_& module) {
  py::class_<Regions, std::shared_ptr<Regions>>(module, "Regions")
      .def(py::init([](std::shared_ptr<Field> ink, const Array<Label>& of_cell) {
             Regions regions{std::move(ink), {}};
             regions.of_cell = to_buffer(of_cell, regions.ink->cells.size());
             regions.validate();
             return regions;
           }),
           "ink"_a.none(false), "of_cell"_a)
      .def("ink",
           [](const Regions& regions) { return std::const_pointer_cast<Field>(regions.ink); })
      .def("of_cell", [](const Regions& regions) { return view_of(regions.of_cell, regions); });

  module.def(
      "label_components",
      [](const std::shared_ptr<Field>& ink, Connectivity connectivity, const Runtime& runtime) {
        return compute(runtime, [&](Executor& executor) {
          return label_components(ink, connectivity, executor);
        });
      },
      "ink"_a.none(false), "connectivity"_a, "runtime"_a);

  module.def(
      "label_within_reach",
      [](const std::shared_ptr<Field>& ink, const Kernel& kernel, const Runtime& runtime) {
        return compute(
            runtime, [&](Executor& executor) { return label_within_reach(ink, kernel, executor); });
      },
      "ink"_a.none(false), "kernel"_a, "runtime"_a);
}

void register_model(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def(py::init([](const std::shared_ptr<Field>& weights, const Kernel& kernel,
                       const std::shared_ptr<Regions>& regions, Outliers outliers, double min_size,
                       const Runtime& runtime, const std::vector<Kernel>& narrower,
                       bool counts_adopted) {
             return compute(runtime, [&](Executor& executor) {
               return std::make_unique<Model>(weights, kernel, regions, outliers, min_size,
                                              executor, narrower, counts_adopted);
             });
           }),
           "weights"_a.none(false), "kernel"_a, "regions"_a.none(false), "outliers"_a, "min_size"_a,
           "runtime"_a, "narrower"_a = std::vector<Kernel>(), "counts_adopted"_a = false)
      .def("sizes", [](const Model& model) { return to_numpy(model.sizes()); })
      .def("weight_before_adoption", &Model::weight_before_adoption)
      .def(
          "boxes",
          [](const Model& model, const Runtime& runtime) {
            return to_numpy(
                compute(runtime, [&](Executor& executor) { return model.boxes(executor); }));
          },
          "runtime"_a)
      .def("occupied_labels",
           [](const Model& model) { return view_of(model.occupied_labels(), model); })
      .def(
          "clusters",
          [](const Model& model, const Runtime& runtime) {
            return compute(runtime, [&](Executor& executor) { return model.clusters(executor); });
          },
          "runtime"_a)
      .def(
          "extended_to",
          [](const Model& model, const std::shared_ptr<Field>& dark, const Runtime& runtime) {
            return compute(runtime,
                           [&](Executor& executor) { return model.extended_to(dark, executor); });
          },
          "dark"_a.none(false), "runtime"_a)
      .def(
          "label",
          [](const Model& model, const Counts& cells, bool adopt_outliers, const Runtime& runtime) {
            return to_numpy(compute(runtime, [&](Executor& executor) {
              return model.label(CellTree(cells.cells, executor), adopt_outliers, executor);
            }));
          },
          "cells"_a, "adopt_outliers"_a, "runtime"_a)
      .def(
          "rules",
          [](const Model& model, const Runtime& runtime) {
            return to_numpy(compute(runtime, [&](Executor& executor) {
              return find_rules(model.clusters(executor), executor);
            }));
          },
          "runtime"_a)
      .def(
          "narrow_paths",
          [](const Model& model, CenterPolicy policy, const Runtime& runtime) {
            NarrowPaths found = compute(runtime, [&](Executor& executor) {
              return find_narrow_paths(model.clusters(executor), model.n_clusters(), policy,
                                       executor);
            });
            py::list paths;
            for (CellTable& path : found.paths) paths.append(to_numpy(std::move(path)));
            return py::make_tuple(paths, to_numpy(std::move(found.centers)));
          },
          "policy"_a, "runtime"_a);
}

}  // namespace

void register_ualm_cells(py::module_& module) {
  register_options(module);
  register_ink(module);
  register_regions(module);
  register_model(module);
}

}  // namespace inkspread::bindings
