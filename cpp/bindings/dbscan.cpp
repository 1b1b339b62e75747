#include <optional>

#include "bindings/areas.hpp"
#include "bindings/convert.hpp"
#include "dbscan/describe.hpp"
#include "dbscan/fit.hpp"
#include "dbscan/predictor.hpp"

namespace inkspread::bindings {
namespace {

using dbscan::Predictor;

// `metric` is a position in the Python module's list of names.
dbscan::Space make_space(int metric, double eps) {
  return {static_cast<dbscan::Metric>(metric), eps};
}

py::dict fit(const py::array& table, const std::optional<Array<double>>& weights, int metric,
             double eps, double min_weight, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  const double* row_weights = view_weights(weights, rows);
  dbscan::Fit found = compute(runtime, [&](Executor& executor) {
    return dbscan::fit(rows, row_weights, make_space(metric, eps), min_weight, executor);
  });
  const auto to_table = [&, n_members = length(found.member_rows)](auto& values) -> py::array {
    return to_numpy(std::move(values), {n_members, rows.n_columns});
  };
  py::dict parts;
  parts["labels"] = to_numpy(std::move(found.labels));
  parts["sizes"] = to_numpy(std::move(found.sizes));
  parts["n_cores"] = found.n_cores;
  parts["member_rows"] = to_numpy(std::move(found.member_rows));
  parts["member_labels"] = to_numpy(std::move(found.member_labels));
  parts["members"] = std::visit(to_table, found.members);
  parts["n_non_finite"] = found.n_non_finite;
  return parts;
}

py::tuple describe(const py::array& members, const Array<Label>& member_labels,
                   const std::optional<Array<double>>& weights, const Array<double>& cluster_sizes,
                   int metric, const Runtime& runtime) {
  const Rows rows = view_rows(members);
  const double* row_weights = view_weights(weights, rows);
  const auto labels = copy_as<Buffer<Label>>(member_labels);
  const auto sizes = copy_as<Buffer<double>>(cluster_sizes);
  if (length(labels) != rows.n_rows) throw std::invalid_argument("one label per row");
  dbscan::Description found = compute(runtime, [&](Executor& executor) {
    return dbscan::describe(rows, static_cast<dbscan::Metric>(metric), labels, sizes, row_weights,
                            executor);
  });
  return py::make_tuple(to_numpy(std::move(found.centers), {length(sizes), rows.n_columns}),
                        to_numpy(std::move(found.bounds), {length(sizes), 2, rows.n_columns}));
}

Predictor make_predictor(const py::array& components, const Array<Label>& labels, int metric,
                         double eps, const Runtime& runtime) {
  const Rows rows = view_rows(components);
  if (labels.size() != rows.n_rows) throw std::invalid_argument("one label per core row");
  return compute(runtime, [&, first = labels.data()](Executor& executor) {
    return Predictor(rows, first, make_space(metric, eps), executor);
  });
}

py::tuple predict(const Predictor& predictor, const py::array& table, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  auto [labels, n_non_finite] =
      compute(runtime, [&](Executor& executor) { return predictor.predict(rows, executor); });
  return py::make_tuple(to_numpy(std::move(labels)), n_non_finite);
}

}  // namespace

void register_dbscan(py::module_& module) {
  py::class_<Predictor>(module, "DBSCANPredictor")
      .def(py::init(&make_predictor), py::arg("components"), py::arg("labels"), py::arg("metric"),
           py::arg("eps"), py::arg("runtime"))
      .def("predict", &predict, py::arg("X"), py::arg("runtime"));
  module.def("describe_dbscan", &describe, py::arg("members"), py::arg("labels"),
             py::arg("weights"), py::arg("sizes"), py::arg("metric"), py::arg("runtime"));
  module.def("fit_dbscan", &fit, py::arg("X"), py::arg("weights"), py::arg("metric"),
             py::arg("eps"), py::arg("min_weight"), py::arg("runtime"));
}

}  // namespace inkspread::bindings
