// Each LAPACK routine's data, and what its documentation says of the result.
#include <algorithm>

#include "cblas.h"
#include "kerf_lapack.h"
#include "test/support/lapack_trial.h"

namespace kerf::test {
namespace {

// clang-format off
#define FORM(symbol) Declared(#symbol, symbol)
#define FORMS(real, complex, end) FORM(s##real##end), FORM(d##real##end), FORM(c##complex##end), FORM(z##complex##end)
// clang-format on
#define LAPACK_OR(real, complex) \
  Forms { FORMS(real, complex, _), FORMS(real, complex, _64_) }
#define LAPACK(name) LAPACK_OR(name, name)

using enum Argument::Kind;

// ---- Plain linear algebra. Products are the BLAS's, which has tests of its own. ----

bool everywhere(Index /*i*/, Index /*j*/) { return true; }
bool in_lower(Index i, Index j) { return i >= j; }
bool in_upper(Index i, Index j) { return i <= j; }
bool under_diagonal(Index i, Index j) { return i > j; }
bool over_diagonal(Index i, Index j) { return i < j; }

template <class Element>
Wide tabulate(Index rows, Index columns, Element element) {
  Wide x(rows, columns);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i) x(i, j) = element(i, j);
  return x;
}

Wide identity(Index rows, Index columns) {
  return tabulate(rows, columns, [](Index i, Index j) { return i == j ? 1 : 0; });
}

// The top left corner, continued with `fill`, which also replaces what is outside `part`.
Wide cut(const Wide& x, Index rows, Index columns, const Part& part = everywhere, Z fill = 0) {
  return tabulate(rows, columns, [&](Index i, Index j) {
    return i < x.rows && j < x.columns && part(i, j) ? x(i, j) : fill;
  });
}

Wide only(const Part& part, const Wide& x) { return cut(x, x.rows, x.columns, part); }

Wide op(char trans, const Wide& x) {
  if (trans == 'N') return x;
  return tabulate(x.columns, x.rows,
                  [&](Index i, Index j) { return trans == 'C' ? conj(x(j, i)) : x(j, i); });
}

Wide adjoint(const Wide& x, bool wanted = true) { return op(wanted ? 'C' : 'N', x); }

// The last row and column first.
Wide reversed(Wide x, bool wanted) {
  if (wanted) std::ranges::reverse(x.elements);
  return x;
}

Wide scaled(const Wide& x, int exponent, const Part& part = everywhere) {
  if (exponent == 0) return x;
  const double half = std::ldexp(1.0, exponent / 2),
               rest = std::ldexp(1.0, exponent - exponent / 2);
  return tabulate(x.rows, x.columns,
                  [&](Index i, Index j) { return part(i, j) ? x(i, j) * half * rest : x(i, j); });
}

Wide sum(const Wide& x, double factor, const Wide& y) {
  return tabulate(x.rows, x.columns, [&](Index i, Index j) { return x(i, j) + factor * y(i, j); });
}

Wide times(const Wide& a, const Wide& b) {
  Wide c(a.rows, b.columns);
  const Z one = 1, zero = 0;
  cblas_zgemm_64(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.columns, a.columns, &one,
                 a.elements.data(), max(1, a.rows), b.elements.data(), max(1, b.rows), &zero,
                 c.elements.data(), max(1, c.rows));
  return c;
}

// The first `count` columns, with ones on the diagonal that is `shift` under the main one.
Wide unit_lower(const Wide& x, Index count, Index shift = 0) {
  return tabulate(x.rows, count, [&](Index i, Index j) {
    return i > j + shift ? x(i, j) : Z(i == j + shift ? 1 : 0);
  });
}

// The Hermitian matrix with this lower triangle.
Wide hermitian(const Wide& x) {
  return tabulate(x.rows, x.rows, [&](Index i, Index j) {
    return i == j ? x(i, j).real() : i > j ? x(i, j) : conj(x(j, i));
  });
}

void swap_rows(Wide& x, Index first, Index second) {
  for (Index j = 0; j < x.columns; ++j) std::swap(x(first, j), x(second, j));
}

Index row_of(const Wide& pivots, Index at) { return static_cast<Index>(pivots(at, 0).real()) - 1; }

// P L U, from getrf's results.
Wide from_lu(const Wide& lu, const Wide& pivots) {
  Wide a = times(unit_lower(lu, pivots.rows), cut(lu, pivots.rows, lu.columns, in_upper));
  for (Index i = pivots.rows - 1; i >= 0; --i) swap_rows(a, i, row_of(pivots, i));
  return a;
}

// H(1) H(2) ... C, where H(j) = I - tau(j) v v' and v is column j.
Wide reflected(const Wide& v, const Wide& tau, Wide c) {
  for (Index j = v.columns - 1; j >= 0 && !c.elements.empty(); --j) {
    const Z one = 1, zero = 0, factor = -tau(j, 0);
    std::vector<Z> w(c.columns);
    cblas_zgemv_64(CblasColMajor, CblasConjTrans, c.rows - j, c.columns, &one, &c(j, 0), c.rows,
                   &v(j, j), 1, &zero, w.data(), 1);
    cblas_zgerc_64(CblasColMajor, c.rows - j, c.columns, &factor, &v(j, j), 1, w.data(), 1,
                   &c(j, 0), c.rows);
  }
  return c;
}

double squares(const Wide& x, Index column, Index from = 0) {
  double total = 0;
  for (Index i = from; i < x.rows; ++i) total += norm(x(i, column));
  return total;
}

// ---- Data ----

Wide unwritten(Index count) { return {max(0, count), 1, NAN}; }

Z unit(LapackTrial& t) {
  return t.pick({-1.0, 1.0}) * (t.is_complex() && t.one_in(2) ? Z(0, 1) : 1);
}

// It and its triangles are well conditioned.
Wide dominant(LapackTrial& t, Index rows, Index columns, bool positive = false) {
  Wide a =
      sum(Wide(rows, columns), 0.4 / std::sqrt(max(rows, columns) + 1), t.values(rows, columns));
  for (Index j = 0; j < min(rows, columns); ++j)
    a(j, j) = positive ? 1.5 + a(j, j).real() : 1.5 * unit(t) + a(j, j);
  return a;
}

// Zeroes one or two pivots if the data are singular, and returns the info that tells of it.
Index zero_pivots(LapackTrial& t, Wide& a) {
  if (!t.has(Data::kSingular) || a.rows == 0) return 0;
  const Index first = t.below(a.rows), second = first + t.below(a.rows - first);
  a(first, first) = a(second, second) = 0;
  return first + 1;
}

Wide random_pivots(LapackTrial& t, Index n) {
  return tabulate(n, 1,
                  [&](Index i, Index) { return static_cast<double>(1 + i + t.below(n - i)); });
}

// A Hermitian routine must not use its diagonal's imaginary parts.
Wide with_junk(LapackTrial& t, Wide a) {
  for (Index j = 0; j < a.rows && t.is_complex(); ++j) a(j, j).imag(a(j, j).real());
  return a;
}

// Special data have their first rows and columns reduced to a band already, so that tau is 0 there
// unless the band is complex.
Wide to_reduce(LapackTrial& t, Index rows, Index columns, Index under, Index over) {
  Wide a = t.values(rows, columns);
  if (!t.has(Data::kSpecial)) return a;
  const Index done = t.below(min(rows, columns) + 2), empty = t.below(2 * columns);
  const bool is_real = t.one_in(2);
  return tabulate(rows, columns, [&](Index i, Index j) -> Z {
    if (min(i, j) >= done) return j == empty ? 0 : a(i, j);
    return i - j > under || j - i > over || j == empty ? 0 : is_real ? a(i, j).real() : a(i, j);
  });
}

// Any factors that make these vectors' reflectors unitary, with 0 among them.
Wide taus_for(LapackTrial& t, const Wide& v) {
  return tabulate(v.columns, 1, [&](Index j, Index) -> Z {
    const double angle = t.is_complex() ? 0.1 * static_cast<double>(t.below(20) - 10) : 0;
    return t.one_in(12) ? 0 : (1.0 + std::polar(1.0, angle)) / squares(v, j);
  });
}

// ---- LU ----

// Factors in which no step rounds. A multiplier ties with the pivot only in a row after it.
std::pair<Wide, Wide> exact_lu(LapackTrial& t, Index m, Index n, Index first_zero) {
  Wide lu = t.values(m, n, Values::kExact), pivots(min(m, n), 1);
  for (Index j = 0; j < pivots.rows; ++j) {
    const bool is_zero =
        first_zero != 0 && (j + 1 == first_zero || (j >= first_zero && t.one_in(8)));
    const Index pivot = is_zero ? j : j + t.below(m - j);
    for (Index i = j; i < m; ++i) {
      const Z tie = t.is_complex() && t.one_in(2) ? Z(0.5, 0.5) : 1;
      lu(i, j) = is_zero ? 0 : unit(t) * t.pick<Z>({0, 0.5, i < pivot ? 0.5 : tie});
    }
    for (Index column = 0; column <= j; ++column) std::swap(lu(j, column), lu(pivot, column));
    lu(j, j) = is_zero ? 0 : unit(t) * t.pick({1.0, 2.0});
    pivots(j, 0) = static_cast<double>(pivot + 1);
  }
  return {lu, pivots};
}

template <bool kSolves>
void getrf(LapackTrial& t) {
  const Index m = kSolves ? t.size() : t.m, n = kSolves ? m : t.n, count = min(m, n);
  const Index first_zero = t.has(Data::kSingular) && count > 0 ? 1 + t.below(count) : 0;
  const bool is_exact = t.has(Data::kSpecial) || t.has(Data::kSingular) || t.exponent != 0;
  const auto [exact, exact_pivots] =
      is_exact ? exact_lu(t, m, n, first_zero) : std::pair<Wide, Wide>();
  const Wide a = is_exact ? from_lu(exact, exact_pivots) : t.values(m, n);
  // The exact factors may be too ill conditioned for any other solution to be in range.
  const Wide b = is_exact ? times(a, t.values(n, t.k, Values::kExact)) : t.values(n, t.k);
  Wide lu = scaled(a, t.exponent), x = scaled(b, t.exponent), pivots(count, 1, -99);
  const Index info = kSolves ? t.call(LAPACK(gesv), {n, t.k, lu, {kIntegers, pivots}, x})
                             : t.call(LAPACK(getrf), {m, n, lu, {kIntegers, pivots}});
  for (Index j = 0; j < count; ++j)
    if (row_of(pivots, j) < j || row_of(pivots, j) >= m)
      return t.expect(false, "pivots are in range", j);
  if (!t.is_judged()) return;
  t.expect(info == first_zero, "info is the first zero pivot", info);
  lu = scaled(lu, -t.exponent, in_upper);
  if (is_exact)
    t.expect(pivots.elements == exact_pivots.elements, "the first of equal pivots wins");
  t.expect_close("P L U = A", from_lu(lu, pivots), a, largest(lu));
  const auto size = [](Z z) { return std::abs(z.real()) + std::abs(z.imag()); };
  for (Index j = 0; j < count; ++j)
    for (Index i = j + 1; i < m; ++i)
      if (size(lu(i, j) * lu(j, j)) > size(lu(j, j)) * (1 + t.tolerance()))
        return t.expect(false, "a pivot has the largest |re| + |im|", j);
  if (kSolves && info != 0) t.expect_close("B is left alone", scaled(x, -t.exponent), b);
  if (kSolves && info == 0) t.expect_close("A X = B", times(a, x), b, largest(lu) * largest(x));
}

void getrs(LapackTrial& t) {
  const Index n = t.size();
  const char trans = t.pick({'N', 'T', 'C'});
  const Wide lu = dominant(t, n, n), b = t.values(n, t.k);
  Wide a = scaled(lu, t.exponent, in_upper), x = scaled(b, t.exponent),
       pivots = random_pivots(t, n);
  t.expect(t.call(LAPACK(getrs), {trans, n, t.k, a, {kIntegers, pivots}, x}) == 0, "info is 0");
  if (t.is_judged()) t.expect_close("op(A) X = B", times(op(trans, from_lu(lu, pivots)), x), b);
}

void getri(LapackTrial& t) {
  const Index n = t.size();
  Wide lu = dominant(t, n, n), pivots = random_pivots(t, n);
  const Index first_zero = zero_pivots(t, lu);
  Wide x = lu;
  const Index info = t.call(LAPACK(getri), {n, x, {kIntegers, pivots}, {kWork, n}});
  if (!t.is_judged()) return;
  t.expect(info == first_zero, "info is the first zero pivot", info);
  if (info != 0) return t.expect_close("A is left alone", x, lu);
  t.expect_close("A X = I", times(from_lu(lu, pivots), x), identity(n, n));
}

void laswp(LapackTrial& t) {
  const Index m = max(1, t.m), first = t.one_in(2) ? 0 : t.below(m),
              end = m - t.below(m - first + 1);
  const Index increment = t.pick({1, 1, 1, -1, -1, 2, -3, 0}), step = std::abs(increment);
  Wide a = t.values(m, t.n, Values::kExact), wanted = a;
  Wide pivots(end > first ? first + (end - first - 1) * step + 1 : 0, 1, 1 << 30);
  for (Index turn = 0; turn < end - first && increment != 0; ++turn) {
    const Index i = increment > 0 ? first + turn : end - 1 - turn, other = t.below(m);
    pivots(first + (i - first) * step, 0) = static_cast<double>(other + 1);
    swap_rows(wanted, i, other);
  }
  t.call(LAPACK(laswp), {t.n, a, first + 1, end, {kIntegers, pivots}, increment});
  if (t.is_judged()) t.expect(a.elements == wanted.elements, "rows are exchanged in order");
}

// ---- Cholesky and triangles. An upper one is the adjoint of a lower one. ----

struct Triangle {
  Triangle(LapackTrial& t, bool may_be_unit)
      : is_upper(t.one_in(2)), is_unit(may_be_unit && t.one_in(3)) {}

  char uplo() const { return is_upper ? 'U' : 'L'; }
  char diag() const { return is_unit ? 'U' : 'N'; }
  Part part() const {
    return is_unit ? (is_upper ? over_diagonal : under_diagonal) : (is_upper ? in_upper : in_lower);
  }
  Wide stored(const Wide& lower) const { return adjoint(lower, is_upper); }
  Wide lower(const Wide& x) const {
    return is_unit ? unit_lower(stored(x), x.rows) : only(in_lower, stored(x));
  }

  bool is_upper, is_unit;
};

template <bool kSolves>
void potrf(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, false);
  Wide a = hermitian(dominant(t, n, n, true));
  const Index bad = t.has(Data::kSingular) ? t.below(n) : n;
  if (bad < n) {
    // Negative, positive only until the columns before it are taken off, or exactly zero.
    a(bad, bad) = t.pick({-1.0, bad > 0 ? 1e-3 : 0.0, 0.0});
    for (Index j = 0; j < bad; ++j) a(bad, j) = a(bad, bad) == 0.0 || j != bad / 2 ? 0 : 0.5;
    a = hermitian(a);
  }
  const Wide b = t.values(n, t.k);
  Wide l = scaled(with_junk(t, a), t.exponent), x = scaled(b, t.exponent);
  const Argument matrix(l, triangle.part());
  const Index info = kSolves ? t.call(LAPACK(posv), {triangle.uplo(), n, t.k, matrix, x})
                             : t.call(LAPACK(potrf), {triangle.uplo(), n, matrix});
  if (t.has(Data::kNan)) {
    const Wide lower = triangle.lower(l);
    Index row = 0;
    while (row < n && !std::isnan(squares(adjoint(cut(lower, row + 1, n)), row))) ++row;
    t.expect(info == (row < n ? row + 1 : 0), "info is the row of the NaN", info);
  }
  if (!t.is_judged()) return;
  t.expect(info == (bad < n ? bad + 1 : 0), "info is the first minor that is not positive", info);
  l = scaled(cut(triangle.lower(l), bad, bad), -t.exponent / 2);
  t.expect_close("L L' = A, as far as it goes", times(l, adjoint(l)), cut(a, bad, bad));
  for (Index j = 0; j < bad; ++j)
    t.expect(l(j, j).real() > 0 && l(j, j).imag() == 0, "the diagonal is positive", j);
  if (kSolves)
    t.expect_close("A X = B, or B is left alone", info == 0 ? times(a, x) : scaled(x, -t.exponent),
                   b);
}

void potrs(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, false);
  const Wide l = only(in_lower, dominant(t, n, n, true)), b = t.values(n, t.k);
  Wide a = scaled(triangle.stored(l), t.exponent / 2), x = scaled(b, t.exponent);
  t.expect(t.call(LAPACK(potrs), {triangle.uplo(), n, t.k, {a, triangle.part()}, x}) == 0,
           "info is 0");
  if (t.is_judged()) t.expect_close("L L' X = B", times(l, times(adjoint(l), x)), b);
}

enum class OfTriangle { kTrtri, kPotri, kLauum };

template <OfTriangle kRoutine>
void of_triangle(LapackTrial& t) {
  using enum OfTriangle;
  const Index n = t.size();
  const Triangle triangle(t, kRoutine == kTrtri);
  Wide a = dominant(t, n, n, kRoutine != kTrtri);
  const Index first_zero = zero_pivots(t, a);
  const Wide l = triangle.lower(a);
  const Argument matrix(a, triangle.part());
  const Index info = kRoutine == kTrtri
                         ? t.call(LAPACK(trtri), {triangle.uplo(), triangle.diag(), n, matrix})
                         : t.call(kRoutine == kPotri ? LAPACK(potri) : LAPACK(lauum),
                                  {triangle.uplo(), n, matrix});
  if (!t.is_judged()) return;
  t.expect(info == (triangle.is_unit || kRoutine == kLauum ? 0 : first_zero),
           "info is the first zero pivot", info);
  const Wide x = triangle.lower(a);
  if (info != 0) return t.expect_close("A is left alone", x, l);
  if (kRoutine == kTrtri) return t.expect_close("L X = I", times(l, x), identity(n, n));
  for (Index j = 0; j < n; ++j) t.expect(x(j, j).imag() == 0, "the diagonal is real", j);
  if (kRoutine == kLauum) return t.expect_close("X = L' L", hermitian(x), times(adjoint(l), l));
  t.expect_close("L L' X = I", times(l, times(adjoint(l), hermitian(x))), identity(n, n));
}

void trtrs(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, t.exponent == 0);
  const char trans = t.pick({'N', 'T', 'C'});
  Wide a = dominant(t, n, n);
  const Index first_zero = zero_pivots(t, a);
  const Wide full = triangle.stored(triangle.lower(a)), b = t.values(n, t.k);
  Wide x = scaled(b, t.exponent);
  a = scaled(a, t.exponent);
  const Index info = t.call(
      LAPACK(trtrs), {triangle.uplo(), trans, triangle.diag(), n, t.k, {a, triangle.part()}, x});
  if (!t.is_judged()) return;
  t.expect(info == (triangle.is_unit ? 0 : first_zero), "info is the first zero pivot", info);
  t.expect_close("op(A) X = B, or B is left alone",
                 info == 0 ? times(op(trans, full), x) : scaled(x, -t.exponent), b);
}

// ---- Reflectors. LQ is the adjoint of QR, in its storage too. ----

// A reflector is unitary, gives its pivot the other sign, and is I if there is nothing to do.
void expect_householder(LapackTrial& t, const Wide& v, const Wide& taus) {
  for (Index j = 0; j < v.columns; ++j) {
    const Z tau = taus(j, 0);
    const double length = squares(v, j);
    const bool is_needless =
        tau.imag() == 0 && std::count(&v(0, j), &v(0, j) + v.rows, Z(0)) == v.rows - 1;
    t.expect(is_needless ? tau == 0.0 : tau.real() >= 1, "tau is 0, or its real part is 1 or more",
             j);
    t.expect(std::abs(norm(tau) * length - 2 * tau.real()) <= t.tolerance(),
             "a reflector is unitary", j);
  }
}

// Of N and the type's own letter for the adjoint. The other is a mistake.
Argument trans_argument(LapackTrial& t, bool is_adjoint) {
  return {!is_adjoint ? 'N' : t.is_complex() ? 'C' : 'T', {'?', t.is_complex() ? 'T' : 'C'}};
}

template <bool kLq>
void geqrf(LapackTrial& t) {
  const Index m = t.m, n = t.n, count = min(m, n);
  Wide a = to_reduce(t, m, n, 0, n);
  if (count > 0 && t.has(Data::kSpecial) && t.one_in(2)) a(0, 0).real(t.pick({0.0, -0.0}));
  // Columns of very different sizes do not disturb each other.
  const Index period = t.pick({1, 2, 3});
  Wide f = adjoint(scaled(a, t.exponent, [&](Index, Index j) { return j % period == 0; }), kLq);
  Wide tau = unwritten(count);
  const Index info =
      t.call(kLq ? LAPACK(gelqf) : LAPACK(geqrf),
             {f.rows, f.columns, f, {kElements, tau}, {kWork, m == 0 && !kLq ? 1 : n}});
  t.expect(info == 0, "info is 0");
  if (!t.is_judged()) return;
  f = adjoint(f, kLq);
  const Wide v = unit_lower(f, count);
  const Wide r =
      scaled(only(in_upper, f), -t.exponent, [&](Index, Index j) { return j % period == 0; });
  expect_householder(t, v, tau);
  t.expect_close("Q R = A", reflected(v, tau, r), a);
  for (Index j = 0; j < count; ++j) t.expect(r(j, j).imag() == 0, "R's diagonal is real", j);
  if (count > 0 && tau(0, 0) != 0.0)
    t.expect(std::signbit(f(0, 0).real()) != std::signbit(a(0, 0).real()),
             "a pivot changes sign, even a zero");
}

template <bool kLq>
void orgqr(LapackTrial& t) {
  const Index m = max(t.m, t.n), n = min(t.m, t.n), k = t.one_in(2) ? n : t.below(n + 1);
  const Wide v = unit_lower(t.values(m, k), k);
  Wide tau = taus_for(t, v), q = adjoint(cut(v, m, n, under_diagonal, NAN), kLq);
  const Argument count(k, {-1, n + 1}), taus(kElements, tau), work(kWork, n);
  const Index info =
      kLq ? t.call(LAPACK_OR(orglq, unglq), {n, {m, {-1, n - 1}}, count, q, taus, work})
          : t.call(LAPACK_OR(orgqr, ungqr), {m, {n, {-1, m + 1}}, count, q, taus, work});
  t.expect(info == 0, "info is 0");
  if (t.is_judged())
    t.expect_close("Q is its reflectors' product", adjoint(q, kLq),
                   reflected(v, tau, identity(m, n)));
}

template <bool kLq>
void ormqr(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = t.one_in(3) ? order : min(order, t.k);
  const Wide v = unit_lower(t.values(order, k), k), c = t.values(t.m, t.n);
  Wide tau = taus_for(t, v), a = adjoint(v, kLq), x = c;
  const Index info = t.call(kLq ? LAPACK_OR(ormlq, unmlq) : LAPACK_OR(ormqr, unmqr),
                            {on_right ? 'R' : 'L',
                             trans_argument(t, is_adjoint),
                             t.m,
                             t.n,
                             {k, {-1, order + 1}},
                             {a, kLq ? over_diagonal : under_diagonal},
                             {kElements, tau},
                             x,
                             {kWork, on_right ? t.m : t.n}});
  t.expect(info == 0, "info is 0");
  if (!t.is_judged()) return;
  // Each case says that the reflectors take C to the result, or the result back to C.
  const bool goes_back = (on_right != is_adjoint) != kLq;
  t.expect_close("op(Q) is applied", reflected(v, tau, adjoint(goes_back ? x : c, on_right)),
                 adjoint(goes_back ? c : x, on_right));
}

// The reflectors that made gebrd's second diagonal begin one place further on.
void ormbr(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2), is_p = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = t.one_in(3) ? order : t.k, lines = min(order, k);
  const Index shift = order > 0 && (is_p ? order <= k : order < k) ? 1 : 0;
  const Wide v = unit_lower(t.values(order, lines), lines - shift, shift), c = t.values(t.m, t.n);
  Wide tau = taus_for(t, v), a = adjoint(cut(v, order, lines), is_p), x = c;
  const auto in_v = [=](Index i, Index j) { return is_p ? j > i + shift : i > j + shift; };
  const Index info = t.call(LAPACK_OR(ormbr, unmbr), {is_p ? 'P' : 'Q',
                                                      on_right ? 'R' : 'L',
                                                      trans_argument(t, is_adjoint),
                                                      t.m,
                                                      t.n,
                                                      k,
                                                      {a, in_v},
                                                      {kElements, tau},
                                                      x,
                                                      {kWork, on_right ? t.m : t.n}});
  t.expect(info == 0, "info is 0");
  if (!t.is_judged()) return;
  const bool goes_back = on_right != is_adjoint;
  t.expect_close("op(Q) is applied", reflected(v, tau, adjoint(goes_back ? x : c, on_right)),
                 adjoint(goes_back ? c : x, on_right));
}

void gels(LapackTrial& t) {
  const bool is_adjoint = t.one_in(2), is_lq = t.m < t.n;
  const Index longer = max(t.m, t.n), shorter = min(t.m, t.n);
  Wide tall = dominant(t, longer, shorter);
  const Index empty = t.has(Data::kSingular) ? t.below(shorter) : shorter;
  const bool is_zero = empty < shorter && (shorter == 1 || t.one_in(4));
  tall = only([&](Index, Index j) { return j != empty && !is_zero; }, tall);
  // The least solution of a wide system lies in the span of its rows.
  const bool is_wide = is_lq != is_adjoint;
  const Wide system = adjoint(tall, is_wide), least = times(tall, t.values(shorter, t.k));
  const Wide b = is_wide ? times(system, least) : t.values(longer, t.k);
  const int b_exponent = t.pick({t.exponent, t.exponent / 2});
  Wide a = scaled(adjoint(tall, is_lq), t.exponent),
       x = cut(scaled(b, b_exponent), longer, t.k, everywhere, NAN);
  const Index info = t.call(
      LAPACK(gels),
      {trans_argument(t, is_adjoint), t.m, t.n, t.k, a, x, {kWork, shorter + max(shorter, t.k)}});
  if (!t.is_judged()) return;
  const bool is_trivial = shorter == 0 || t.k == 0 || is_zero;
  t.expect(info == (empty < shorter && !is_trivial ? empty + 1 : 0), "info is the first zero pivot",
           info);
  if (is_trivial) return t.expect_close("B is zeroed", x, Wide(longer, t.k), 0);
  if (t.exponent == 0) {
    const Wide r = cut(adjoint(a, is_lq), shorter, shorter, in_upper);
    t.expect_close("A is left factored", times(adjoint(r), r), times(adjoint(tall), tall));
  }
  if (info != 0) return;
  const Wide solution = scaled(cut(x, system.columns, t.k), t.exponent - b_exponent);
  if (is_wide) return t.expect_close("X is the least solution", solution, least);
  const Wide residual = sum(b, -1, times(system, solution));
  t.expect_close("the residual is orthogonal to A", times(adjoint(system), residual),
                 Wide(shorter, t.k), 2);
  if (t.exponent != 0) return;
  t.expect_close(
      "the rest of B has the residuals' norms",
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(x, j, shorter)); }),
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(residual, j)); }));
}

// With d on its diagonal, and e over it.
Wide bidiagonal(Index rows, const Wide& d, const Wide& e) {
  return tabulate(rows, d.rows, [&](Index i, Index j) {
    return i == j ? d(i, 0) : i + 1 == j ? e(i, 0) : 0;
  });
}

// An upper triangle is reduced from its last column, as a lower one is from its first.
void sytrd(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, false);
  const Wide a = hermitian(to_reduce(t, n, n, 1, 1));
  Wide f = reversed(scaled(with_junk(t, a), t.exponent), triangle.is_upper);
  Wide d = unwritten(n), e = unwritten(n - 1), tau = e;
  const Index info = t.call(LAPACK_OR(sytrd, hetrd), {triangle.uplo(),
                                                      n,
                                                      {f, triangle.part()},
                                                      {kReals, d},
                                                      {kReals, e},
                                                      {kElements, tau},
                                                      {kWork, 1}});
  t.expect(info == 0, "info is 0");
  if (!t.is_judged()) return;
  for (Wide* result : {&f, &d, &e, &tau}) *result = reversed(*result, triangle.is_upper);
  const Wide band = adjoint(bidiagonal(n, d, e)), v = unit_lower(f, tau.rows, 1);
  t.expect(only([](Index i, Index j) { return i == j || i == j + 1; }, f).elements == band.elements,
           "A holds d and e too");
  expect_householder(t, v, tau);
  const Wide half = reflected(v, tau, scaled(hermitian(band), -t.exponent));
  t.expect_close("Q T Q' = A", reflected(v, tau, adjoint(half)), a, 2);
}

// A wide matrix is reduced as its adjoint would be, with Q and P exchanged.
void gebrd(LapackTrial& t) {
  const bool is_wide = t.m < t.n;
  const Index m = max(t.m, t.n), n = min(t.m, t.n);
  const Wide a = to_reduce(t, m, n, 0, 1);
  Wide f = adjoint(scaled(a, t.exponent), is_wide), d = unwritten(n), e = unwritten(n - 1),
       tauq = d, taup = d;
  const Index info = t.call(LAPACK(gebrd), {t.m,
                                            t.n,
                                            f,
                                            {kReals, d},
                                            {kReals, e},
                                            {kElements, is_wide ? taup : tauq},
                                            {kElements, is_wide ? tauq : taup},
                                            {kWork, m}});
  t.expect(info == 0, "info is 0");
  if (!t.is_judged() || n == 0) return;
  f = adjoint(f, is_wide);
  const Wide band = bidiagonal(m, d, e), v = unit_lower(f, n), u = unit_lower(adjoint(f), n - 1, 1);
  t.expect(only([](Index i, Index j) { return i == j || i + 1 == j; }, f).elements == band.elements,
           "A holds d and e too");
  t.expect(taup(n - 1, 0) == 0.0, "the reflector that is left over has tau = 0");
  expect_householder(t, v, tauq), expect_householder(t, u, taup);
  const Wide half = reflected(u, taup, adjoint(scaled(band, -t.exponent)));
  t.expect_close("Q B P' = A", reflected(v, tauq, adjoint(half)), a, 2);
}

// Backward storage is forward storage reversed.
void larfb(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2), backward = t.one_in(2),
             by_rows = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = min(order, t.k),
              other = max(1, on_right ? t.m : t.n);
  const Wide v = reversed(unit_lower(dominant(t, order, k), k), backward), c = t.values(t.m, t.n);
  Wide factor = reversed(only(in_upper, dominant(t, k, k)), backward);
  Wide stored = adjoint(v, by_rows), x = c;
  const auto in_v = [&](Index i, Index j) {
    if (by_rows) std::swap(i, j);
    return backward ? order - i > k - j : i > j;
  };
  t.call(LAPACK(larfb), {on_right ? 'R' : 'L',
                         trans_argument(t, is_adjoint),
                         backward ? 'B' : 'F',
                         by_rows ? 'R' : 'C',
                         t.m,
                         t.n,
                         k,
                         {stored, in_v},
                         {factor, backward ? in_lower : in_upper},
                         x,
                         {kSpace, other * k},
                         other});
  if (!t.is_judged()) return;
  const Wide left = adjoint(c, on_right),
             w = times(adjoint(factor, is_adjoint != on_right), times(adjoint(v), left));
  t.expect_close("I - V op(T) V' is applied", adjoint(x, on_right), sum(left, -1, times(v, w)));
}

void lasr(LapackTrial& t) {
  const bool on_right = t.one_in(2), backward = t.one_in(2);
  const char pivot = t.pick({'V', 'V', 'T', 'B'});
  Wide a = t.values(t.m, t.n), wanted = adjoint(a, on_right), c = unwritten(wanted.rows - 1), s = c;
  for (Index turn = 0; turn < c.rows; ++turn) {
    const Index at = backward ? c.rows - 1 - turn : turn;
    const double angle = t.one_in(5) ? 0 : 0.1 * static_cast<double>(t.below(63));
    const double cosine = std::cos(angle), sine = std::sin(angle);
    c(at, 0) = cosine, s(at, 0) = sine;
    for (Index j = 0; j < wanted.columns; ++j) {
      Z &x = wanted(pivot == 'T' ? 0 : at, j), &y = wanted(pivot == 'B' ? c.rows : at + 1, j);
      std::tie(x, y) = std::pair(cosine * x + sine * y, cosine * y - sine * x);
    }
  }
  t.call(
      LAPACK(lasr),
      {on_right ? 'R' : 'L', pivot, backward ? 'B' : 'F', t.m, t.n, {kReals, c}, {kReals, s}, a});
  if (t.is_judged())
    t.expect_close("the rotations are applied in order", adjoint(a, on_right), wanted);
}

// ---- Norms ----

double norm_of(char letter, const Wide& a) {
  const Wide by_columns = adjoint(a, letter == 'I');
  double result = 0;
  for (Index j = 0; j < by_columns.columns; ++j) {
    double total = 0;
    for (Index i = 0; i < by_columns.rows; ++i)
      total = abs(by_columns(i, j)) + (letter == 'M' ? 0 : total), result = std::max(result, total);
  }
  if (letter != 'F' && letter != 'E') return result;
  double total = 0;
  for (Index j = 0; j < a.columns; ++j) total += squares(a, j);
  return std::sqrt(total);
}

template <bool kHermitian>
void lange(LapackTrial& t) {
  const char letter = t.pick({'M', 'M', 'O', '1', 'I', 'F', 'E'});
  const Triangle triangle(t, false);
  Wide a = kHermitian ? hermitian(t.values(t.size(), t.size())) : t.values(t.m, t.n);
  const bool is_spoiled = (t.has(Data::kNan) || t.has(Data::kInfinite)) && !a.elements.empty();
  Wide stored = scaled(kHermitian ? with_junk(t, a) : a, t.exponent);
  if (is_spoiled) {
    const Index i = t.below(a.rows), j = t.below(a.columns);
    stored(i, j).real(t.has(Data::kNan) ? NAN : -INFINITY);
    if (kHermitian) stored(j, i) = stored(i, j);
  }
  const bool sums_rows = letter == 'I' || (kHermitian && (letter == 'O' || letter == '1'));
  Wide work = unwritten(sums_rows ? a.rows : 0);
  const Argument norm(letter, {});
  if constexpr (kHermitian) {
    t.call(LAPACK_OR(lansy, lanhe),
           {norm, triangle.uplo(), a.rows, {stored, triangle.part()}, {kReals, work}});
  } else {
    t.call(LAPACK(lange), {norm, t.m, t.n, stored, {kReals, work}});
  }
  if (is_spoiled)
    t.expect(t.has(Data::kNan) ? std::isnan(t.returned) : t.returned == INFINITY,
             "NaN and Inf reach the norm");
  if (t.is_judged())
    t.expect_close("the norm", scaled(Wide(1, 1, t.returned), -t.exponent),
                   Wide(1, 1, norm_of(letter, a)));
}

}  // namespace

const std::vector<LapackFamily>& lapack_families() {
  using enum OfTriangle;
  static const std::vector<LapackFamily> families = {{"getrf", getrf<false>},
                                                     {"gesv", getrf<true>},
                                                     {"getrs", getrs},
                                                     {"getri", getri},
                                                     {"laswp", laswp},
                                                     {"potrf", potrf<false>},
                                                     {"posv", potrf<true>},
                                                     {"potrs", potrs},
                                                     {"potri", of_triangle<kPotri>},
                                                     {"trtri", of_triangle<kTrtri>},
                                                     {"lauum", of_triangle<kLauum>},
                                                     {"trtrs", trtrs},
                                                     {"geqrf", geqrf<false>},
                                                     {"gelqf", geqrf<true>},
                                                     {"orgqr", orgqr<false>},
                                                     {"orglq", orgqr<true>},
                                                     {"ormqr", ormqr<false>},
                                                     {"ormlq", ormqr<true>},
                                                     {"ormbr", ormbr},
                                                     {"gels", gels},
                                                     {"sytrd", sytrd},
                                                     {"gebrd", gebrd},
                                                     {"larfb", larfb},
                                                     {"lasr", lasr},
                                                     {"lange", lange<false>},
                                                     {"lanhe", lange<true>}};
  return families;
}

}  // namespace kerf::test
