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

}  // namespace kerf::test::lapack
