// Step 1: rows to cell counts, and cells' values back to rows.
#pragma once

#include "ualm/counts.hpp"
#include "ualm/source.hpp"

namespace inkspread::ualm {

struct Quantized {
  Counts counts;
  Index n_non_finite = 0;
};

// `cell_of_row`, if given, receives each row's cell, or kNoCell for a row that does not count.
Quantized quantize(const Source& source, const Grid& grid, CellId* cell_of_row, Executor& executor);

// out[row] = values[cell_of_row[row]], or `missing`. `out` may be `cell_of_row` itself.
template <class Value>
void read_back(const CellId* cell_of_row, Index n_rows, const Value* values, Index n_cells,
               Value missing, Value* out, Executor& executor) {
  executor.stage("labelling rows");
  executor.for_each_range(n_rows, 2 * kRowGrain, [=](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      const Index cell = static_cast<std::uint32_t>(cell_of_row[row]);
      out[row] = cell < n_cells ? values[cell] : missing;
    }
  });
}

}  // namespace inkspread::ualm
