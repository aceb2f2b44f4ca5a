// Matrices so small that a vector costs more to fill than it saves. These routines work on single
// elements, in loops that are unrolled for each size.
#pragma once

#include "driver/lapack/householder.h"
#include "driver/lapack/pivots.h"
#include "kernel/limits.h"
#include "kernel/unrolling.h"

// The instance of a function template, for T and a size from 1 to `most`.
#define KERF_SIZED(function, most, size)                                      \
  [&] {                                                                       \
    static constexpr auto kTable =                                            \
        table_by_size<most>([]<int kSize>() { return &function<T, kSize>; }); \
    return kTable.entries[Index{size} - 1];                                   \
  }()

// Each does what its namesake in lapack.h or householder.h does. No size is zero.
namespace kerf::tiny {

// Calls found(i) for the first i below kEnd that is wanted, with a branch for each. A row that is
// chosen so is a constant, and what follows need not wait for the comparisons.
template <int kFirst, int kEnd, class Wanted, class Found>
KERF_INLINE void first_of(Wanted wanted, Found found) {
  if constexpr (kFirst < kEnd) {
    if (!wanted(kFirst)) return first_of<kFirst + 1, kEnd>(wanted, found);
    asm volatile("");  // Or the compiler would do without the branch.
    found(kFirst);
  }
}

// Whether step<0>(), step<1>() and so on all succeed.
template <int kCount, class Step>
KERF_INLINE bool all_of(Step step) {
  if constexpr (kCount == 0) {
    return true;
  } else {
    return all_of<kCount - 1>(step) && step.template operator()<kCount - 1>();
  }
}

// The most rows for the factorizations, which hold one column in variables,
template <class T>
constexpr int kMostRows = kIsComplex<T> ? 6 : 12;
// the largest order for a solve, which holds one column of B,
template <class T>
constexpr int kLargestSolve = kIsComplex<T> ? 6 : 8;
// and those for LU and for an inverse that are held whole.
template <class T>
constexpr int kLargestLuInRegisters = kIsComplex<T> ? 3 : 5;
template <class T>
constexpr int kLargestInverse = kIsComplex<T> ? 5 : 6;

template <class T>
KERF_INLINE bool can_factor(const Matrix<T>& a) {
  return a.rows <= kMostRows<T> && a.columns <= 2 * kMostRows<T>;
}

template <class T>
KERF_INLINE bool can_solve(const Matrix<T>& b) {
  constexpr Index kMostProducts = 768;
  return b.rows <= kLargestSolve<T> && b.rows * b.rows * b.columns * kParts<T> <= kMostProducts;
}

template <class T>
Index getrf(const Matrix<T>& a, const Pivots& pivots);
// Of a square. If that may be singular, it leaves it to lu_of_small_square.
template <class T>
Index getrf_in_registers(const Context& context, const Matrix<T>& a, const Pivots& pivots);
// Of the lower triangle.
template <class T>
Index potrf(const Matrix<T>& a);
template <class T>
void geqrf(const Context& context, const Matrix<T>& a, T* tau);
template <class T>
void gebrd(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq, T* taup);
template <class T>
void reflect(const Reflectors<T>& q, const Matrix<T>& c);

// For column-major matrices. If it gives up, B is unchanged.
template <class T>
bool getrs(const Matrix<const T>& lu, const Pivots& pivots, const Matrix<T>& b);
template <class T>
void getri(const Matrix<T>& lu, const Pivots& pivots);
template <class T>
void trtri(const Triangle<T>& a);
// Of the upper triangle.
template <class T>
void lauum(const Matrix<T>& u);

}  // namespace kerf::tiny
