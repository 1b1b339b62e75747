#include "bindings/areas.hpp"

namespace inkspread::bindings {

void register_ualm(pybind11::module_& /*module*/) {}

}  // namespace inkspread::bindings
