// trmv and trsv. A large triangle is two smaller ones and a rectangle, which threads can share.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

// Whatever x's stride, so that trsm's bits do not depend on its leading dimension.
template <class T>
constexpr Index kLargestWhole = kLongestSums<T> / 2;

template <class T>
KERF_INLINE TriangularForm form_of(const BandMatrix<const T>& a) {
  return {a.stored_uplo == Uplo::kLower, !a.by_columns(), a.conjugated, a.diag == Diag::kUnit};
}

// Out of line, which keeps the copy out of the frames of the recursion.
template <class T>
[[gnu::noinline]] void trxv_on_copy(const Context& context, Operation operation,
                                    const BandMatrix<const T>& a, Strided<T> x) {
  Contiguous<T, kLargestWhole<T>> own(context, x, {0, a.stored.n});
  context.vectors<T>().trxv(a.stored, form_of(a), operation, own.data());
}

template <class T>
[[gnu::noinline]] void trxv_by_halves(const Context& context, Operation operation,
                                      const BandMatrix<const T>& a, Strided<T> x) {
  const Partition halves = Partition::into({0, a.stored.n}, 2, kBlockUnit);
  // The `dependent` half of the result is made from both halves of x, the other from its own alone.
  const bool lower = (a.stored_uplo == Uplo::kLower) == a.by_columns();
  const Range independent = halves[lower ? 0 : 1], dependent = halves[lower ? 1 : 0];
  const bool solve = operation == Operation::kSolve;
  const auto recurse = [&](Range part) {
    trxv_in_blocks(context, operation, a.block(part, part), x.from(part.begin));
  };
  recurse(solve ? independent : dependent);
  gemv_in_blocks<T>(context, solve ? -1 : 1, a.block(dependent, independent),
                    {&x[independent.begin], x.stride}, 1, x.from(dependent.begin));
  recurse(solve ? dependent : independent);
}

}  // namespace

template <class T>
void trxv_in_blocks(const Context& context, Operation operation, const BandMatrix<const T>& a,
                    Strided<T> x) {
  const Banded<const T>& stored = a.stored;
  if (x.stride != 1)
    return (stored.n <= kLargestWhole<T> ? trxv_on_copy<T> : trxv_by_halves<T>)(context, operation,
                                                                                a, x);
  const bool full = stored.is_whole_triangle() && stored.growth == 0;
  if (full && stored.n > kLargestWhole<T>) return trxv_by_halves(context, operation, a, x);
  context.vectors<T>().trxv(stored, form_of(a), operation, x.data);
}

#define KERF_INSTANTIATE(T) \
  template void trxv_in_blocks(const Context&, Operation, const BandMatrix<const T>&, Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
