// The stored triangle is cut into blocks, and each is read once for itself and its mirror image.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

// One block, with its columns in slices of equal area.
template <class T>
void symv_block(const Context& context, const Banded<const T>& a, const SymvVectors<T>& v,
                Index slices) {
  const bool on_diagonal = v.x_rows == v.x_columns;
  add_slices<T>(
      context, 3 * bytes_in(a) / 2, slices, {v.y_rows, a.m}, [=, &context](Index slice, T* sums) {
        const Range stored = a.columns_with_rows();
        const Range own = on_diagonal ? part_of_triangle(a.n, a.above == 0, slice, slices, 8)
                                      : Partition::into({0, a.n}, slices, 8)[slice];
        context.vectors<T>().symv(
            a, {max(own.begin, stored.begin), min(own.end, stored.end)},
            {v.alpha, v.conjugated, v.x_rows, v.x_columns, sums, on_diagonal ? sums : v.y_columns});
      });
}

template <class T>
[[gnu::noinline]] void symv_block_on_copies(const Context& context, T alpha,
                                            const Banded<const T>& a, bool conjugated, Range rows,
                                            Range columns, Strided<const T> x, Strided<T> y) {
  const bool on_diagonal = rows.begin == columns.begin;
  const Range beside = on_diagonal ? Range{0, 0} : columns;
  Contiguous<const T> x_rows(context, x, rows), x_columns(context, x, beside);
  Contiguous<T> y_rows(context, y, rows), y_columns(context, y, beside);
  symv_block<T>(context, a.block(rows, columns),
                {alpha, conjugated, x_rows.data(), (on_diagonal ? x_rows : x_columns).data(),
                 y_rows.data(), (on_diagonal ? y_rows : y_columns).data()},
                1);
}

// A band is squares on the diagonal, and a small corner between each and the next. No two squares
// add to the same element of y, nor do two corners.
template <class T>
[[gnu::noinline]] void symv_band(const Context& context, T alpha, const Banded<const T>& a,
                                 bool conjugated, const T* x, T* y) {
  const Partition parts = parts_of_band(a, a.n);
  const Index band = max(a.below, a.above);
  const auto add = [&](Range rows, Range columns) {
    context.vectors<T>().symv(
        a.block(rows, columns), {0, columns.size()},
        {alpha, conjugated, x + rows.begin, x + columns.begin, y + rows.begin, y + columns.begin});
  };
  const auto squares = [&] {
    for_each_task(demand_for_traffic(2 * bytes_in(a)), parts.count(),
                  [&](Index part) { add(parts[part], parts[part]); });
  };
  const Index corner_bytes = (parts.count() - 1) * band * band * kBytes<T>;
  const auto corners = [&] {
    for_each_task(demand_for_traffic(corner_bytes), band == 0 ? 0 : parts.count() - 1,
                  [&](Index part) {
                    const auto [rows, columns] = corner_at(parts[part].end, band, a.above == 0);
                    add(rows, columns);
                  });
  };
  in_two_steps(2 * bytes_in(a) / kBytesPerCycle, corner_bytes, squares, corners);
}

template <class T>
[[gnu::noinline]] void symv_by_blocks(const Context& context, T alpha, const Banded<const T>& a,
                                      bool conjugated, Strided<const T> x, Strided<T> y) {
  const Index band = max(a.below, a.above);
  const bool lower = a.above == 0, copied = x.stride != 1 || y.stride != 1;
  const Partition blocks =
      Partition::by({0, a.n}, copied ? kCopiedBlock<T> : kLongestSums<T>, kBlockUnit);
  for (Index j = 0; j < blocks.count(); ++j) {
    for (Index i = j; i < blocks.count() && blocks[i].begin < blocks[j].end + band; ++i) {
      const Range rows = blocks[lower ? i : j], columns = blocks[lower ? j : i];
      if (copied) {
        symv_block_on_copies(context, alpha, a, conjugated, rows, columns, x, y);
        continue;
      }
      const Banded<const T> block = a.block(rows, columns);
      symv_block<T>(
          context, block,
          {alpha, conjugated, &x[rows.begin], &x[columns.begin], &y[rows.begin], &y[columns.begin]},
          slices_of(block));
    }
  }
}

// For so small a matrix that copying its vectors, or starting a kernel, would take longer.
template <class T>
[[gnu::noinline]] void symv_by_elements(T alpha, const Banded<const T>& a, bool conjugated,
                                        Strided<const T> x, Strided<T> y) {
  for (Index j = 0; j < a.n; ++j) {
    const T* const column = a.column(j);
    const Range stored = a.rows_of(j);
    const Range beside = a.above == 0 ? Range{j + 1, stored.end} : Range{stored.begin, j};
    const T factor = scaled(alpha, x[j]);
    T sum = real(column[j]) * x[j];
    for (Index i = beside.begin; i < beside.end; ++i) {
      const T element = conjugate(column[i], conjugated);
      y[i] = y[i] + element * factor;
      sum = sum + conjugate(element) * x[i];
    }
    y[j] = y[j] + scaled(alpha, sum);
  }
}

}  // namespace

template <class T>
void symv_in_blocks(const Context& context, T alpha, const Banded<const T>& a, bool conjugated,
                    Strided<const T> x, Strided<T> y) {
  const bool is_strided = x.stride != 1 || y.stride != 1;
  constexpr Index kLargestStrided = kIsComplex<T> ? 6 : 9, kLargestContiguous = 2;
  if (a.n <= (is_strided ? kLargestStrided : kLargestContiguous))
    return symv_by_elements(alpha, a, conjugated, x, y);
  if (is_strided) return symv_by_blocks(context, alpha, a, conjugated, x, y);
  const bool is_band = max(a.below, a.above) < a.n / 2;
  if (is_small(a) || (is_band && bytes_in(a) < 2 * kSliceBytes))
    return context.vectors<T>().symv(a, {0, a.n},
                                     {alpha, conjugated, x.data, x.data, y.data, y.data});
  if (is_band) return symv_band(context, alpha, a, conjugated, x.data, y.data);
  with_crew(a.n > kLongestSums<T> ? bytes_in(a) / kBytesPerCycle : 0,
            [&] { symv_by_blocks(context, alpha, a, conjugated, x, y); });
}

#define KERF_INSTANTIATE(T)                                                                       \
  template void symv_in_blocks(const Context&, T, const Banded<const T>&, bool, Strided<const T>, \
                               Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
