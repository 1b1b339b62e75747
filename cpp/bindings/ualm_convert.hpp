// UALM's types to and from NumPy.
#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "bindings/convert.hpp"
#include "ualm/cell_table.hpp"
#include "ualm/source.hpp"

// A class of its own in Python, not a list.
PYBIND11_MAKE_OPAQUE(inkspread::ualm::Grid)

namespace inkspread::bindings {

// A Source together with the arrays that it reads.
struct OwnedSource : ualm::Source {
  py::array table;
  std::optional<Array<double>> weight_array;
};

inline py::array_t<ualm::Coord> to_numpy(ualm::CellTable cells) {
  const std::vector<py::ssize_t> shape{cells.size(), cells.width};
  return to_numpy(std::move(cells.coords), shape);
}

template <class T>
Buffer<T> to_buffer(const Array<T>& values, Index expected_size) {
  if (values.size() != expected_size) throw std::invalid_argument("the arrays differ in length");
  return Buffer<T>(values.data(), values.data() + values.size());
}

inline ualm::CellTable to_cells(const Array<ualm::Coord>& coords) {
  ualm::CellTable cells(ualm::checked_dims(coords.ndim() == 2 ? coords.shape(1) : 0));
  cells.coords = to_buffer(coords, coords.size());
  return cells;
}

}  // namespace inkspread::bindings
