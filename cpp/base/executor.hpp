#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "base/types.hpp"

namespace inkspread {

// Runs the parallel loops of one call. Threads start with the first loop that has more than one
// task and end with the executor, so none is alive across a fork or while the library is idle.
class Executor {
 public:
  // Called about 20 times a second, on the thread that made the executor. Throws to cancel.
  using Monitor = std::function<void(const char* stage, Index done, Index total)>;

  explicit Executor(int n_threads = 1, Monitor monitor = {});
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  int n_threads() const { return n_threads_; }

  // Names the work that follows for the progress bar. Takes a string literal.
  void stage(const char* name) { stage_ = name; }

  // Lets the monitor run, and throws if the call was cancelled. Loops do this between tasks; long
  // serial code and long tasks call it themselves. Any thread may. It costs about 30 ns.
  void checkpoint();

  // Calls body(task, worker) for each task in [0, n_tasks), handing tasks out in rising order.
  // worker < n_threads() selects scratch space. Rethrows the first exception. Loops do not nest.
  void for_each_task(Index n_tasks, const std::function<void(Index, int)>& body);

  // Calls body(begin, end, worker) on consecutive ranges of `grain` items; a range's number is
  // begin / grain. The ranges do not depend on the thread count, so results need not either.
  template <class Body>
  void for_each_range(Index n_items, Index grain, Body&& body) {
    for_each_task(ceil_div(n_items, grain), [&](Index task, int worker) {
      body(task * grain, std::min(n_items, (task + 1) * grain), worker);
    });
  }

  // Where each range's results start if count(begin, end) of them follow those of the range
  // before, and at last their total.
  template <class Count>
  std::vector<Index> result_starts(Index n_items, Index grain, Count&& count) {
    std::vector<Index> starts(ceil_div(n_items, grain) + 1, 0);
    for_each_range(n_items, grain, [&](Index begin, Index end, int) {
      starts[begin / grain + 1] = count(begin, end);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  // The calling thread alone and no monitor, as the default of a function that calls no other
  // code within its loops.
  static Executor& serial();

 private:
  using Clock = std::chrono::steady_clock;

  void serve(int worker);
  void take_tasks(int worker);
  void cancel_with_current_exception();
  template <class Predicate>
  bool wait_briefly(Predicate ready);
  void wake_all();

  int n_threads_;
  Monitor monitor_;
  const char* stage_ = "";
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_report_ = Clock::now();

  const std::function<void(Index, int)>* body_ = nullptr;
  Index n_tasks_ = 0;
  std::atomic<Index> next_task_{0};
  // Odd while a loop is open to helpers. A loop never waits for a helper that has yet to wake.
  std::atomic<Index> epoch_{0};
  std::atomic<int> busy_helpers_{0};
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> closing_{false};
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> helpers_;
};

// Calls step(i) for i in [0, count), on all threads.
template <class Step>
void in_parallel(Index count, Executor& executor, Step&& step) {
  executor.for_each_range(count, 1 << 11, [&](Index begin, Index end, int) {
    for (Index i = begin; i < end; ++i) step(i);
  });
}

// Calls step(i) for i in [0, count), in order, and stays open to Ctrl-C.
template <class Step>
void in_order(Index count, Executor& executor, Step&& step) {
  for (Index i = 0; i < count; ++i) {
    if (i % (1 << 12) == 0) executor.checkpoint();
    step(i);
  }
}

}  // namespace inkspread
