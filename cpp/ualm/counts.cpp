#include "ualm/counts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace inkspread::ualm {
namespace {

using Cut = std::pair<Index, Index>;

// Positions that part two sorted tables at the same cells, from their starts to their ends.
std::vector<Cut> matching_cuts(const CellTable& first, const CellTable& second) {
  constexpr Index kGrain = 1 << 13;
  const bool swapped = first.size() < second.size();
  const CellTable& longer = swapped ? second : first;
  const CellTable& shorter = swapped ? first : second;
  std::vector<Cut> cuts{{0, 0}};
  for (Index cell = kGrain, low = 0; cell < longer.size(); cell += kGrain) {
    for (Index high = shorter.size(); low < high;) {
      const Index middle = (low + high) / 2;
      if (compare_cells(shorter[middle], longer[cell], longer.width) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    cuts.push_back(swapped ? Cut{low, cell} : Cut{cell, low});
  }
  cuts.emplace_back(first.size(), second.size());
  return cuts;
}

}  // namespace

Tally Counts::total() const {
  Tally sum{0, 0};
  for (const Tally& tally : tallies) sum += tally;
  return sum;
}

bool Counts::are_whole() const {
  return std::all_of(tallies.begin(), tallies.end(),
                     [](const Tally& tally) { return tally.fraction == 0; });
}

void Counts::validate() const {
  if (cells.size() != size()) throw std::invalid_argument("cells and counts differ in number");
  cells.validate();
  for (const Tally& tally : tallies) {
    if (tally.empty() || tally.whole >= Tally::kLimit) {
      throw std::invalid_argument("a count is out of range");
    }
  }
  total();
}

Counts collect(const CellTable& cells, const Buffer<Tally>& tallies, Executor& executor,
               CellId* places) {
  const SortedRows sorted = sort_rows(cells, executor);
  Counts counts(cells.width, checked_cell_count(sorted.n_groups()));
  executor.for_each_range(counts.size(), 1 << 14, [&](Index begin, Index end, int) {
    for (Index group = begin; group < end; ++group) {
      Tally sum{0, 0};
      for (Index i = sorted.group_starts[group]; i < sorted.group_starts[group + 1]; ++i) {
        sum += tallies[sorted.order[i]];
        if (places != nullptr) places[sorted.order[i]] = static_cast<CellId>(group);
      }
      counts.cells.set(group, cells[sorted.order[sorted.group_starts[group]]]);
      counts.tallies[group] = sum;
    }
  });
  return counts;
}

Counts merge(const Counts& first, const Counts& second, Executor& executor, CellId* places) {
  const int dims = first.cells.width;
  if (second.cells.width != dims) throw std::invalid_argument("the counts differ in dimension");
  checked_cell_count(first.size() + second.size());

  // First each part finds where its cells go; then, with the parts' sizes known, it writes them.
  Buffer<CellId> own_places(places == nullptr ? first.size() + second.size() : 0);
  CellId* const first_places = places == nullptr ? own_places.data() : places;
  CellId* const second_places = first_places + first.size();
  const std::vector<Cut> cuts = matching_cuts(first.cells, second.cells);
  std::vector<CellId> starts(cuts.size(), 0);
  executor.for_each_task(length(cuts) - 1, [&](Index part, int) {
    auto [i, j] = cuts[part];
    const auto [first_end, second_end] = cuts[part + 1];
    CellId size = 0;
    // Without branches, as which side comes next cannot be predicted.
    for (; i < first_end && j < second_end; ++size) {
      const Coord* a = first.cells[i];
      const Coord* b = second.cells[j];
      bool before = false;
      bool after = false;
      for (int axis = 0; axis < dims; ++axis) {
        before |= !after & (a[axis] < b[axis]);
        after |= !before & (a[axis] > b[axis]);
      }
      first_places[i] = second_places[j] = size;
      i += !after;
      j += !before;
    }
    while (i < first_end) first_places[i++] = size++;
    while (j < second_end) second_places[j++] = size++;
    starts[part + 1] = size;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Counts sum(dims, starts.back());
  executor.for_each_task(length(cuts) - 1, [&](Index part, int) {
    const CellId start = starts[part];
    std::fill_n(sum.tallies.data() + start, starts[part + 1] - start, Tally{0, 0});
    const auto add = [&](const Counts& counts, CellId* to, Index begin, Index end) {
      for (Index cell = begin; cell < end; ++cell) {
        const CellId place = to[cell] += start;
        sum.cells.set(place, counts.cells[cell]);
        sum.tallies[place] += counts.tallies[cell];
      }
    };
    add(first, first_places, cuts[part].first, cuts[part + 1].first);
    add(second, second_places, cuts[part].second, cuts[part + 1].second);
  });
  return sum;
}

Buffer<double> exact_weights(const Counts& counts, double multiplier) {
  int exponent = 0;
  std::frexp(counts.total().value() * multiplier, &exponent);
  // One bit is spare, for the rounding up that keeps every cell positive.
  const double unit = std::ldexp(1.0, exponent - 52);
  Buffer<double> weights(counts.size());
  for (Index cell = 0; cell < counts.size(); ++cell) {
    const Tally& tally = counts.tallies[cell];
    weights[cell] = tally.fraction == 0 && unit <= 1
                        ? static_cast<double>(static_cast<Index>(tally.whole))
                        : std::ceil(tally.value() / unit) * unit;
  }
  return weights;
}

}  // namespace inkspread::ualm
