#include "base/rows.hpp"

#include "base/cpu.hpp"

namespace inkspread {
namespace {

// With the width known, the compiler turns the transpose into vector shuffles.
template <int kWidth, class Real>
void transpose(const Real* source, Index count, double* target, Index pitch) {
  vectorized([=]() INKSPREAD_INLINE {
    const Real* __restrict in = source;
    double* __restrict out = target;
    for (Index row = 0; row < count; ++row) {
      for (int column = 0; column < kWidth; ++column) {
        out[column * pitch + row] = in[row * kWidth + column];
      }
    }
  });
}

}  // namespace

void Rows::read_columns(Index begin, Index end, double* out, Index pitch) const {
  const Index count = end - begin;
  visit([&](auto* first) {
    first += begin * row_stride;
    if (column_stride == 1 && row_stride == n_columns) {
      if (n_columns == 2) return transpose<2>(first, count, out, pitch);
      if (n_columns == 3) return transpose<3>(first, count, out, pitch);
      if (n_columns == 4) return transpose<4>(first, count, out, pitch);
    }
    for (Index column = 0; column < n_columns; ++column) {
      const auto* in = first + column * column_stride;
      double* target = out + column * pitch;
      if (row_stride == 1) {
        transpose<1>(in, count, target, pitch);
      } else {
        for (Index row = 0; row < count; ++row) target[row] = in[row * row_stride];
      }
    }
  });
}

}  // namespace inkspread
