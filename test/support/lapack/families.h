// For the files that give each LAPACK routine its data, and check what its equations leave open.
#pragma once

#include "kerf_lapack.h"
#include "test/support/lapack/data.h"

// clang-format off
#define FORM(symbol) Declared(#symbol, symbol)
#define FORMS(real, complex, end) FORM(s##real##end), FORM(d##real##end), FORM(c##complex##end), FORM(z##complex##end)
// clang-format on
#define LAPACK_OR(real, complex) \
  Forms { FORMS(real, complex, _), FORMS(real, complex, _64_) }
#define LAPACK(name) LAPACK_OR(name, name)

namespace kerf::test::lapack {

using enum Argument::Kind;
using Arguments = std::vector<Argument>;

// `reals` are left out for a real type.
inline Arguments joined(LapackTrial& t, Arguments first, const Argument& reals,
                        const Arguments& last = {}) {
  if (t.is_complex()) first.push_back(reals);
  first.insert(first.end(), last.begin(), last.end());
  return first;
}

// Kerf may accept a shorter one.
inline Argument at_most_needed(Index lwork) {
  Argument work(kWork, lwork);
  work.mistakes = {0};
  return work;
}

// A reflector gives its pivot the other sign, and is I if there is nothing to do.
inline void expect_householder(LapackTrial& t, const Wide& v, const Wide& taus) {
  for (Index j = 0; j < v.columns; ++j) {
    const Z tau = taus(j, 0);
    const bool is_needless =
        tau.imag() == 0 && std::count(&v(0, j), &v(0, j) + v.rows, Z(0)) == v.rows - 1;
    t.expect(is_needless ? tau == 0.0 : tau.real() >= 1, "tau is 0, or its real part is 1 or more",
             j);
  }
}

}  // namespace kerf::test::lapack
