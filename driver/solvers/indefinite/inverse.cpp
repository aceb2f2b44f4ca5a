// The inverse from sytrf's factors. With every exchange applied to all of L, X = inverse(L * D *
// transpose(L)) is found a column at a time from the last, each from what lies to its right:
//
//   X(i, j) = inverse(D)(i, j) - sum of X(i, p) * L(p, j), over the rows p below j's block
//
// These are the reference's sums, whose residuals are far smaller than those of inverting L first. The
// terms from below a panel are added up by gemm.
#include "driver/blas.h"
#include "driver/lapack/square.h"
#include "driver/runtime/scratch.h"
#include "driver/solvers/indefinite/exchanges.h"
#include "driver/solvers/indefinite/pivot_block.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

// A few columns at a time, which stay in the cache.
template <class T>
void apply_later_exchanges(const Indefinite<T>& a) {
  constexpr Index kColumns = 16;
  for (Range columns{0, 0}; columns.end < a.order();) {
    columns = a.order() <= kColumns ? Range{0, a.order()} : a.steps_from(columns.end, kColumns);
    for (Index k = columns.begin; k < a.order(); k = a.step_from(k).end())
      exchange_rows(a, a.step_from(k), {columns.begin, min(columns.end, k)});
  }
}

// The columns of a panel, once X22 is there.
template <class T>
class Panel {
 public:
  Panel(const Context& context, const Indefinite<T>& a, Range columns)
      : context_(context),
        a_(a),
        columns_(columns),
        below_{columns.end, a.order()},
        square_(columns.size(), 0),
        x11_({square_.matrix, a.uplo()}, a.is_hermitian(), a.pivots()) {}

  // Columns of L21 are moved out of X21's way: all at once, or with no memory one by one to `work`.
  void invert(T* work) const {
    if (below_.size() != 0) {
      const Scratch scratch(below_.size() * columns_.size() * kBytes<T>);
      T* const space = scratch.data<T>();
      const Index width = space != nullptr ? columns_.size() : 1;
      for (Index end = columns_.end; end > columns_.begin; end -= width)
        find_below({end - width, end}, space != nullptr ? space : work);
    }
    for (Index end = columns_.end; end > columns_.begin; end = a_.step_before(end).first)
      find_in_square(a_.step_before(end));
    copy(context_, Triangle<const T>{square_.matrix, a_.uplo()}, a_.block(columns_, columns_));
  }

 private:
  Range in_square(Range range) const {
    return {range.begin - columns_.begin, range.end - columns_.begin};
  }

  // Finds these columns of X21, and leaves their terms of X11 in the square.
  [[gnu::noinline]] void find_below(Range own, T* space) const {
    const Matrix<T> x21 = a_.block(below_, own), l21{space, x21.rows, x21.columns, x21.rows};
    copy(context_, x21, l21);
    const Triangle<T> x22 = a_.triangle(below_);
    gemm_part(context_, -1, a_.is_hermitian() ? hermitian(x22) : symmetric(x22), l21, 0, x21);
    for (Index j = own.end - 1; j >= own.begin; --j) {
      const Range later{end_of_step(j), columns_.end};
      gemv(context_, -1, a_.block(below_, later), a_.column(later, j), 1, a_.column(below_, j));
    }
    const Range known{own.begin, columns_.end};
    gemm_part(context_, -1, a_.block(below_, known).transposed().conjugate(a_.is_hermitian()), l21,
              0, x11_.block(in_square(known), in_square(own)));
  }

  Index end_of_step(Index j) const {
    Index end = columns_.end;
    while (a_.step_before(end).first > j) end = a_.step_before(end).first;
    return end;
  }

  // The square holds both triangles of what has been found.
  void find_in_square(const Step& step) const {
    const Range later{step.end(), columns_.end}, rest = in_square(later);
    const PivotBlock<T> d = block_of(a_, step, a_(step.last(), step.first));
    const Index first = step.first - columns_.begin;
    for (Index c = 0; c < step.size && rest.size() != 0; ++c) {
      const BandMatrix<const T> known = x11_.block(rest, rest);
      context_.vectors<T>().gemv_n(known.stored, /*conjugate_a=*/false, -1,
                                   {a_.column(later, step.first + c).data, 1},
                                   x11_.column(rest, first + c).data);
    }
    for (Index r = 0; r < step.size; ++r) {
      T row[] = {T(r == 0), T(r == 1)};
      d.divide(row[0], row[1]);
      for (Index p = rest.begin; p < rest.end; ++p)
        x11_(first + r, p) = a_.mirror(x11_(p, first + r));
      for (Index c = 0; c <= r; ++c) {
        T sum = x11_(first + r, first + c);
        for (Index p = rest.begin; p < rest.end; ++p)
          sum = sum - x11_(first + r, p) * a_(columns_.begin + p, step.first + c);
        sum = sum + row[c];
        x11_(first + c, first + r) = a_.mirror(sum);
        x11_(first + r, first + c) = r == c ? a_.on_diagonal(sum) : sum;
      }
    }
  }

  const Context& context_;
  const Indefinite<T> a_;
  const Range columns_, below_;
  const Square<T> square_;
  const Indefinite<T> x11_;
};

// For a matrix in which a square and a kernel would cost more than the sums. `l` takes a column of L.
template <class T>
[[gnu::noinline]] void invert_by_elements(const Indefinite<T> a, T* l) {
  const Index n = a.order();
  for (Index end = n; end > 0;) {
    const Step step = a.step_before(end);
    const PivotBlock<T> d = block_of(a, step, a(step.last(), step.first));
    for (Index j = step.last(); j >= step.first; --j) {
      for (Index p = end; p < n; ++p) l[p] = a(p, j);
      for (Index i = n - 1; i >= j; --i) {
        T row[] = {T(i == step.first), T(i == step.first + 1)};
        if (i < end) d.divide(row[0], row[1]);
        T sum = i < end ? row[j - step.first] : 0;
        for (Index p = end; p < i; ++p) sum = sum - a(i, p) * l[p];
        for (Index p = max(end, i); p < n; ++p) sum = sum - a.mirror(a(p, i)) * l[p];
        a(i, j) = i == j ? a.on_diagonal(sum) : sum;
      }
    }
    end = step.first;
  }
}

template <class T>
[[gnu::noinline]] void invert(const Context& context, const Indefinite<T>& a, T* work) {
  const Index width =
      min(2 * context.tuning.indefinite_panel / kParts<T>, Square<T>::kLargestOrder);
  apply_later_exchanges(a);
  const bool is_tiny = a.order() <= context.tuning.indefinite_by_elements / 3;
  if (is_tiny) invert_by_elements(a, work);
  for (Range panel{a.order(), a.order()}; !is_tiny && panel.begin > 0;) {
    panel = a.steps_before(panel.begin, width);
    Panel<T>(context, a, panel).invert(work);
  }
  for (Index end = a.order(); end > 0; end = a.step_before(end).first)
    exchange_symmetrically(context, a, a.step_before(end), 0);
}

}  // namespace

template <class T>
Index sytri(const Context& context, const Indefinite<T>& factors, T* work) {
  const Index n = factors.order(), info = factors.first_zero_pivot();
  if (info == 0) with_crew_for<T>(context, n, n, n / 3, [&] { invert(context, factors, work); });
  return info;
}

#define KERF_INSTANTIATE(T) template Index sytri(const Context&, const Indefinite<T>&, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
