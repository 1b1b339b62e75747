// The window: a box of cells that is counted in a plain array, as the fast front end of step 1.
#pragma once

#include <cstdint>

#include "ualm/cell_box.hpp"
#include "ualm/source.hpp"

namespace inkspread::ualm {

// At most `max_volume` cells around most of the rows, or none. The choice affects speed alone.
CellBox choose_window(const Source& source, const Grid& grid, Index max_volume);

// Each row's index in the window, or the window's volume if the row is outside.
void locate_in_window(const CellBox& window, const Grid& grid, const Block& block,
                      std::int32_t* indices);

}  // namespace inkspread::ualm
