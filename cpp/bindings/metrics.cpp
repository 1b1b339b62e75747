#include "bindings/areas.hpp"
#include "bindings/convert.hpp"
#include "metrics/expected_information.hpp"
#include "metrics/indices.hpp"

namespace inkspread::bindings {
namespace {

using metrics::Clusters;
using metrics::Score;

Clusters group_by_cluster(const py::array& table, const Array<Label>& labels,
                          const Runtime& runtime) {
  const Rows rows = view_rows(table);
  const Label* codes = labels.data();
  const Index n_labels = labels.size();
  return compute(runtime, [&](Executor& executor) {
    return metrics::group_by_cluster(rows, codes, n_labels, executor);
  });
}

template <Score (*kIndex)(const Clusters&, bool, Executor&)>
Score score(const Clusters& clusters, bool exact, const Runtime& runtime) {
  return compute(runtime, [&](Executor& executor) { return kIndex(clusters, exact, executor); });
}

double expected_mutual_information(const Array<Index>& classes, const Array<Index>& clusters,
                                   const Runtime& runtime) {
  std::vector<Index> class_sizes(classes.data(), classes.data() + classes.size());
  std::vector<Index> cluster_sizes(clusters.data(), clusters.data() + clusters.size());
  return compute(runtime, [&](Executor& executor) {
    return metrics::expected_mutual_information(std::move(class_sizes), std::move(cluster_sizes),
                                                executor);
  });
}

}  // namespace

void register_metrics(py::module_& module) {
  py::class_<Clusters>(module, "Clusters")
      .def_property_readonly("n_rows", &Clusters::n_rows)
      .def_property_readonly("n_clusters", &Clusters::n_clusters);
  py::class_<Score>(module, "Score")
      .def_readonly("value", &Score::value)
      .def_readonly("exact", &Score::exact);
  module.def("group_by_cluster", &group_by_cluster);
  module.def("explained_variance", &metrics::explained_variance);
  module.def("calinski_harabasz", &metrics::calinski_harabasz);
  module.def("silhouette", &score<metrics::silhouette>);
  module.def("dunn", &score<metrics::dunn>);
  module.def("davies_bouldin", &score<metrics::davies_bouldin>);
  module.def("expected_mutual_information", &expected_mutual_information);
}

}  // namespace inkspread::bindings
