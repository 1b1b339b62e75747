#include "ualm/cell_table.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "base/radix_sort.hpp"

namespace inkspread::ualm {
namespace {

constexpr Index kGrain = 1 << 15;

struct KeyColumn {
  int column;
  Coord least;
  int bits;
};

struct KeyedRow {
  std::uint64_t key;
  Index row;
};

// The columns that vary, with the number of bits that each needs.
std::vector<KeyColumn> key_columns(const CellTable& table, const std::vector<int>& ignored) {
  std::vector<KeyColumn> columns;
  const Index size = table.size();
  for (int column = 0; column < table.width && size > 0; ++column) {
    if (std::count(ignored.begin(), ignored.end(), column) > 0) continue;
    const auto [least, greatest] = table.range(column);
    int bits = 0;
    while ((greatest - least) >> bits != 0) ++bits;
    if (bits > 0) columns.push_back({column, least, bits});
  }
  return columns;
}

}  // namespace

CellId checked_cell_count(Index count) {
  if (count >= std::numeric_limits<CellId>::max()) {
    throw std::invalid_argument("The grid has over 2e9 cells. Raise bandwidth or lower levels.");
  }
  return static_cast<CellId>(count);
}

std::pair<Coord, Coord> CellTable::range(int column) const {
  Coord least = kCoordLimit;
  Coord greatest = -kCoordLimit;
  for (Index i = column; i < length(coords); i += width) {
    least = std::min(least, coords[i]);
    greatest = std::max(greatest, coords[i]);
  }
  return {least, greatest};
}

void CellTable::validate() const {
  for (const Coord coord : coords) {
    // The margin leaves room to add a radius.
    constexpr Coord kFarthest = kCoordLimit - (Coord{1} << 32);
    if (coord < -kFarthest || coord > kFarthest) {
      throw std::invalid_argument("a cell is out of range");
    }
  }
  for (Index row = 1, count = checked_cell_count(size()); row < count; ++row) {
    if (compare_cells((*this)[row - 1], (*this)[row], width) >= 0) {
      throw std::invalid_argument("the cells are not in order");
    }
  }
}

Buffer<double> cell_values(const Grid& grid, const CellTable& cells,
                           double (Axis::*value_of)(Coord) const, Executor& executor) {
  if (length(grid) != cells.width) throw std::invalid_argument("the dimensions differ");
  Buffer<double> values(cells.coords.size());
  executor.for_each_range(cells.size(), 4096, [&](Index begin, Index end, int) {
    for (int axis = 0; axis < cells.width; ++axis) {
      // Neighbouring rows share most coordinates, and each value costs a search.
      constexpr int kRemembered = 256;
      std::array<std::pair<Coord, double>, kRemembered> known;
      known.fill({kCoordLimit + 2, 0});
      for (Index row = begin; row < end; ++row) {
        const Coord coord = cells[row][axis];
        auto& entry = known[coord & (kRemembered - 1)];
        if (entry.first != coord) entry = {coord, (grid[axis].*value_of)(coord)};
        values[row * cells.width + axis] = entry.second;
      }
    }
  });
  return values;
}

SortedRows sort_rows(const CellTable& table, Executor& executor, const std::vector<int>& ignored) {
  const Index size = table.size();
  const std::vector<KeyColumn> columns = key_columns(table, ignored);
  Buffer<KeyedRow> keyed(size);
  for (Index row = 0; row < size; ++row) keyed[row] = {0, row};

  // As many columns as fit share one 64-bit key, and the least significant key is sorted first.
  auto begin = columns.end();
  auto end = columns.end();
  while (begin != columns.begin()) {
    end = begin;
    int bits = 0;
    while (begin != columns.begin() && bits + (begin - 1)->bits <= 64) bits += (--begin)->bits;
    executor.for_each_range(size, kGrain, [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i) {
        const Coord* cell = table[keyed[i].row];
        std::uint64_t key = 0;
        for (auto part = begin; part != end; ++part) {
          key = key << part->bits | static_cast<std::uint64_t>(cell[part->column] - part->least);
        }
        keyed[i].key = key;
      }
    });
    radix_sort(keyed, bits, [](const KeyedRow& item) { return item.key; }, executor);
  }

  // The last key holds the columns before `end`; only the others need a look at the table.
  const auto same_keys = [&](const KeyedRow& first, const KeyedRow& second) {
    return first.key == second.key && std::all_of(end, columns.end(), [&](const KeyColumn& part) {
             return table[first.row][part.column] == table[second.row][part.column];
           });
  };
  SortedRows sorted{Buffer<Index>(size), Buffer<Index>(size + 1)};
  Index n_groups = 0;
  for (Index i = 0; i < size; ++i) {
    sorted.order[i] = keyed[i].row;
    sorted.group_starts[n_groups] = i;
    n_groups += i == 0 || !same_keys(keyed[i - 1], keyed[i]);
  }
  sorted.group_starts[n_groups] = size;
  sorted.group_starts.resize(n_groups + 1);
  return sorted;
}

}  // namespace inkspread::ualm
