// LU.
#include "test/support/lapack/families.h"

namespace kerf::test::lapack {
namespace {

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
  if (is_exact)
    t.expect(pivots.elements == exact_pivots.elements, "the first of equal pivots wins");
  lu = scaled(lu, -t.exponent, in_upper);
  const auto size = [](Z z) { return std::abs(z.real()) + std::abs(z.imag()); };
  for (Index j = 0; j < count; ++j)
    for (Index i = j + 1; i < m; ++i)
      if (size(lu(i, j) * lu(j, j)) > size(lu(j, j)) * (1 + t.tolerance()))
        return t.expect(false, "a pivot has the largest |re| + |im|", j);
  if (kSolves && info == 0) return t.expect_equations({{"a", a}, {"A", lu}, {"b", b}});
  t.expect_equations({{"a", a}, {"A", lu}}, "getrf");
  if (kSolves) t.expect_close("B is left alone", scaled(x, -t.exponent), b);
}

void getrs(LapackTrial& t) {
  const Index n = t.size();
  const char trans = t.pick({'N', 'T', 'C'});
  const Wide lu = dominant(t, n, n), b = t.values(n, t.k);
  Wide a = scaled(lu, t.exponent, in_upper), x = scaled(b, t.exponent),
       pivots = random_pivots(t, n);
  t.expect(t.call(LAPACK(getrs), {trans, n, t.k, a, {kIntegers, pivots}, x}) == 0, "info is 0");
  if (t.is_judged()) t.expect_equations({{"a", lu}, {"b", b}});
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
  t.expect_equations();
}

void laswp(LapackTrial& t) {
  const Index m = max(1, t.m), first = t.one_in(2) ? 0 : t.below(m),
              end = m - t.below(m - first + 1);
  const Index increment = t.pick({1, 1, 1, -1, -1, 2, -3, 0}), step = std::abs(increment);
  Wide a = t.values(m, t.n, Values::kExact);
  Wide pivots(end > first ? first + (end - first - 1) * step + 1 : 0, 1, 1 << 30);
  for (Index turn = 0; turn < end - first && increment != 0; ++turn)
    pivots(first + turn * step, 0) = static_cast<double>(1 + t.below(m));
  t.call(LAPACK(laswp), {t.n, a, first + 1, end, {kIntegers, pivots}, increment});
  if (t.is_judged()) t.expect_equations();
}

}  // namespace

std::vector<LapackFamily> lu_families() {
  return {{"getrf", getrf<false>},
          {"gesv", getrf<true>},
          {"getrs", getrs},
          {"getri", getri},
          {"laswp", laswp}};
}

}  // namespace kerf::test::lapack
