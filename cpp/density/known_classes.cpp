#include "density/known_classes.hpp"

#include <cmath>
#include <map>

#include "base/buckets.hpp"

namespace inkspread::density {
namespace {

using KnownRows = std::map<Label, std::vector<Site>>;  // by class

// Fewer known rows than this say less about a class's extent than the graph does.
constexpr Index kEnoughRows = 4;

// Leaves out the classes that have only strays here: a small share of their rows, and of the
// group's. A class with many rows is thinned, to bound the time.
void keep_residents(KnownRows& known, const std::map<Label, Index>& totals) {
  constexpr Index kMostRows = 4096;
  Index most = 0;
  Index total = 0;
  for (const auto& [label, rows] : known) {
    most = std::max(most, length(rows));
    total += length(rows);
  }
  for (auto entry = known.begin(); entry != known.end();) {
    std::vector<Site>& rows = entry->second;
    const bool is_stray = 5 * length(rows) < std::min(most, totals.at(entry->first));
    const Index stride = ceil_div(total, kMostRows);
    for (Index i = 0; i * stride < length(rows); ++i) rows[i] = rows[i * stride];
    rows.resize(ceil_div(length(rows), stride));
    entry = is_stray ? known.erase(entry) : std::next(entry);
  }
}

// By a soft minimum of the distances to each class's rows, so that no lone row decides.
Label nearest_class(const Points& points, Site point, const KnownRows& known) {
  std::pair<double, Label> best{-1, kNoise};
  for (const auto& [label, rows] : known) {
    double closeness = 0;
    for (const Site row : rows) {
      double squared = 1e-30;
      for (Index column = 0; column < points.n_columns(); ++column) {
        const double offset = points.column(column)[point] - points.column(column)[row];
        squared += offset * offset;
      }
      closeness += 1 / (squared * squared * squared);
    }
    if (closeness > best.first) best = {closeness, label};
  }
  return best.second;
}

}  // namespace

std::vector<std::pair<Site, Label>> spread_classes(const Cloud& cloud,
                                                   const Buffer<Label>& group_of, Basins& basins,
                                                   Executor& executor) {
  std::map<Label, KnownRows> by_group;
  std::map<Label, Index> totals;
  for (const auto& [point, label] : cloud.votes.classes) {
    by_group[group_of[point]][label].push_back(point);
    ++totals[label];
  }
  const Index size = length(group_of);
  const Buckets members(size, basins.count, executor, [&](Index point) { return group_of[point]; });
  std::vector<std::pair<Site, Label>> classes;
  Buffer<Label> class_of(size, kNoise);
  for (auto& [group, known] : by_group) {
    const auto is_well_known = [&](const auto& entry) {
      return totals[entry.first] >= kEnoughRows;
    };
    if (!std::all_of(known.begin(), known.end(), is_well_known)) {
      for (const auto& [label, rows] : known) {
        for (const Site row : rows) classes.emplace_back(row, label);
      }
      continue;
    }
    keep_residents(known, totals);
    executor.for_each_range(
        members[group].size(), 64,
        [&, &known = known, list = members[group]](Index begin, Index end, int) {
          for (Index i = begin; i < end; ++i) {
            const Site point = list.begin()[i];
            class_of[point] = known.size() == 1 ? known.begin()->first
                                                : nearest_class(cloud.points, point, known);
          }
        });
  }
  std::map<std::pair<Label, Label>, Label> parts;
  for (Site point = 0; point < size; ++point) {
    const auto [part, is_new] =
        parts.emplace(std::pair(basins.of_point[point], class_of[point]), parts.size());
    basins.of_point[point] = part->second;
    if (class_of[point] != kNoise) classes.emplace_back(point, class_of[point]);
  }
  basins.count = length(parts);
  return classes;
}

}  // namespace inkspread::density
