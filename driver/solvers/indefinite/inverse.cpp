// The inverse from sytrf's factors. With every exchange applied to all of L, and M = inverse(L),
//
//   inverse(A) = P * transpose(M) * inverse(D) * M * transpose(P).
#include <utility>

#include "driver/blas.h"
#include "driver/solvers/indefinite/elimination.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

template <class T>
class Inversion {
 public:
  // What lies below the diagonal of D is in L's way, and goes to `below`.
  Inversion(const Context& context, const Indefinite<T>& a, T* below)
      : context_(context), a_(a), below_(below) {}

  void run() const {
    const Index n = a_.order();
    make_l_triangular();
    trtri(context_, a_.triangle({0, n}).with_unit_diagonal());
    multiply({0, n});
    for (Index end = n; end > 0; end = a_.step_before(end).first)
      exchange_symmetrically(context_, a_, a_.step_before(end), 0);
    for (Index j = 0; kIsComplex<T> && j < n; ++j) a_(j, j) = a_.on_diagonal(a_(j, j));
  }

 private:
  // A few columns at a time, which stay in the cache.
  void make_l_triangular() const {
    constexpr Index kColumns = 16;
    for (Range columns{0, 0}; columns.end < a_.order();) {
      columns = a_.steps_from(columns.end, kColumns);
      for (Index k = columns.begin; k < a_.order();) {
        const Step step = a_.step_from(k);
        exchange_rows(a_, step, {columns.begin, min(columns.end, k)});
        if (k < columns.end) below_[k] = step.size == 2 ? std::exchange(a_(k + 1, k), 0) : 0;
        k = step.end();
      }
    }
  }

  // X takes the place of M, a band of rows at a time:
  //   X00 += transpose(M10) * inverse(D1) * M10
  //   X10  = transpose(M11) * inverse(D1) * M10
  void multiply(Range all) const {
    const Tuning& tuning = context_.tuning;
    const Index leaf = max(tuning.indefinite_by_elements / 3 / kParts<T>, 2);
    if (all.size() <= leaf + leaf / 2) return multiply_by_elements(all);
    const Index height =
        min(round_up(ceil_div(all.size(), 4), leaf), 4 * tuning.indefinite_panel / kParts<T>);
    for (Range band{all.begin, all.begin}; band.end < all.end;) {
      band = a_.steps_from(band.end, min(height, all.end - band.end));
      const Range before{all.begin, band.begin};
      if (before.size() != 0) multiply_beside(band, before);
      multiply(band);
    }
  }

  [[gnu::noinline]] void update_before(Range band, Range before) const {
    PivotBlock<T> blocks[kWidestIndefinitePanel / kParts<T>];
    std::size_t count = 0;
    for (Index k = band.begin; k < band.end; k = a_.step_from(k).end())
      blocks[count++] = transposed_block(k);
    eliminate<T>(context_, a_, Update::kOfInverse, {blocks, count},
                 a_.block(band, before).transposed(), a_.block(before, before));
  }

  void multiply_beside(Range band, Range before) const {
    update_before(band, before);
    const Triangle<T> m11 = a_.triangle(band).with_unit_diagonal();
    trmm(context_, m11.transposed().conjugate(a_.is_hermitian()), a_.block(band, before));
  }

  // The same with one step for a band.
  void multiply_by_elements(Range all) const {
    const Indefinite<T> a = a_;
    const View<T> x = a.view().from(all.begin, all.begin);
    for (Index k = 0; k < all.size();) {
      const PivotBlock<T> d = transposed_block(all.begin + k);
      eliminate_by_elements(a, Update::kOfInverse, d, x.from(k, 0).transposed(), x, k);
      T first[] = {1, 0}, second[] = {0, 1};
      d.divide(first[0], first[1]);
      x(k, k) = first[0];
      if (d.size == 2) {
        d.divide(second[0], second[1]);
        x(k + 1, k) = first[1];
        x(k + 1, k + 1) = second[1];
      }
      k += d.size;
    }
  }

  // inverse(D) * M is the transpose of transpose(M) * inverse(transpose(D)).
  PivotBlock<T> transposed_block(Index k) const {
    return block_of(a_, a_.step_from(k), a_.mirror(below_[k]));
  }

  const Context& context_;
  const Indefinite<T> a_;
  T* below_;
};

}  // namespace

template <class T>
Index sytri(const Context& context, const Indefinite<T>& factors, T* work) {
  const Index n = factors.order(), info = factors.first_zero_pivot();
  if (info == 0 && n != 0)
    with_crew_for<T>(context, n, n, n / 3, [&] { Inversion<T>(context, factors, work).run(); });
  return info;
}

#define KERF_INSTANTIATE(T) template Index sytri(const Context&, const Indefinite<T>&, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
