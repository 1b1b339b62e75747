// The cluster tree: its arrays, its cuts, and the neighbours of its points.
#include "bindings/density.hpp"

#include <pybind11/stl.h>

#include "bindings/areas.hpp"
#include "density/membership.hpp"

namespace inkspread::bindings {
namespace {

using namespace density;
using namespace py::literals;

Hierarchy restore(const Array<Label>& parents, const Array<double>& evidence,
                  const Array<double>& log_costs, const Array<bool>& are_detached, Index n_default,
                  const Array<Label>& leaves) {
  const Index size = parents.size();
  if (evidence.size() != size || log_costs.size() != size || are_detached.size() != size) {
    throw std::invalid_argument("the tree's arrays differ in length");
  }
  Hierarchy tree{{}, n_default, copy_as<Buffer<Label>>(leaves)};
  const auto* flags = reinterpret_cast<const std::uint8_t*>(are_detached.data());
  for (Index i = 0; i < size; ++i) {
    tree.splits.push_back(
        {parents.data()[i], evidence.data()[i], log_costs.data()[i], flags[i] != 0});
  }
  tree.validate();
  return tree;
}

template <class Value>
auto field_of_splits(Value Split::* field) {
  return [field](const Hierarchy& tree) {
    py::array_t<Value> values(tree.size());
    std::transform(tree.splits.begin(), tree.splits.end(), values.mutable_data(),
                   [&](const Split& split) { return split.*field; });
    return values;
  };
}

Hierarchy pruned(Hierarchy tree, const Array<double>& weights, double least) {
  if (weights.size() != length(tree.leaf_of)) throw std::invalid_argument("one weight per point");
  tree.prune(copy_as<Buffer<double>>(weights), least);
  return tree;
}

py::tuple find_voters(const py::array& table, const Runtime& runtime) {
  const Rows points = view_rows(table);
  Voters voters = compute(runtime, [&](Executor& executor) { return voters_of(points, executor); });
  const std::vector<py::ssize_t> shape{points.n_rows, voters.count};
  return py::make_tuple(to_numpy(std::move(voters.points), shape),
                        to_numpy(std::move(voters.weights), shape));
}

}  // namespace

py::dict export_tree(ClusterTree tree, const std::vector<Site>& copies) {
  const Points& sites = tree.points.tree.sites();
  const Index size = sites.size() + length(copies);
  Buffer<double> points(size * sites.n_columns());
  for (Index i = 0; i < size; ++i) {
    sites.read(i < sites.size() ? i : copies[i - sites.size()], &points[i * sites.n_columns()]);
  }
  for (const Site point : copies) {
    tree.height.push_back(tree.height[point]);
    tree.reach.push_back(tree.reach[point]);
  }
  return py::dict("points"_a = to_numpy(std::move(points), {size, sites.n_columns()}),
                  "heights"_a = to_numpy(std::move(tree.height)),
                  "reach"_a = to_numpy(std::move(tree.reach)), "radius"_a = tree.radius,
                  "dimension"_a = tree.dimension, "hierarchy"_a = std::move(tree.hierarchy));
}

void register_density(py::module_& module) {
  py::class_<Hierarchy>(module, "Hierarchy")
      .def(py::init(&restore), "parents"_a, "evidence"_a, "log_costs"_a, "are_detached"_a,
           "n_default"_a, "leaves"_a)
      .def("__len__", &Hierarchy::size)
      .def_readonly("n_default", &Hierarchy::n_default)
      .def("parents", field_of_splits(&Split::parent))
      .def("evidence", field_of_splits(&Split::evidence))
      .def("log_costs", field_of_splits(&Split::log_cost))
      .def("are_detached", field_of_splits(&Split::is_detached))
      .def("leaves", [](const Hierarchy& tree) { return to_numpy(tree.leaf_of); })
      .def(
          "cut", [](const Hierarchy& tree, Index count) { return to_numpy(tree.cut(count)); },
          "count"_a)
      .def("pruned", &pruned, "weights"_a, "least"_a);
  module.def("find_voters", &find_voters, "points"_a, "runtime"_a);
}

}  // namespace inkspread::bindings
