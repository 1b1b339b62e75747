#include "bindings/areas.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace inkspread::bindings;
  module.doc() = "The compiled core of inkspread. Private: use the estimators.";
  register_runtime(module);
  register_ualm_rows(module);
  register_ualm_cells(module);
  register_ualm_auto(module);
  register_density(module);
  register_semiden(module);
  register_dbscan(module);
  register_kmeans(module);
  register_metrics(module);
}
