#include "driver/solvers/indefinite/elimination.h"

#include "driver/blas.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// A shorter column is not worth a kernel's call.
constexpr Index kLeastForKernel = 12;

// L = L * inverse(D), for a column-major L whose columns lie in the order of A's.
template <class T>
void divide_columns(const Context& context, const Indefinite<T>& a,
                    std::span<const PivotBlock<T>> blocks, const Matrix<T>& l) {
  const bool backwards = a.uplo() == Uplo::kUpper;
  T* x = &l(0, backwards ? l.columns - 1 : 0);
  const Index next = backwards ? -l.ld : l.ld;
  for (const PivotBlock<T>& block : blocks) {
    const PivotBlock<T> d = block;  // A copy, which no store to L can change.
    T* const y = x + (d.size - 1) * next;
    if (d.size == 1 && d.scales[0].is_one_factor()) {
      context.vectors<T>().scal(l.rows, d.scales[0].factor(), x);
    } else {
      for (Index i = 0; i < l.rows; ++i) d.divide(x[i], y[i]);
    }
    x = y + next;
  }
}

// `space` holds so many rows of W * inverse(D) at a time, which changes no bit. Those of W are
// overwritten once no later column of C needs them.
template <class T>
void eliminate_in_bands(const Context& context, const Indefinite<T>& a, Update update,
                        std::span<const PivotBlock<T>> blocks, const Matrix<T>& w,
                        const Matrix<T>& c, T* space, Index most_rows) {
  const bool backwards = a.uplo() == Uplo::kUpper;
  const bool of_factors = update == Update::kOfFactors;
  const Real<T> alpha = of_factors ? -1 : 1;
  const Matrix<T> left = w.conjugate(a.is_hermitian() && !of_factors);
  const Partition bands = Partition::by({0, w.rows}, most_rows, 1);
  for (Index turn = 0; turn < bands.count(); ++turn) {
    const Range own = bands[backwards ? bands.count() - 1 - turn : turn];
    const Range beside = backwards ? Range{0, own.begin} : Range{own.end, w.rows};
    const Matrix<T> l{space, own.size(), w.columns, own.size()};
    copy(context, w.rows_in(own), l);
    divide_columns(context, a, blocks, l);
    const Matrix<T> right = l.transposed().conjugate(a.is_hermitian() && of_factors);
    gemm_part(context, alpha, left.rows_in(own), right, 1, c.block(own, own), a.uplo());
    if (beside.size() != 0)
      gemm_part(context, alpha, left.rows_in(beside), right, 1, c.block(beside, own));
    copy(context, l, w.rows_in(own));
  }
}

}  // namespace

template <class T>
void eliminate(const Context& context, const Indefinite<T>& a, Update update,
               std::span<const PivotBlock<T>> blocks, const Matrix<T>& w, const Matrix<T>& c) {
  if (w.empty()) return;
  constexpr Index kOnStack = 4096 / kBytes<T>;
  const Index needed = w.rows * w.columns;
  if (needed > kOnStack) {
    const Scratch scratch(needed * kBytes<T>);
    if (T* const space = scratch.data<T>())
      return eliminate_in_bands(context, a, update, blocks, w, c, space, w.rows);
  }
  alignas(kCacheLine) T space[kOnStack];
  eliminate_in_bands(context, a, update, blocks, w, c, space, kOnStack / w.columns);
}

template <class T>
void exchange_symmetrically(const Context& context, const Indefinite<T>& a, const Step& step,
                            Index first) {
  const Index p = step.last(), q = step.other, n = a.order();
  if (p == q) return;
  exchange_rows(a, step, {first, p});
  const View<T> elements = a.view();
  const bool is_hermitian = a.is_hermitian();
  exchange(elements(p, p), elements(q, q));
  elements(q, p) = a.mirror(elements(q, p));
  for (Index i = p + 1; i < q; ++i) {
    const T kept = elements(i, p);
    elements(i, p) = conjugate(elements(q, i), is_hermitian);
    elements(q, i) = conjugate(kept, is_hermitian);
  }
  if (n - q > kLeastForKernel)
    return swap(context, a.column({q + 1, n}, p), a.column({q + 1, n}, q));
  for (Index i = q + 1; i < n; ++i) exchange(elements(i, p), elements(i, q));
}

#define KERF_INSTANTIATE(T)                                                                    \
  template void eliminate(const Context&, const Indefinite<T>&, Update,                        \
                          std::span<const PivotBlock<T>>, const Matrix<T>&, const Matrix<T>&); \
  template void exchange_symmetrically(const Context&, const Indefinite<T>&, const Step&, Index);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
