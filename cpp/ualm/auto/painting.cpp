#include "ualm/auto/painting.hpp"

#include <cmath>

#include "ualm/cell_hash.hpp"

namespace inkspread::ualm {
namespace {

// Beyond this, the space between rows has too many cells.
constexpr int kMostPaintedDims = 3;

// The greatest radius that keeps the cells of all balls within a budget.
double affordable_radius(const Buffer<double>& radii, int dims) {
  const double budget = 0x1p20 + 8.0 * length(radii);
  const auto cost = [&](double limit) {
    double cells = 0;
    for (const double radius : radii) cells += std::pow(1.7 * std::min(radius, limit), dims);
    return cells;
  };
  double limit = 256;
  while (cost(limit) > budget) limit /= 1.25;
  return limit;
}

// Fills in the coordinates of `cell` from `axis` on. `room` is what is left of the squared radius.
void paint_ball(const double* center, double room, int axis, Coord* cell, CellHash& canvas) {
  const int dims = canvas.cells.width;
  const double middle = center[axis] - 0.5;
  const double half = std::sqrt(std::max(room, 0.0));
  const auto first = static_cast<Coord>(std::ceil(middle - half));
  const auto last = static_cast<Coord>(std::floor(middle + half));
  if (axis + 1 == dims) canvas.make_room(std::max<Coord>(last - first + 1, 0));
  for (cell[axis] = first; cell[axis] <= last; ++cell[axis]) {
    const double offset = static_cast<double>(cell[axis]) - middle;
    if (axis + 1 < dims) {
      paint_ball(center, room - offset * offset, axis + 1, cell, canvas);
    } else {
      canvas.add(cell, CellHash::hash(cell, dims), Tally{0, 0});
    }
  }
}

}  // namespace

CellTable paint_cells(const Counts& occupied, const double* points, const Buffer<double>& radii,
                      Executor& executor) {
  const int dims = occupied.cells.width;
  if (dims > kMostPaintedDims) return occupied.cells;
  executor.stage("painting clusters");
  CellHash canvas(dims);
  canvas.make_room(occupied.size());
  in_order(occupied.size(), executor, [&](Index id) {
    canvas.add(occupied.cells[id], CellHash::hash(occupied.cells[id], dims), Tally{0, 0});
  });
  const double limit = affordable_radius(radii, dims);
  in_order(length(radii), executor, [&](Index point) {
    const double* center = points + point * dims;
    const double radius = std::min(radii[point], limit);
    const auto is_near = [](double value) { return std::abs(value) < Axis::kFar; };
    Coord cell[kMaxDims];
    if (radius > 0 && std::all_of(center, center + dims, is_near)) {
      paint_ball(center, radius * radius, 0, cell, canvas);
    }
  });
  canvas.cells.resize(canvas.size());
  canvas.tallies.resize(canvas.size());
  return collect(canvas.cells, canvas.tallies, executor).cells;
}

}  // namespace inkspread::ualm
