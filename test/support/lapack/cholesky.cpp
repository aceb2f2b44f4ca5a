// Cholesky and triangles.
#include "test/support/lapack/families.h"

namespace kerf::test::lapack {
namespace {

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
  l = scaled(l, -t.exponent / 2);
  if (info == 0 && kSolves) return t.expect_equations({{"a", a}, {"A", l}, {"b", b}});
  if (info == 0) return t.expect_equations({{"a", a}, {"A", l}});
  l = cut(triangle.lower(l), bad, bad);
  t.expect_close("L L' = A, as far as it goes", times(l, adjoint(l)), cut(a, bad, bad));
  t.expect_close("B is left alone", scaled(x, -t.exponent), b);
}

void potrs(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, false);
  const Wide l = only(in_lower, dominant(t, n, n, true)), b = t.values(n, t.k);
  Wide a = scaled(triangle.stored(l), t.exponent / 2), x = scaled(b, t.exponent);
  t.expect(t.call(LAPACK(potrs), {triangle.uplo(), n, t.k, {a, triangle.part()}, x}) == 0,
           "info is 0");
  if (t.is_judged()) t.expect_equations({{"a", triangle.stored(l)}, {"b", b}});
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
  t.expect_equations();
  for (Index j = 0; j < n && kRoutine != kTrtri; ++j)
    t.expect(x(j, j).imag() == 0, "the diagonal is real", j);
}

void trtrs(LapackTrial& t) {
  const Index n = t.size();
  const Triangle triangle(t, t.exponent == 0);
  const char trans = t.pick({'N', 'T', 'C'});
  Wide a = dominant(t, n, n);
  const Index first_zero = zero_pivots(t, a);
  const Wide unscaled = a, b = t.values(n, t.k);
  Wide x = scaled(b, t.exponent);
  a = scaled(a, t.exponent);
  const Index info = t.call(
      LAPACK(trtrs), {triangle.uplo(), trans, triangle.diag(), n, t.k, {a, triangle.part()}, x});
  if (!t.is_judged()) return;
  t.expect(info == (triangle.is_unit ? 0 : first_zero), "info is the first zero pivot", info);
  if (info != 0) return t.expect_close("B is left alone", scaled(x, -t.exponent), b);
  t.expect_equations({{"a", unscaled}, {"b", b}});
}

}  // namespace

std::vector<LapackFamily> cholesky_families() {
  using enum OfTriangle;
  return {{"potrf", potrf<false>},
          {"posv", potrf<true>},
          {"potrs", potrs},
          {"potri", of_triangle<kPotri>},
          {"trtri", of_triangle<kTrtri>},
          {"lauum", of_triangle<kLauum>},
          {"trtrs", trtrs}};
}

}  // namespace kerf::test::lapack
