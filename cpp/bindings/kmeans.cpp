#include <optional>

#include "bindings/areas.hpp"
#include "bindings/convert.hpp"
#include "kmeans/fit.hpp"

namespace inkspread::bindings {
namespace {

py::dict fit(const py::array& table, const std::optional<Array<double>>& weights,
             const kmeans::Settings& settings, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  const double* row_weights = view_weights(weights, rows);
  kmeans::Fit fitted = compute(runtime, [&](Executor& executor) {
    return kmeans::fit(rows, row_weights, settings, executor);
  });
  kmeans::Clustering& found = fitted.clustering;
  const Index k = length(found.sizes);
  py::list history;
  for (const auto& [is_split, n_clusters, explained_variance] : fitted.history) {
    history.append(py::make_tuple(is_split ? "split" : "merge", n_clusters, explained_variance));
  }
  using namespace py::literals;
  return py::dict("labels"_a = to_numpy(std::move(found.labels)),
                  "centers"_a = to_numpy(std::move(found.model.centers), {k, rows.n_columns}),
                  "fences"_a = to_numpy(std::move(found.model.fences)),
                  "tie_order"_a = to_numpy(std::move(found.model.tie_order)),
                  "scale"_a = found.model.scale, "sizes"_a = to_numpy(std::move(found.sizes)),
                  "bounds"_a = to_numpy(std::move(found.bounds), {k, 2, rows.n_columns}),
                  "inertia"_a = found.inertia, "explained_variance"_a = found.explained_variance,
                  "history"_a = history, "preferred_k"_a = fitted.preferred_k,
                  "n_groups_passed_over"_a = fitted.n_groups_passed_over);
}

py::array predict(const kmeans::Model& model, const py::array& table, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  return to_numpy(
      compute(runtime, [&](Executor& executor) { return kmeans::predict(model, rows, executor); }));
}

py::array transform(const kmeans::Model& model, const py::array& table, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  py::array distances(table.dtype(), {rows.n_rows, length(model.fences)});
  void* out = distances.mutable_data();
  compute(runtime, [&](Executor& executor) { kmeans::transform(model, rows, out, executor); });
  return distances;
}

}  // namespace

void register_kmeans(py::module_& module) {
  py::class_<kmeans::Settings>(module, "KMeansSettings")
      .def(py::init<Index, Index, bool, std::uint64_t>(), py::arg("min_clusters"),
           py::arg("max_clusters"), py::arg("outliers"), py::arg("seed"));
  py::class_<kmeans::Model>(module, "KMeansModel")
      .def(py::init([](const Array<double>& centers, const Array<double>& fences,
                       const Array<Label>& tie_order, double scale) {
             return kmeans::Model{copy_as<kmeans::Vector>(centers), copy_as<kmeans::Vector>(fences),
                                  copy_as<std::vector<Label>>(tie_order), scale};
           }),
           py::arg("centers"), py::arg("fences"), py::arg("tie_order"), py::arg("scale"))
      .def("predict", &predict, py::arg("X"), py::arg("runtime"))
      .def("transform", &transform, py::arg("X"), py::arg("runtime"));
  module.def("fit_kmeans", &fit, py::arg("X"), py::arg("weights"), py::arg("settings"),
             py::arg("runtime"));
}

}  // namespace inkspread::bindings
