// Each worker counts the rows inside the window in an array of its own and the others in a hash
// table. A row first records its slot (a window index, or the window's volume plus its place in
// the hash table). Once the workers' counts are sorted into one list, slots become cells.
#include "ualm/quantize.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <type_traits>

#include "ualm/cell_hash.hpp"
#include "ualm/window.hpp"

namespace inkspread::ualm {
namespace {

Tally as_tally(Tally tally) { return tally; }
Tally as_tally(std::uint32_t count) { return {count, 0}; }

// Count is a 32-bit integer where that is enough, as four times as many fit the cache.
template <class Count>
class Quantizer {
 public:
  Quantizer(const Source& source, const Grid& grid, CellId* cell_of_row, Executor& executor)
      : source_(source),
        grid_(grid),
        dims_(source.dims()),
        cell_of_row_(cell_of_row),
        executor_(executor),
        window_(source, grid, max_window_volume()),
        workers_(executor.n_threads(), Worker{{}, CellHash(dims_)}),
        worker_of_task_(ceil_div(source.rows.n_rows, kRowGrain)) {}

  Quantized run() {
    executor_.stage("counting rows");
    const Index n_non_finite = for_each_block(
        source_, executor_, [&](const Block& block, int worker) { count(block, worker); });

    executor_.stage("sorting cells");
    Counts counts = window_counts();
    Counts hashed = hashed_counts();
    if (counts.size() == 0) {
      counts = std::move(hashed);
    } else if (hashed.size() > 0) {
      counts = merge_and_renumber(counts, hashed);
    }
    if (cell_of_row_ != nullptr) turn_slots_into_cells();
    return {std::move(counts), n_non_finite};
  }

 private:
  static constexpr Index kWindowGrain = 1 << 16;

  struct alignas(64) Worker {
    Buffer<Count> window;  // with one more entry, for rows outside
    CellHash hash;
    Index first_slot = 0;  // of its hashed cells, in cell_of_slot_
  };

  // Clearing and scanning a cell costs about a tenth of hashing and sorting a row.
  Index max_window_volume() const {
    const Index bytes = std::clamp(Index{96} / executor_.n_threads(), Index{4}, Index{32}) << 20;
    return std::min(bytes / Index{sizeof(Count)}, 12 * source_.rows.n_rows + 8192);
  }

  Tally weight_of(Index row) const {
    return source_.weights == nullptr ? Tally{1, 0} : Tally::of(source_.weights[row]);
  }

  void count(const Block& block, int worker_number) {
    Worker& worker = workers_[worker_number];
    const Index first_row = block.first_row();
    const Index size = block.size();
    const Index outside = window_.volume();
    if (worker.window.empty()) worker.window.assign(outside + 1, Count{});
    if (first_row % kRowGrain == 0) worker_of_task_[first_row / kRowGrain] = worker_number;

    CellId unrecorded[Block::kRows];
    CellId* slots = cell_of_row_ != nullptr ? cell_of_row_ + first_row : unrecorded;
    window_.locate(block, slots);
    Count* counts = worker.window.data();
    bool any_outside = false;
    if constexpr (std::is_same_v<Count, Tally>) {
      for (Index i = 0; i < size; ++i) {
        any_outside |= slots[i] == outside;
        if (slots[i] != outside) counts[slots[i]] += weight_of(first_row + i);
      }
    } else {
      for (Index i = 0; i < size; ++i) ++counts[slots[i]];
      any_outside = std::exchange(counts[outside], 0) > 0;
    }
    if (any_outside) count_outside(block, slots, worker.hash);
  }

  void count_outside(const Block& block, CellId* slots, CellHash& table) const {
    int rows[Block::kRows];
    Index n_rows = 0;
    for (int i = 0; i < block.size(); ++i) {
      const bool blank = std::isnan(block.column(0)[i]);
      rows[n_rows] = i;
      n_rows += (slots[i] == window_.volume()) & !blank;
      slots[i] = blank ? kNoCell : slots[i];
    }
    checked_cell_count(window_.volume() + table.size() + n_rows);
    table.make_room(n_rows);

    // Hashing the whole block first lets the table's cache misses overlap.
    Coord cells[Block::kRows * kMaxDims];
    std::uint32_t hashes[Block::kRows];
    vectorized([&]() INKSPREAD_INLINE {
      for (int axis = 0; axis < dims_; ++axis) {
        const Axis scale = grid_[axis];
        const double* values = block.column(axis);
        for (Index i = 0; i < n_rows; ++i) cells[i * dims_ + axis] = scale.cell(values[rows[i]]);
      }
    });
    for (Index i = 0; i < n_rows; ++i) {
      hashes[i] = CellHash::hash(&cells[i * dims_], dims_);
      table.prefetch(hashes[i]);
    }
    for (Index i = 0; i < n_rows; ++i) {
      const Tally weight = weight_of(block.first_row() + rows[i]);
      slots[rows[i]] =
          static_cast<CellId>(window_.volume()) + table.add(&cells[i * dims_], hashes[i], weight);
    }
  }

  Counts window_counts() {
    Index n_slots = window_.volume();
    std::vector<Count*> windows;
    for (Worker& worker : workers_) {
      worker.first_slot = std::exchange(n_slots, n_slots + worker.hash.size());
      if (!worker.window.empty()) windows.push_back(worker.window.data());
    }
    cell_of_slot_.resize(n_slots);
    if (windows.empty()) return Counts(dims_);

    // Each range first lists its occupied indices, at the start of its part of cell_of_slot_.
    Count* total = windows[0];
    std::vector<Index> first_cell(ceil_div(window_.volume(), kWindowGrain) + 1);
    executor_.for_each_range(window_.volume(), kWindowGrain, [&](Index begin, Index end, int) {
      for (Index other = 1; other < length(windows); ++other) {
        for (Index i = begin; i < end; ++i) total[i] += windows[other][i];
      }
      CellId* occupied = &cell_of_slot_[begin];
      Index count = 0;
      for (Index i = begin; i < end; ++i) {
        occupied[count] = static_cast<CellId>(i);
        count += !as_tally(total[i]).empty();
      }
      first_cell[begin / kWindowGrain + 1] = count;
    });
    std::partial_sum(first_cell.begin(), first_cell.end(), first_cell.begin());

    Counts counts(dims_, first_cell.back());
    window_slots_.resize(counts.size());
    executor_.for_each_task(length(first_cell) - 1, [&](Index range, int) {
      const CellId* occupied = &cell_of_slot_[range * kWindowGrain];
      // Backwards, as a slot is never before its place in the list.
      for (Index cell = first_cell[range + 1] - 1; cell >= first_cell[range]; --cell) {
        const CellId slot = window_slots_[cell] = occupied[cell - first_cell[range]];
        window_.cell_at(slot, counts.cells[cell]);
        counts.tallies[cell] = as_tally(total[slot]);
        cell_of_slot_[slot] = static_cast<CellId>(cell);
      }
    });
    return counts;
  }

  Counts hashed_counts() {
    const Index n_hashed = length(cell_of_slot_) - window_.volume();
    CellTable cells(dims_, n_hashed);
    Buffer<Tally> tallies(n_hashed);
    for (Worker& worker : workers_) {
      const CellHash hash = std::exchange(worker.hash, CellHash(dims_));
      const Index start = worker.first_slot - window_.volume();
      std::copy_n(hash.cells[0], hash.size() * dims_, cells[start]);
      std::copy_n(hash.tallies.data(), hash.size(), tallies.data() + start);
      worker.window = Buffer<Count>();
    }
    return collect(cells, tallies, executor_, cell_of_slot_.data() + window_.volume());
  }

  Counts merge_and_renumber(const Counts& inside, const Counts& hashed) {
    Buffer<CellId> places(inside.size() + hashed.size());
    Counts counts = merge(inside, hashed, places.data());
    for (Index cell = 0; cell < inside.size(); ++cell) {
      cell_of_slot_[window_slots_[cell]] = places[cell];
    }
    for (Index slot = window_.volume(); slot < length(cell_of_slot_); ++slot) {
      cell_of_slot_[slot] = places[inside.size() + cell_of_slot_[slot]];
    }
    return counts;
  }

  void turn_slots_into_cells() {
    executor_.for_each_range(source_.rows.n_rows, kRowGrain, [&](Index begin, Index end, int) {
      const Index volume = window_.volume();
      const Index shift = workers_[worker_of_task_[begin / kRowGrain]].first_slot - volume;
      const CellId* cell_of_slot = cell_of_slot_.data();
      CellId* rows = cell_of_row_;
      for (Index row = begin; row < end; ++row) {
        const Index slot = rows[row];
        if (slot != kNoCell) rows[row] = cell_of_slot[slot + (slot < volume ? 0 : shift)];
      }
    });
  }

  const Source& source_;
  const Grid& grid_;
  int dims_;
  CellId* cell_of_row_;
  Executor& executor_;
  Window window_;
  std::vector<Worker> workers_;
  std::vector<int> worker_of_task_;
  Buffer<CellId> cell_of_slot_;
  Buffer<CellId> window_slots_;
};

}  // namespace

Quantized quantize(const Source& source, const Grid& grid, CellId* cell_of_row,
                   Executor& executor) {
  if (length(grid) != source.dims()) throw std::invalid_argument("the grid does not fit the rows");
  if (source.weights == nullptr && source.rows.n_rows < std::numeric_limits<std::uint32_t>::max()) {
    return Quantizer<std::uint32_t>(source, grid, cell_of_row, executor).run();
  }
  return Quantizer<Tally>(source, grid, cell_of_row, executor).run();
}

}  // namespace inkspread::ualm
