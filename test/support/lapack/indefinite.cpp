// Symmetric indefinite systems.
#include "benchmark/kerf_bench/lapack/ldlt.h"
#include "test/support/lapack/ldlt.h"

namespace kerf::test::lapack {
namespace {

// After `lead` diagonal elements comes [0 B'; B 0], where only pivots of order 2 will do.
Wide with_zero_diagonal(const Wide& x, Index lead) {
  const Index middle = (x.rows + lead) / 2;
  return tabulate(x.rows, x.rows, [&](Index i, Index j) -> Z {
    if (j < lead) return i == j ? 1 : 0;
    return i >= middle && j < middle ? x(i, j) : 0;
  });
}

template <bool kSolves>
void sytrf(LapackTrial& t, Symmetry symmetry) {
  const Index n = t.size(), lead = n % 2 + 2 * t.below(n / 8);
  const bool is_hermitian = symmetry == Symmetry::kHermitian;
  const Triangle triangle(t, false);
  // With a heavy diagonal, no row is swapped.
  Wide a = t.one_in(6) ? dominant(t, n, n) : t.values(n, n);
  if (t.has(Data::kSpecial)) a = with_zero_diagonal(a, lead);
  const bool is_singular = t.has(Data::kSingular) && n > 0;
  if (is_singular) {
    const Index first = t.below(n), second = t.below(n);
    a = only(
        [=](Index i, Index j) { return i != first && j != first && i != second && j != second; },
        a);
  }
  a = reversed(mirrored(a, symmetry), triangle.is_upper);
  // Any other solution could be out of range.
  const Wide b = t.exponent == 0 ? t.values(n, t.k) : times(a, t.values(n, t.k));
  Wide f = scaled(is_hermitian ? with_junk(t, a) : a, t.exponent), x = scaled(b, t.exponent),
       pivots(n, 1);
  const Argument matrix(f, triangle.part()), ipiv(kIntegers, pivots), work(kWork, 1);
  const Index info = kSolves ? t.call(SYMMETRIC_OR_HERMITIAN(is_hermitian, sv),
                                      {triangle.uplo(), n, t.k, matrix, ipiv, x, work})
                             : t.call(SYMMETRIC_OR_HERMITIAN(is_hermitian, trf),
                                      {triangle.uplo(), n, matrix, ipiv, work});
  t.expect(info >= 0 && info <= n, "info is a row", info);
  const auto as_row = [&](Index, Index j) { return pivots(j, 0); };
  if (n > 0 && bench::blocks_of(n, as_row, !triangle.is_upper).empty())
    return t.expect(false, "pivots are in range, and negative ones come in pairs");
  if (!t.is_judged()) return;
  t.expect((info != 0) == is_singular && info == first_zero_in_d(f, pivots, triangle),
           "info is the first zero pivot", info);
  const Index paired =
      std::ranges::count_if(pivots.elements, [](Z pivot) { return pivot.real() < 0; });
  if (t.has(Data::kSpecial))
    t.expect(paired == n - lead, "a zero diagonal takes pivots of order 2", paired);
  f = scaled(f, -t.exponent, in_d(pivots));
  if (kSolves && info == 0) return t.expect_equations({{"a", a}, {"A", f}, {"b", b}});
  t.expect_equations({{"a", a}, {"A", f}}, "sytrf");
  if (kSolves) t.expect_close("B is left alone", scaled(x, -t.exponent), b);
}

void sytrs(LapackTrial& t, Symmetry symmetry) {
  Ldlt given(t, symmetry);
  const Wide b = t.values(given.n, t.k);
  Wide a = scaled(given.factors, t.exponent, in_d(given.pivots)), x = scaled(b, t.exponent);
  const Index info = t.call(SYMMETRIC_OR_HERMITIAN(symmetry == Symmetry::kHermitian, trs),
                            {given.triangle.uplo(),
                             given.n,
                             t.k,
                             {a, given.triangle.part()},
                             {kIntegers, given.pivots},
                             x});
  t.expect(info == 0, "info is 0");
  if (t.is_judged()) t.expect_equations({{"a", given.factors}, {"b", b}});
}

void sytri(LapackTrial& t, Symmetry symmetry) {
  Ldlt given(t, symmetry);
  const bool is_hermitian = symmetry == Symmetry::kHermitian;
  // The inverse of a subnormal matrix is out of range.
  const int exponent = t.has(Scale::kSubnormal) ? t.exponent + 14 : t.exponent;
  Wide x = scaled(given.factors, exponent, in_d(given.pivots));
  const Index info = t.call(SYMMETRIC_OR_HERMITIAN(is_hermitian, tri),
                            {given.triangle.uplo(),
                             given.n,
                             {x, given.triangle.part()},
                             {kIntegers, given.pivots},
                             {kSpace, t.is_complex() && !is_hermitian ? 2 * given.n : given.n}});
  if (!t.is_judged()) return;
  t.expect(info == first_zero_in_d(given.factors, given.pivots, given.triangle),
           "info is the first zero pivot", info);
  if (info != 0) return t.expect_close("A is left alone", x, given.factors);
  t.expect_equations({{"a", given.factors}, {"A", scaled(x, exponent)}});
}

}  // namespace

std::vector<LapackFamily> indefinite_families() {
  return {{"sytrf", as_symmetric<sytrf<false>>}, {"hetrf", as_hermitian<sytrf<false>>},
          {"sysv", as_symmetric<sytrf<true>>},   {"hesv", as_hermitian<sytrf<true>>},
          {"sytrs", as_symmetric<sytrs>},        {"hetrs", as_hermitian<sytrs>},
          {"sytri", as_symmetric<sytri>},        {"hetri", as_hermitian<sytri>}};
}

}  // namespace kerf::test::lapack
