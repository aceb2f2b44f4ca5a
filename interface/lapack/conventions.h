// What LAPACK's routines have in common: `info`, workspace queries, and their own kinds of
// parameter.
#pragma once

#include <cmath>

#include "driver/lapack/lapack.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf {

KERF_PARAMETER(Nrhs, Size, nrhs);
KERF_PARAMETER(Lwork, WorkLength, lwork);
template <class R>
KERF_PARAMETER(Rcond, Parameter<R>, rcond);

// The value of such a routine is its `info`.
using Info = Outcome<Index>;

KERF_INLINE Pivots pivots_in(Integers array, Index stride = 1) {
  return {array.data, array.are_wide, stride};
}

KERF_INLINE void put(Integers output, Index value, Index at = 0) {
  pivots_in(output).set_entry(at, value);
}

[[gnu::cold, gnu::noinline]] inline Fault blame(Integers info, const char* parameters,
                                                Fault fault) {
  put(info, -position_of(parameters, fault));
  return fault;
}

// A routine with a last parameter for that. A bad argument's position is put there, negated, before
// xerbla hears of it.
template <auto& kFunction, class = std::remove_reference_t<decltype(kFunction)>>
struct WithInfo;

template <auto& kFunction, class... P>
struct WithInfo<kFunction, Info(const Context&, P...)> {
  KERF_INLINE static Outcome<> call(const Context& context, P... arguments, Integers info) {
    const Info outcome = kFunction(context, arguments...);
    if (outcome.fault == nullptr) [[likely]] {
      put(info, outcome.value);
      return outcome.done;
    }
    return blame(info, kNamesOf<P...>.data(), outcome.fault);
  }
};

#define KERF_LAPACK(name, ...) KERF_FORTRAN_WEAK(name, WithInfo<__VA_ARGS__>::call)

// For KERF_CHECK. LAPACK's leading dimensions are never 0.
template <class Ld>
KERF_INLINE AtLeast<Ld> holds(Ld ld, Index rows) {
  return {ld, max(rows, 1)};
}

// The flags of a routine that takes N, T or C; or, if it is for an orthogonal or unitary matrix,
// only N and the letter of that matrix's inverse.
KERF_INLINE Fault check_trans(TransFlag trans, Trans one = Trans::kYes,
                              Trans other = Trans::kConjugate) {
  KERF_CHECK(trans);
  KERF_REQUIRE(trans == Trans::kNo || trans == one || trans == other, trans,
               "has a value that this routine does not take");
  return nullptr;
}

template <class T>
KERF_INLINE Fault check_adjoint(TransFlag trans) {
  constexpr Trans kAdjoint = kIsComplex<T> ? Trans::kConjugate : Trans::kYes;
  return check_trans(trans, kAdjoint, kAdjoint);
}

// A length, as a workspace query returns it.
template <class R>
KERF_INLINE R rounded_up(Index length) {
  const auto size = static_cast<R>(length);
  return static_cast<Index>(size) < length ? size * (1 + std::numeric_limits<R>::epsilon()) : size;
}

// Kerf needs no more workspace than the least that the reference accepts. But a query gets about
// what the reference would ask for, since programs pass the same array to other libraries'
// routines.
template <class T>
struct Workspace {
  static constexpr Index kUsualBlock = 32;

  T* work;
  Lwork lwork;
  Index least, usual;

  bool is_query() const { return lwork == -1; }

  // In work[0], rounded up, and never more than a 32-bit integer holds unless it must be.
  [[gnu::noinline]] Info finish(Index info = 0, Flops done = {}) const {
    work[0] = rounded_up<Real<T>>(max(max(least, 1), min(usual, Index{1} << 30)));
    return {info, done};
  }
};

template <class T>
KERF_INLINE Workspace<T> workspace(T* work, Lwork lwork, Index least, Index lines) {
  return {work, lwork, least, saturating_product(lines, Workspace<T>::kUsualBlock)};
}

template <class T>
KERF_INLINE Fault fault_of(Workspace<T> space) {
  KERF_REQUIRE(space.is_query() || space.lwork >= space.least, space.lwork, "is too small");
  return nullptr;
}

// So many times the arithmetic of LU.
template <class T>
KERF_INLINE Flops factorization_flops(Index times, Index m, Index n) {
  const Index shorter = min(m, n);
  return flops<T>(times, shorter, shorter, max(m, n) - shorter / 3);
}

}  // namespace kerf
