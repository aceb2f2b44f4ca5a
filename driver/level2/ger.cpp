// Updates of rank 1 and 2. Elements are independent, so threads divide the columns, or if those are
// few the rows.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {

namespace {

template <class T>
[[gnu::noinline]] void ger_in_rows(const Context& context, const OuterProduct<T>* terms, int count,
                                   const Banded<T>& a, Range all) {
  const OuterProduct<T>&first = terms[0], &last = terms[count - 1];
  const bool copied =
      first.x.stride != 1 || last.x.stride != 1 || first.conjugate_x || last.conjugate_x;
  // A block of a long x stays in L1 for all the columns. But from memory, long runs of A count for more.
  const Tuning& tuning = context.tuning;
  const bool is_cut = a.n > 1 && a.m >= tuning.ger_rows_aspect * a.n &&
                      all.size() * kBytes<T> > tuning.l1_bytes / 2 &&
                      bytes_in(a) <= tuning.tlb_bytes;
  for (const Range rows : blocks_of<T>(all, copied || is_cut)) {
    Contiguous<const T> x1(context, first.x.view(), rows, first.conjugate_x),
        x2(context, last.x.view(), count == 2 ? rows : Range{0, 0}, last.conjugate_x);
    const Banded<T> block = a.block(rows, {0, a.n});
    in_column_parts(block, 2, [&, x1 = x1.data(), x2 = x2.data()](Range columns) {
      const RankOne<T> both[] = {
          {first.alpha, x1, first.y.part(columns).view(), first.conjugate_y, first.skips_zeros},
          {last.alpha, x2, last.y.part(columns).view(), last.conjugate_y}};
      context.vectors<T>().ger(block.block({0, block.m}, columns), both, count);
    });
  }
}

// Whether the product of two such numbers is surely in range.
template <class T>
bool is_moderate(T x) {
  constexpr Real<T> kMost = SquareLimits<Real<T>>::kMost;
  const Real<T> re = magnitude(real(x)), im = magnitude(imaginary(x));
  return std::isless(re, kMost) && std::isless(im, kMost) && (re + im == 0 || re + im > 1 / kMost);
}

// For a few rows. Unlike the reference, it multiplies x by alpha first, and cannot skip a column whose y
// is 0. Neither matters for moderate numbers. Returns whether it did the update.
template <class T>
[[gnu::noinline]] bool updated_as_points(const Context& context, const OuterProduct<T>& term,
                                         const Banded<T>& a) {
  T x[kMostCoordinates];
  for (Index i = 0; i < a.m; ++i) {
    if (!is_moderate(term.alpha) || !is_moderate(term.x[i])) return false;
    x[i] = scaled(term.alpha, conjugate(term.x[i], term.conjugate_x));
  }
  if (a.m == 1 && !term.conjugate_y && x[0] != T(0)) {
    axpy<T>(context, x[0], term.y, {a.data, a.n, a.ld});
    return true;
  }
  map_points<T>(context, {.m = a.n,
                          .n = a.m,
                          .k = 1,
                          .alpha = 1,
                          .beta = 1,
                          .a = {term.y.data, term.y.stride, 0},
                          .b = {x, 0, 1},
                          .c = {a.data, a.ld, 1},
                          .conjugate_a = term.conjugate_y});
  return true;
}

// For so small a matrix that copying its vectors would take longer.
template <class T>
[[gnu::noinline]] void ger_by_elements(const OuterProduct<T>* terms, int count,
                                       const Banded<T>& a) {
  const OuterProduct<T>&first = terms[0], &last = terms[count - 1];
  for (Index j = 0; j < a.n; ++j) {
    if (first.skips_zeros && first.y[j] == T(0) && last.y[j] == T(0)) continue;
    T* const column = a.column(j);
    const Range rows = a.rows_of(j);
    for (const OuterProduct<T>* term = terms; term <= &last; ++term) {
      const T factor = scaled(term->alpha, conjugate(term->y[j], term->conjugate_y));
      for (Index i = rows.begin; i < rows.end; ++i)
        column[i] = column[i] + conjugate(term->x[i], term->conjugate_x) * factor;
    }
  }
}

}  // namespace

template <class T>
void ger_in_blocks(const Context& context, const OuterProduct<T>* terms, int count,
                   const Banded<T>& a) {
  constexpr Index kMostByElements = kIsComplex<T> ? 16 : 25;
  if (a.m * a.n <= kMostByElements) return ger_by_elements(terms, count, a);
  if (count == 1 && has_short_columns(context.tuning, a) && updated_as_points(context, *terms, a))
    return;
  // For one column, a copy of x would cost as much as the update.
  if (count == 1 && a.n == 1 && a.is_rectangle() && !terms->conjugate_x) {
    const T factor = scaled(terms->alpha, conjugate(terms->y[0], terms->conjugate_y));
    if (factor != T(0)) return axpy<T>(context, factor, terms->x, {a.data, a.m});
  }
  if (!a.is_rectangle() || a.m < context.tuning.ger_rows_aspect * a.n)
    return ger_in_rows(context, terms, count, a, {0, a.m});
  const Demand demand = demand_for_traffic(2 * bytes_in(a));
  const Partition parts = Partition::into({0, a.m}, demand.threads, 4 * kBlockUnit);
  for_each_task(demand, parts.count(),
                [&](Index part) { ger_in_rows(context, terms, count, a, parts[part]); });
}

#define KERF_INSTANTIATE(T) \
  template void ger_in_blocks(const Context&, const OuterProduct<T>*, int, const Banded<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
