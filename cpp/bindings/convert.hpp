// What every binding does: convert the arguments, drop the GIL, compute, hand the result to NumPy.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>  // pybind11 requires that all files or none see these converters.

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/executor.hpp"
#include "base/rows.hpp"
#include "bindings/gil.hpp"

namespace inkspread::bindings {

namespace py = pybind11;

// NumPy's NPY_ARRAY_ALIGNED. Arrays that arrive over a network need not be.
constexpr int kAligned = 0x0100;

// A contiguous array of T. pybind11 copies an argument only if it is not one already.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast | kAligned>;

template <class Vector>
Vector copy_as(const Array<typename Vector::value_type>& array) {
  return Vector(array.data(), array.data() + array.size());
}

// How one call runs: its threads, and progress(stage, done, total) or None.
struct Runtime {
  int n_threads;
  py::object progress;
};

// A view of `table`, which must outlive it.
inline Rows view_rows(const py::array& table) {
  const bool single = py::isinstance<py::array_t<float>>(table);
  const bool aligned = (table.flags() & kAligned) != 0;
  if (table.ndim() != 2 || !aligned || !(single || py::isinstance<py::array_t<double>>(table))) {
    throw std::invalid_argument("expected an aligned 2-D array of float32 or float64");
  }
  return {table.data(),
          single,
          table.shape(0),
          table.shape(1),
          table.strides(0) / table.itemsize(),
          table.strides(1) / table.itemsize()};
}

// Null if there are none.
inline const double* view_weights(const std::optional<Array<double>>& weights, const Rows& rows) {
  if (weights && weights->size() != rows.n_rows) throw std::invalid_argument("one weight per row");
  return weights ? weights->data() : nullptr;
}

// Calls work(executor) without the GIL. `work` must touch no Python object.
template <class Work>
auto compute(const Runtime& runtime, Work&& work) {
  WithoutGil released;
  Executor executor(runtime.n_threads, [&](const char* stage, Index done, Index total) {
    released.with_gil([&] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!runtime.progress.is_none()) runtime.progress(stage, done, total);
    });
  });
  return work(executor);
}

// Gives a vector's memory to NumPy without copying it. An empty shape means one dimension.
template <class T, class Allocator>
py::array_t<T> to_numpy(std::vector<T, Allocator> values, std::vector<py::ssize_t> shape = {}) {
  using Vector = std::vector<T, Allocator>;
  if (shape.empty()) shape = {length(values)};
  auto owned = std::make_unique<Vector>(std::move(values));
  const py::capsule keeper(owned.get(), [](void* vector) { delete static_cast<Vector*>(vector); });
  return py::array_t<T>(shape, owned.release()->data(), keeper);
}

}  // namespace inkspread::bindings
