// Reflectors and rotations. LQ is the adjoint of QR, in its storage too.
#include "test/support/lapack/families.h"

namespace kerf::test::lapack {
namespace {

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
  const Wide r =
      scaled(f, -t.exponent, [&](Index i, Index j) { return i <= j && j % period == 0; });
  t.expect_equations({{"a", adjoint(a, kLq)}, {"A", adjoint(r, kLq)}});
  expect_householder(t, unit_lower(f, count), tau);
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
  if (t.is_judged()) t.expect_equations();
}

template <bool kLq>
void ormqr(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = t.one_in(3) ? order : min(order, t.k);
  const Wide v = unit_lower(t.values(order, k), k);
  Wide tau = taus_for(t, v), a = adjoint(v, kLq), x = t.values(t.m, t.n);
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
  if (t.is_judged()) t.expect_equations();
}

// The reflectors that made gebrd's second diagonal begin one place further on.
void ormbr(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2), is_p = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = t.one_in(3) ? order : t.k, lines = min(order, k);
  const Index shift = order > 0 && (is_p ? order <= k : order < k) ? 1 : 0;
  const Wide v = unit_lower(t.values(order, lines), lines - shift, shift);
  Wide tau = taus_for(t, v), a = adjoint(cut(v, order, lines), is_p), x = t.values(t.m, t.n);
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
  if (t.is_judged()) t.expect_equations();
}

void gels(LapackTrial& t) {
  const bool is_adjoint = t.one_in(2), is_lq = t.m < t.n;
  const Index longer = max(t.m, t.n), shorter = min(t.m, t.n);
  Wide tall = dominant(t, longer, shorter);
  const Index empty = t.has(Data::kSingular) ? t.below(shorter) : shorter;
  const bool is_zero = empty < shorter && (shorter == 1 || t.one_in(4));
  tall = only([&](Index, Index j) { return j != empty && !is_zero; }, tall);
  // The least solution of a wide system lies in the span of its rows. A scaled A may be left
  // rescaled, which the equations do not allow for, so its system is one with a known solution.
  const bool is_wide = is_lq != is_adjoint;
  const Wide system = adjoint(tall, is_wide), weights = t.values(shorter, t.k);
  const Wide known = is_wide ? times(tall, weights) : weights;
  const Wide b = is_wide || t.exponent != 0 ? times(system, known) : t.values(longer, t.k);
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
  if (info != 0) return;
  const Wide solution = scaled(cut(x, system.columns, t.k), t.exponent - b_exponent);
  if (t.exponent != 0) return t.expect_close("X is the known solution", solution, known);
  t.expect_equations();
  if (is_wide) return;
  const Wide residual = sum(b, -1, times(system, solution));
  t.expect_close(
      "the rest of B has the residuals' norms",
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(x, j, shorter)); }),
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(residual, j)); }));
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
  const auto in_band = [](Index i, Index j) { return std::abs(i - j) <= 1; };
  t.expect_equations({{"a", reversed(a, triangle.is_upper)},
                      {"A", scaled(f, -t.exponent, in_band)},
                      {"D", scaled(d, -t.exponent)},
                      {"E", scaled(e, -t.exponent)}});
  expect_householder(t, unit_lower(reversed(f, triangle.is_upper), tau.rows, 1),
                     reversed(tau, triangle.is_upper));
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
  const auto in_band = [](Index i, Index j) { return i == j || i + 1 == j; };
  t.expect_equations({{"a", adjoint(a, is_wide)},
                      {"A", adjoint(scaled(f, -t.exponent, in_band), is_wide)},
                      {"D", scaled(d, -t.exponent)},
                      {"E", scaled(e, -t.exponent)}});
  t.expect(taup(n - 1, 0) == 0.0, "the reflector that is left over has tau = 0");
  expect_householder(t, unit_lower(f, n), tauq);
  expect_householder(t, unit_lower(adjoint(f), n - 1, 1), taup);
}

// Backward storage is forward storage reversed.
void larfb(LapackTrial& t) {
  const bool on_right = t.one_in(2), is_adjoint = t.one_in(2), backward = t.one_in(2),
             by_rows = t.one_in(2);
  const Index order = on_right ? t.n : t.m, k = min(order, t.k),
              other = max(1, on_right ? t.m : t.n);
  const Wide v = reversed(unit_lower(dominant(t, order, k), k), backward);
  Wide factor = reversed(only(in_upper, dominant(t, k, k)), backward);
  Wide stored = adjoint(v, by_rows), x = t.values(t.m, t.n);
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
  if (t.is_judged()) t.expect_equations();
}

void lasr(LapackTrial& t) {
  const bool on_right = t.one_in(2), backward = t.one_in(2);
  const char pivot = t.pick({'V', 'V', 'T', 'B'});
  Wide a = t.values(t.m, t.n), c = unwritten((on_right ? t.n : t.m) - 1), s = c;
  for (Index at = 0; at < c.rows; ++at) {
    const double angle = t.one_in(5) ? 0 : 0.1 * static_cast<double>(t.below(63));
    c(at, 0) = std::cos(angle);
    s(at, 0) = std::sin(angle);
  }
  t.call(
      LAPACK(lasr),
      {on_right ? 'R' : 'L', pivot, backward ? 'B' : 'F', t.m, t.n, {kReals, c}, {kReals, s}, a});
  if (t.is_judged()) t.expect_equations();
}

}  // namespace

std::vector<LapackFamily> reflector_families() {
  return {{"geqrf", geqrf<false>}, {"gelqf", geqrf<true>},  {"orgqr", orgqr<false>},
          {"orglq", orgqr<true>},  {"ormqr", ormqr<false>}, {"ormlq", ormqr<true>},
          {"ormbr", ormbr},        {"gels", gels},          {"sytrd", sytrd},
          {"gebrd", gebrd},        {"larfb", larfb},        {"lasr", lasr}};
}

}  // namespace kerf::test::lapack
