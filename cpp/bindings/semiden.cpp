#include <optional>

#include "bindings/areas.hpp"
#include "bindings/density.hpp"
#include "semiden/fit.hpp"

namespace inkspread::bindings {
namespace {

using semiden::Predictor;

py::dict fit(const py::array& table, const Array<Index>& must_link, const Array<Index>& cannot_link,
             const Array<semiden::ClassId>& classes, const Array<double>& feature_weights,
             std::optional<Index> n_neighbors, std::optional<Index> min_cluster_size,
             bool as_published, bool is_cosine, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  const semiden::Knowledge knowledge{copy_as<std::vector<Index>>(must_link),
                                     copy_as<std::vector<Index>>(cannot_link),
                                     copy_as<std::vector<semiden::ClassId>>(classes)};
  const semiden::Settings settings{
      n_neighbors, min_cluster_size,
      as_published ? semiden::Algorithm::kPaper : semiden::Algorithm::kRobust,
      copy_as<std::vector<double>>(feature_weights), is_cosine};
  semiden::Fit result = compute(runtime, [&](Executor& executor) {
    return semiden::fit(rows, knowledge, settings, executor);
  });
  const Index n_clusters = length(result.densest_rows);
  py::dict parts;
  parts["labels"] = to_numpy(std::move(result.labels));
  parts["density"] = to_numpy(std::move(result.density));
  parts["density_levels"] = to_numpy(std::move(result.levels));
  parts["eps"] = to_numpy(std::move(result.eps));
  parts["densest_rows"] = to_numpy(std::move(result.densest_rows));
  parts["bounds"] = to_numpy(std::move(result.bounds), {n_clusters, 2, rows.n_columns});
  parts["n_neighbors"] = result.n_neighbors;
  parts["n_non_finite"] = result.n_non_finite;
  parts["predictor"] = std::move(result.predictor);
  if (result.robust) {
    parts["tree"] = export_tree(std::move(result.robust->tree), result.robust->copied_points);
    parts["weights"] = to_numpy(std::move(result.robust->weights));
    parts["n_least"] = result.robust->n_least;
  }
  return parts;
}

Predictor restore(const py::array& table, const std::optional<Array<Site>>& middles,
                  const Array<Label>& labels, const Array<double>& reach,
                  const Array<double>& feature_weights, double scale, bool is_cosine,
                  const Runtime& runtime) {
  const Rows sites = view_rows(table);
  semiden::Frame frame{copy_as<std::vector<double>>(feature_weights), scale, is_cosine};
  std::optional<Buffer<Site>> shape;
  if (middles) shape = copy_as<Buffer<Site>>(*middles);
  const Label* first_label = labels.data();
  const double* first_reach = reach.data();
  const Index n_labels = labels.size();
  const Index n_reaches = reach.size();
  return compute(runtime, [&](Executor& executor) {
    return Predictor::restore(std::move(frame), sites, shape,
                              Buffer<Label>(first_label, first_label + n_labels),
                              Buffer<double>(first_reach, first_reach + n_reaches), executor);
  });
}

// The large arrays are read-only views, which keep `self` alive.
py::dict export_arrays(const py::object& self) {
  const auto& predictor = self.cast<const Predictor&>();
  const Points& sites = predictor.tree().sites();
  const auto read_only = [](const py::array& view) {
    view.attr("setflags")(py::arg("write") = false);
    return view;
  };
  constexpr Index kBytes = sizeof(double);
  py::dict arrays;
  arrays["sites"] = read_only(py::array_t<double>(
      {sites.size(), sites.n_columns()}, {kBytes, kBytes * sites.pitch()}, sites.column(0), self));
  arrays["site_labels"] =
      read_only(py::array_t<Label>(sites.size(), predictor.labels().data(), self));
  arrays["site_reach"] =
      read_only(py::array_t<double>(sites.size(), predictor.reach().data(), self));
  arrays["tree_middles"] = to_numpy(predictor.tree().middles());
  arrays["scale"] = to_numpy(std::vector<double>{predictor.frame().scale});
  return arrays;
}

py::tuple predict(const Predictor& predictor, const py::array& table, const Runtime& runtime) {
  const Rows rows = view_rows(table);
  Predictor::Prediction prediction =
      compute(runtime, [&](Executor& executor) { return predictor.predict(rows, executor); });
  return py::make_tuple(to_numpy(std::move(prediction.labels)), prediction.n_non_finite);
}

}  // namespace

void register_semiden(py::module_& module) {
  py::class_<Predictor>(module, "Predictor")
      .def(py::init(&restore), py::arg("sites"), py::arg("middles"), py::arg("labels"),
           py::arg("reach"), py::arg("feature_weights"), py::arg("scale"), py::arg("is_cosine"),
           py::arg("runtime"))
      .def("export_arrays", &export_arrays)
      .def("predict", &predict, py::arg("X"), py::arg("runtime"));
  module.def("fit_semiden", &fit, py::arg("X"), py::arg("must_link"), py::arg("cannot_link"),
             py::arg("classes"), py::arg("feature_weights"), py::arg("n_neighbors"),
             py::arg("min_cluster_size"), py::arg("as_published"), py::arg("is_cosine"),
             py::arg("runtime"));
}

}  // namespace inkspread::bindings
