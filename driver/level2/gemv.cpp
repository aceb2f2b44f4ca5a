// gemm sends its products of one row or column here, where a leading dimension becomes a stride. So
// no stride may change how a full matrix's sums round.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// The most columns to add straight to y. More would be lost in the rounding of a large sum.
// The kernel adds short columns one at a time, and longer ones in groups.
template <class T>
Index longest_run(const Banded<const T>& a) {
  return a.m * kBytes<T> <= 8 * kCacheLine ? 2048 : 16384;
}

// y += alpha * A * x, a run of columns at a time, each with sums of its own.
template <class T>
[[gnu::noinline]] void gemv_n_in_runs(const Context& context, T alpha, const Banded<const T>& a,
                                      bool conjugated, Strided<const T> x, T* y, Index run) {
  alignas(kCacheLine) T sums[kCopiedBlock<T>];
  for (const Range rows : blocks_of<T>({0, a.m}, /*copied=*/true)) {
    for (const Range columns : Partition::by(a.block(rows, {0, a.n}).columns_with_rows(), run, 8)) {
      scale_by_beta<T>(context, 0, {sums, rows.size()});
      context.vectors<T>().gemv_n(a.block(rows, columns), conjugated, alpha, x.from(columns.begin),
                                  sums);
      add_sums<T>(context, sums, {y + rows.begin, rows.size()});
    }
  }
}

// y += alpha * A * x, for a block of A.
template <class T>
[[gnu::noinline]] void gemv_n_block(const Context& context, T alpha, const Banded<const T>& a,
                                    bool conjugated, Strided<const T> x, Range rows, Range columns,
                                    T* y) {
  const Banded<const T> block = a.block(rows, columns);
  if (const Index run = longest_run(a); min(block.n, a.below + a.above + 1) > run)
    return gemv_n_in_runs(context, alpha, block, conjugated, x.from(columns.begin), y, run);
  context.vectors<T>().gemv_n(block, conjugated, alpha, x.from(columns.begin), y);
}

// y += alpha * A * x. Threads take slices of the columns if y is short and they are many.
// Otherwise they divide y, each element of which sees the same operations however many they are.
template <class T>
[[gnu::noinline]] void gemv_n(const Context& context, T alpha, const Banded<const T>& a,
                              bool conjugated, Strided<const T> x, Strided<T> y) {
  const auto add = [=, &context](Range rows, Range columns, T* to) {
    gemv_n_block(context, alpha, a, conjugated, x, rows, columns, to);
  };
  const Index most_rows = min(kLongestSums<T>, context.tuning.gemv_sliced_aspect * a.n);
  if (const Index slices = slices_of(a); slices > 1 && a.is_full() && a.m <= most_rows) {
    const Partition columns = Partition::into({0, a.n}, slices, 8);
    return add_slices<T>(context, bytes_in(a), slices, {y.data, a.m, y.stride},
                         [=](Index slice, T* sums) {
                           add({0, a.m}, columns[slice], sums);
                         });
  }
  const Demand demand = demand_for_traffic(bytes_in(a));
  // Threads with less than a few cache lines of each column would fetch one another's. Nor may a
  // part be as short as one tile, which the kernel sums in another order.
  const Index most_parts = min(demand.threads, max(1, a.m * kBytes<T> / (8 * kCacheLine)));
  const Partition parts =
      a.is_full() ? Partition::into({0, a.m}, most_parts, kBlockUnit) : parts_of_band(a, a.m);
  for_each_task(demand, parts.count(), [=](Index part) {
    for (const Range rows : blocks_of<T>(parts[part], y.stride != 1))
      add(rows, {0, a.n}, Contiguous<T>(context, y, rows).data());
  });
}

// y += alpha * transpose(A) * x, for columns with so many blocks that those make a long sum too.
template <class T>
[[gnu::noinline]] void gemv_t_in_runs(const Context& context, T alpha, const Banded<const T>& a,
                                      bool conjugated, Strided<const T> x, Strided<T> y) {
  constexpr Index kRun = kTermsInARun * kCacheLine / kBytes<T>;
  for (const Range columns : Partition::by({0, a.n}, ShortVector<T>::kSize, 8)) {
    ShortVector<T> sums[1];
    add_in_runs({0, a.m}, kRun, sums, [&](Range rows) {
      Contiguous<const T, kRun> input(context, x, rows);
      context.vectors<T>().gemv_t(a.block(rows, columns), conjugated, alpha, input.data(), 1,
                                  {sums[0].elements, 1}, /*beyond_l2=*/true);
    });
    add_sums<T>(context, sums[0].elements, {&y[columns.begin], columns.size(), y.stride});
  }
}

// y = alpha * transpose(A) * x + beta * y, where threads divide the columns. A long column is summed
// in blocks, which keeps a float sum accurate, and lets a strided x be copied to the stack.
template <class T>
[[gnu::noinline]] void gemv_t_by_columns(const Context& context, T alpha, const Banded<const T>& a,
                                         bool conjugated, Strided<const T> x, T beta, Strided<T> y,
                                         bool beyond_l2) {
  constexpr Index kMostTermsInALane = 1024;
  const Index longest = min(kLongestSums<T>, kMostTermsInALane * context.panels<T>().lanes);
  const bool whole = x.stride == 1 && a.below + a.above < longest;
  const Partition blocks = Partition::by({0, a.m}, whole ? a.m : longest, kBlockUnit);
  const Partition band_parts =
      a.is_full() ? Partition::into({0, a.n}, 1, 1) : parts_of_band(a, a.n);
  // In a band, a block of rows misses some of the columns, and a part may have no rows.
  const bool is_cut = blocks.count() > 1 || band_parts.count() > 1;
  if (is_cut) scale_by_beta<T>(context, beta, {y.data, a.n, y.stride});
  constexpr Index kMostBlocksInOneSum = 64;
  if (blocks.count() > kMostBlocksInOneSum && a.is_full()) {
    return in_column_parts(a, 1, [&](Range own) {
      gemv_t_in_runs(context, alpha, a.block({0, a.m}, own), conjugated, x, y.from(own.begin));
    });
  }
  const auto add = [&](Range rows, Range columns, const T* input) __attribute__((noinline)) {
    if (is_cut) {
      const Range stored = a.block(rows, {0, a.n}).columns_with_rows();
      columns = {max(columns.begin, stored.begin), min(columns.end, stored.end)};
    }
    if (columns.size() > 0)
      context.vectors<T>().gemv_t(a.block(rows, columns), conjugated, alpha, input,
                                  is_cut ? 1 : beta, y.from(columns.begin), beyond_l2);
  };
  const auto share = [&](Range rows, Callback<Range> work) __attribute__((noinline)) {
    const Banded<const T> block = a.block(rows, {0, a.n});
    if (a.is_full()) return in_column_parts(block, 1, work);
    for_each_task(demand_for_traffic(bytes_in(a) / blocks.count()), band_parts.count(),
                  [&](Index part) { work(band_parts[part]); });
  };
  if (x.stride == 1) {
    return share({0, a.m}, [=](Range columns) {
      for (const Range rows : blocks) add(rows, columns, &x[rows.begin]);
    });
  }
  for (const Range rows : blocks) {
    Contiguous<const T, kLongestSums<T>> copy(context, x, rows);
    share(rows, [=, input = copy.data()](Range columns) { add(rows, columns, input); });
  }
}

// The same for any A. If its columns are few and long, threads take slices of its rows.
template <class T>
[[gnu::noinline]] void gemv_t(const Context& context, T alpha, const Banded<const T>& a,
                              bool conjugated, Strided<const T> x, T beta, Strided<T> y) {
  constexpr Index kFewColumns = 2048 / kBytes<T>, kLeastRows = (16 << 10) / kBytes<T>;
  const bool beyond_l2 = bytes_in(a) > context.tuning.gemv_far_bytes;
  const Index slices = min(slices_of(bytes_in(a), kSliceBytes), slices_of(a.m, kLeastRows));
  if (!a.is_full() || a.n > kFewColumns || slices <= a.n / 8 || slices == 1)
    return gemv_t_by_columns(context, alpha, a, conjugated, x, beta, y, beyond_l2);
  const Partition rows = Partition::into({0, a.m}, slices, kBlockUnit);
  scale_by_beta<T>(context, beta, {y.data, a.n, y.stride});
  add_slices<T, kFewColumns>(
      context, bytes_in(a), slices, {y.data, a.n, y.stride}, [=, &context](Index slice, T* sums) {
        gemv_t_by_columns<T>(context, alpha, a.block(rows[slice], {0, a.n}), conjugated,
                             x.from(rows[slice].begin), 1, {sums, 1}, beyond_l2);
      });
}

// The same with a strided y or x, where there is no time for blocks and threads. It rounds as they
// do.
template <class T>
[[gnu::noinline]] void small_gemv(const Context& context, T alpha, const BandMatrix<const T>& a,
                                  Strided<const T> x, T beta, Strided<T> y) {
  const VectorKernels<T>& kernels = context.vectors<T>();
  const Range rows{0, a.stored.m};
  if (!a.by_columns())
    return kernels.gemv_t(a.stored, a.conjugated, alpha,
                          Contiguous<const T>(context, x, rows).data(), beta, y,
                          /*beyond_l2=*/false);
  Contiguous<T> sums(context, y, rows);
  scale_by_beta<T>(context, beta, {sums.data(), rows.size()});
  kernels.gemv_n(a.stored, a.conjugated, alpha, x, sums.data());
}

template <class T>
[[gnu::noinline]] void gemv_of_points(const Context& context, T alpha, const BandMatrix<const T>& a,
                                      Strided<const T> x, T beta, Strided<T> y) {
  const View<const T> stored{a.stored.data, 1, a.stored.ld};
  DirectGemm<T> p{.m = a.rows(),
                  .n = 1,
                  .k = a.columns(),
                  .alpha = alpha,
                  .beta = beta,
                  .a = a.by_columns() ? stored : stored.transposed(),
                  .b = {x.data, x.stride, 0},
                  .c = {y.data, y.stride, 0},
                  .conjugate_a = a.conjugated};
  if (p.k > p.m)
    return sum_over_points(context, p, a.by_columns() ? Summing::kParted : Summing::kInColumns);
  // One column is level 1's work, unless its factor is 0: that must still spread a NaN.
  // For a transpose the reference applies alpha last, and alpha * x may be out of range.
  const bool is_axpy = p.k == 1 && !a.conjugated && (a.by_columns() || alpha == T(1));
  const T factor = is_axpy ? scaled(alpha, x[0]) : 0;
  if (factor != T(0)) {
    const Vector<const T> column{p.a.data, p.m, p.a.row_stride};
    const Vector<T> sums{y.data, p.m, y.stride};
    if (beta == T(0)) return axpby(context, factor, column, 0, sums);
    scale_by_beta(context, beta, sums);
    return axpy(context, factor, column, sums);
  }
  if (imaginary(beta) != 0) {
    scale_by_beta<T>(context, beta, {y.data, p.m, y.stride});
    p.beta = 1;
  }
  map_points(context, p);
}

}  // namespace

template <class T>
void gemv_in_blocks(const Context& context, T alpha, const BandMatrix<const T>& a,
                    Strided<const T> x, T beta, Strided<T> y) {
  if (alpha != T(0) && multiplies_points(context.tuning, a))
    return gemv_of_points(context, alpha, a, x, beta, y);
  if (alpha != T(0) && max(a.stored.m, a.stored.n) <= kCopiedBlock<T> &&
      a.stored.m * a.stored.n * kBytes<T> <= kSliceBytes)
    return small_gemv(context, alpha, a, x, beta, y);
  if (!a.by_columns() && alpha != T(0))
    return gemv_t(context, alpha, a.stored, a.conjugated, x, beta, y);
  scale_by_beta<T>(context, beta, {y.data, a.rows(), y.stride});
  if (alpha != T(0)) gemv_n(context, alpha, a.stored, a.conjugated, x, y);
}

#define KERF_INSTANTIATE(T)                                                                        \
  template void gemv_in_blocks(const Context&, T, const BandMatrix<const T>&, Strided<const T>, T, \
                               Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
