#include "driver/solvers/indefinite/exchanges.h"

#include "driver/level1/vectors.h"

namespace kerf {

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
  constexpr Index kLeastForKernel = 12;
  if (n - q > kLeastForKernel)
    return swap(context, a.column({q + 1, n}, p), a.column({q + 1, n}, q));
  for (Index i = q + 1; i < n; ++i) exchange(elements(i, p), elements(i, q));
}

#define KERF_INSTANTIATE(T) \
  template void exchange_symmetrically(const Context&, const Indefinite<T>&, const Step&, Index);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
