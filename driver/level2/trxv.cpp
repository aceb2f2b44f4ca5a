// trmv and trsv. A large triangle goes in strips of its stored columns: a small triangle, and a
// rectangle that threads can share.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

// The largest order for a copy of x. A full triangle is cut no later, and whatever x's stride, so
// that trsm's bits do not depend on its leading dimension.
template <class T>
constexpr Index kLargestWhole = kLongestSums<T> / 2;

template <class T>
KERF_INLINE TriangularForm form_of(const BandMatrix<const T>& a) {
  return {a.stored_uplo == Uplo::kLower, !a.by_columns(), a.conjugated, a.diag == Diag::kUnit};
}

// The product with a whole triangle, in slices of its stored columns that have equal areas. Each is
// a triangle, which works in place, and a rectangle.
template <class T>
[[gnu::noinline]] void trmv_in_slices(const Context& context, const BandMatrix<const T>& a, T* x) {
  const VectorKernels<T>& kernels = context.vectors<T>();
  const Banded<const T>& stored = a.stored;
  const bool lower = a.stored_uplo == Uplo::kLower;
  const Index n = stored.n, slices = slices_of(bytes_in(stored), 4 * kSliceBytes);
  // Without memory, each slice's sums reach x at once, in parts that must be done with by then.
  const auto columns_of = [=](Index slice) {
    return part_of_triangle(n, lower, lower ? slices - 1 - slice : slice, slices, 8);
  };
  const auto beside = [=](Range own) { return lower ? Range{own.end, n} : Range{0, own.begin}; };
  const auto in_place = [&](Range own) {
    kernels.trxv(stored.block(own, own), form_of(a), Operation::kMultiply, x + own.begin);
  };
  if (a.by_columns()) {
    return add_slices<T, kLargestWhole<T>>(
        context, bytes_in(stored), slices, {x, n}, [&](Index slice, T* sums) {
          const Range own = columns_of(slice), rows = beside(own);
          if (own.size() == 0) return;
          if (rows.size() != 0)
            kernels.gemv_n(stored.block(rows, own), a.conjugated, 1, {x + own.begin, 1},
                           sums + rows.begin);
          in_place(own);
        });
  }
  T given[kLargestWhole<T>];
  __builtin_memcpy(static_cast<void*>(given), x, n * sizeof(T));
  const auto finish = [&](Index slice) {
    const Range own = columns_of(slice), rows = beside(own);
    if (own.size() == 0) return;
    in_place(own);
    if (rows.size() != 0)
      kernels.gemv_t(stored.block(rows, own), a.conjugated, 1, given + rows.begin, 1,
                     {x + own.begin, 1}, /*beyond_l2=*/true);
  };
  for_each_task(demand_for_traffic(bytes_in(stored)), slices, finish, next_direction());
}

template <class T>
KERF_INLINE void trxv_contiguous(const Context& context, Operation operation,
                                 const BandMatrix<const T>& a, T* x) {
  if (a.stored.n > context.tuning.triangle_for_one_kernel && operation == Operation::kMultiply &&
      a.stored.is_whole_triangle())
    return trmv_in_slices(context, a, x);
  context.vectors<T>().trxv(a.stored, form_of(a), operation, x);
}

// Out of line, so that its copy and gemv's are never on the stack together.
template <class T>
[[gnu::noinline]] void trxv_on_copy(const Context& context, Operation operation,
                                    const BandMatrix<const T>& a, Strided<T> x) {
  Contiguous<T, kLargestWhole<T>> own(context, x, {0, a.stored.n});
  trxv_contiguous(context, operation, a, own.data());
}

template <class T>
KERF_INLINE void trxv_whole(const Context& context, Operation operation,
                            const BandMatrix<const T>& a, Strided<T> x) {
  if (x.stride != 1) return trxv_on_copy(context, operation, a, x);
  trxv_contiguous(context, operation, a, x.data);
}

// Whether op(A) is lower triangular, so that an element of the result depends on those before it.
template <class T>
bool looks_back(const BandMatrix<const T>& a) {
  return (a.stored_uplo == Uplo::kLower) == a.by_columns();
}

template <class T>
[[gnu::noinline]] void trxv_by_strips(const Context& context, Operation operation,
                                      const BandMatrix<const T>& a, Strided<T> x, Index width) {
  const Banded<const T>& stored = a.stored;
  const Partition strips = Partition::by({0, stored.n}, width, kBlockUnit);
  const bool solve = operation == Operation::kSolve, triangle_first = a.by_columns() == solve;
  for (Index turn = 0; turn < strips.count(); ++turn) {
    const Range own = strips[looks_back(a) == solve ? turn : strips.count() - 1 - turn];
    const Range beside = a.stored_uplo == Uplo::kLower
                             ? Range{own.end, min(own.end + stored.below, stored.n)}
                             : Range{max(own.begin - stored.above, 0), own.begin};
    const Range to = a.by_columns() ? beside : own, from = a.by_columns() ? own : beside;
    if (triangle_first) trxv_whole(context, operation, a.block(own, own), x.from(own.begin));
    if (beside.size() > 0)
      gemv_in_blocks<T>(context, solve ? -1 : 1, a.block(to, from), {&x[from.begin], x.stride}, 1,
                        x.from(to.begin));
    if (!triangle_first) trxv_whole(context, operation, a.block(own, own), x.from(own.begin));
  }
}

// The product with a band is those of its squares on the diagonal, which are independent, and of a
// small corner between each and the next. The corners need x as it was, and so come first.
template <class T>
[[gnu::noinline]] void trmv_band(const Context& context, const BandMatrix<const T>& a, T* x) {
  const Index band = max(a.stored.below, a.stored.above), n = a.stored.n;
  const Index count = min(parts_of_band(a.stored, n).count(), 1 + kLargestWhole<T> / max(band, 1));
  const Partition parts = Partition::into({0, n}, count, kBlockUnit);
  T corners[kLargestWhole<T>];
  const auto corner = [&](Index part) { return corner_at(parts[part].end, band, looks_back(a)); };
  for (Index part = 0; part + 1 < count && band != 0; ++part) {
    const auto [to, from] = corner(part);
    gemv_in_blocks<T>(context, 1, a.block(to, from), {x + from.begin, 1}, 0,
                      {corners + part * band, 1});
  }
  for_each_task(demand_for_traffic(bytes_in(a.stored)), count, [&](Index part) {
    const Range own = parts[part];
    context.vectors<T>().trxv(a.stored.block(own, own), form_of(a), Operation::kMultiply,
                              x + own.begin);
  });
  for (Index part = 0; part + 1 < count && band != 0; ++part)
    add_sums<T>(context, corners + part * band, {x + corner(part).rows.begin, band});
}

template <class T>
[[gnu::noinline]] void large_trxv(const Context& context, Operation operation,
                                  const BandMatrix<const T>& a, Strided<T> x) {
  const Banded<const T>& stored = a.stored;
  const Tuning& tuning = context.tuning;
  const Index bytes = bytes_in(stored);
  const bool solve = operation == Operation::kSolve;
  const auto by_strips = [&](Index width) {
    with_crew(bytes / kBytesPerCycle, [&] { trxv_by_strips(context, operation, a, x, width); });
  };
  // Threads share only the rectangles of a solve, so its triangles are small. Strips cost one thread
  // more if they are packed.
  const Index least_bytes = tuning.trsv_strips_bytes * (stored.growth == 0 ? 1 : 4);
  if (solve && max(stored.below, stored.above) >= tuning.triangle_for_one_kernel &&
      bytes >= least_bytes)
    return by_strips(tuning.trsv_strip_columns);
  if (!solve && stored.is_whole_triangle()) return by_strips(kLargestWhole<T>);
  if (x.stride != 1) return trxv_by_strips(context, operation, a, x, kLargestWhole<T>);
  if (!solve) return trmv_band(context, a, x.data);
  trxv_whole(context, operation, a, x);
}

}  // namespace

template <class T>
void trxv_in_blocks(const Context& context, Operation operation, const BandMatrix<const T>& a,
                    Strided<T> x) {
  if (a.stored.n > context.tuning.triangle_for_one_kernel)
    return large_trxv(context, operation, a, x);
  trxv_whole(context, operation, a, x);
}

#define KERF_INSTANTIATE(T) \
  template void trxv_in_blocks(const Context&, Operation, const BandMatrix<const T>&, Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
