#include "density/rounding.hpp"

#include <cmath>

#include "base/quantile.hpp"
#include "base/radix_sort.hpp"

namespace inkspread::density {

double rounding_step(const std::vector<double>& values) {
  Buffer<double> sorted(values.begin(), values.end());
  radix_sort(sorted, 64, ordered_bits, Executor::serial());
  std::vector<double> gaps;
  for (Index i = 1; i < length(sorted); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(sorted[i] - sorted[i - 1]);
  }
  if (gaps.size() < 4) return 0;
  const double low = quantile(gaps, 0.05);
  const double high = quantile(gaps, 0.3);
  return std::isfinite(high) && high - low <= 0.05 * high ? high : 0;
}

std::vector<double> rounding_steps(const Points& points) {
  std::vector<double> steps;
  for (Index column = 0; column < points.n_columns(); ++column) {
    std::vector<double> values;
    for (Index point = 0; point < points.size(); point += ceil_div(points.size(), 4096)) {
      values.push_back(points.column(column)[point]);
    }
    steps.push_back(rounding_step(values));
  }
  return steps;
}

}  // namespace inkspread::density
