// Norms.
#include "test/support/lapack/families.h"

namespace kerf::test::lapack {
namespace {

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
    t.expect_equations({{"a", a}, {"R", scaled(Wide(1, 1, t.returned), -t.exponent)}});
}

}  // namespace

std::vector<LapackFamily> norm_families() {
  return {{"lange", lange<false>}, {"lanhe", lange<true>}};
}

}  // namespace kerf::test::lapack
