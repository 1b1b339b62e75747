#pragma once

#include <pybind11/pybind11.h>

namespace inkspread::bindings {

// Drops the GIL for its lifetime. Unlike pybind11's guard, it survives Python's exit.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  ~WithoutGil() { take_gil(state_); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  template <class Call>
  void with_gil(Call&& call) const {
    struct DropAgain {
      ~DropAgain() { PyEval_SaveThread(); }
    };
    take_gil(state_);
    const DropAgain drop_again;
    call();
  }

 private:
  static void take_gil(PyThreadState* state);

  PyThreadState* state_;
};

}  // namespace inkspread::bindings
