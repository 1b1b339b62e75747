#include "bindings/gil.hpp"

#include <chrono>
#include <thread>

namespace inkspread::bindings {

// While Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack, and
// C++ frames answer that by aborting the process. Such a thread sleeps here instead.
void WithoutGil::take_gil(PyThreadState* state) {
  struct Parking {
    bool is_unwinding = true;
    ~Parking() {
      if (!is_unwinding) return;
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } parking;
  PyEval_RestoreThread(state);
  parking.is_unwinding = false;
}

}  // namespace inkspread::bindings
