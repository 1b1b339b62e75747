#include "bindings/areas.hpp"

namespace inkspread::bindings {

void register_semiden(pybind11::module_& /*module*/) {}

}  // namespace inkspread::bindings
