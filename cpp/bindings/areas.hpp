#pragma once

#include <pybind11/pybind11.h>

namespace inkspread::bindings {

void register_runtime(pybind11::module_& module);
void register_ualm_rows(pybind11::module_& module);
void register_ualm_cells(pybind11::module_& module);
void register_ualm_auto(pybind11::module_& module);
void register_density(pybind11::module_& module);
void register_semiden(pybind11::module_& module);
void register_dbscan(pybind11::module_& module);
void register_kmeans(pybind11::module_& module);
void register_metrics(pybind11::module_& module);

}  // namespace inkspread::bindings
