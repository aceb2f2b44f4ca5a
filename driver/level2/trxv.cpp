// trmv and trsv. A large triangle goes in strips of its stored columns: a small triangle, and a
// rectangle that threads can share.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

// The largest order for a copy of x. A full triangle is cut sooner, and whatever x's stride, so that
// trsm's bits do not depend on its leading dimension.
template <class T>
constexpr Index kLargestWhole = kLongestSums<T> / 2;
constexpr Index kLargestAlone = 512;

template <class T>
KERF_INLINE TriangularForm form_of(const BandMatrix<const T>& a) {
  return {a.stored_uplo == Uplo::kLower, !a.by_columns(), a.conjugated, a.diag == Diag::kUnit};
}

// Out of line, so that its copy and gemv's are never on the stack together.
template <class T>
[[gnu::noinline]] void trxv_on_copy(const Context& context, Operation operation,
                                    const BandMatrix<const T>& a, Strided<T> x) {
  Contiguous<T, kLargestWhole<T>> own(context, x, {0, a.stored.n});
  context.vectors<T>().trxv(a.stored, form_of(a), operation, own.data());
}

template <class T>
void trxv_whole(const Context& context, Operation operation, const BandMatrix<const T>& a,
                Strided<T> x) {
  if (x.stride != 1) return trxv_on_copy(context, operation, a, x);
  context.vectors<T>().trxv(a.stored, form_of(a), operation, x.data);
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
  const auto beside_cut = [&](Index part, bool after) {
    return after ? Range{parts[part].end, parts[part].end + band}
                 : Range{parts[part].end - band, parts[part].end};
  };
  for (Index part = 0; part + 1 < count && band != 0; ++part) {
    const Range to = beside_cut(part, looks_back(a)), from = beside_cut(part, !looks_back(a));
    gemv_in_blocks<T>(context, 1, a.block(to, from), {x + from.begin, 1}, 0,
                      {corners + part * band, 1});
  }
  for_each_task(demand_for_traffic(bytes_in(a.stored)), count, [&](Index part) {
    const Range own = parts[part];
    trxv_whole<T>(context, Operation::kMultiply, a.block(own, own), {x + own.begin, 1});
  });
  for (Index part = 0; part + 1 < count && band != 0; ++part)
    add_sums<T>(context, corners + part * band, {x + beside_cut(part, looks_back(a)).begin, band});
}

template <class T>
[[gnu::noinline]] void large_trxv(const Context& context, Operation operation,
                                  const BandMatrix<const T>& a, Strided<T> x) {
  const Banded<const T>& stored = a.stored;
  constexpr Index kWidth = 128, kBytesWorthStrips = 2 << 20;
  const Index bytes = bytes_in(stored);
  if (max(stored.below, stored.above) >= kLargestAlone && bytes >= kBytesWorthStrips)
    return with_crew(bytes / kBytesPerCycle,
                     [&] { trxv_by_strips(context, operation, a, x, kWidth); });
  if (x.stride != 1) return trxv_by_strips(context, operation, a, x, kLargestWhole<T>);
  if (operation == Operation::kMultiply && !stored.is_whole_triangle())
    return trmv_band(context, a, x.data);
  trxv_whole(context, operation, a, x);
}

}  // namespace

template <class T>
void trxv_in_blocks(const Context& context, Operation operation, const BandMatrix<const T>& a,
                    Strided<T> x) {
  if (a.stored.n > kLargestAlone) return large_trxv(context, operation, a, x);
  trxv_whole(context, operation, a, x);
}

#define KERF_INSTANTIATE(T) \
  template void trxv_in_blocks(const Context&, Operation, const BandMatrix<const T>&, Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
