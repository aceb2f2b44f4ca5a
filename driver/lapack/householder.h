// Householder reflectors, H = I - tau * v * adjoint(v): making one, and applying many. They act
// from the left. To act from the right, transpose C, and conjugate them.
#pragma once

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

template <class T>
struct Reflector {
  T tau;
  Real<T> beta;
  T scale;  // What made v of x. It is 0 if that took more than one step.
};

// Finds the H for which adjoint(H) * (alpha, x) = (beta, 0), with LAPACK's sign. Its v is (1, x).
template <class T>
Reflector<T> make_reflector(const Context& context, T alpha, Vector<T> x);

// Q = H(0) * H(1) * ..., as geqrf stores it. The ones and zeros of V are not read.
template <class T>
struct Reflectors {
  Matrix<const T> v;
  const T* tau;
  bool tau_conjugated = false;
  bool is_adjoint = false;  // They stand for adjoint(Q).

  Index count() const { return v.columns; }
  T tau_of(Index r) const { return kerf::conjugate(tau[r], tau_conjugated); }
  // The one that acts on C in this turn.
  Index in_turn(Index turn) const { return is_adjoint ? turn : count() - 1 - turn; }
  // Some of them, which act on the rows from their first.
  Reflectors part(Range range) const {
    return {v.block({range.begin, v.rows}, range), tau + range.begin, tau_conjugated, is_adjoint};
  }
  Reflectors adjoint(bool wanted = true) const {
    return {v, tau, tau_conjugated, is_adjoint != wanted};
  }
  Reflectors conjugate() const {
    return {v.conjugate(), tau, kIsComplex<T> && !tau_conjugated, is_adjoint};
  }
};

// C = Q * C
template <class T>
void reflect(const Context& context, const Reflectors<T>& q, const Matrix<T>& c);

// Several reflectors as one, I - V * T * adjoint(V). V is a triangle with ones on its diagonal, on
// top of the rest if the triangle is lower, and otherwise beneath it.
template <class T>
struct BlockReflector {
  Triangle<const T> triangle;
  Matrix<const T> rest;
  Triangle<const T> t;

  BlockReflector conjugate() const {
    return {triangle.conjugate(), rest.conjugate(), t.conjugate()};
  }
};

// `t` is square, and is all written. The result refers to it.
template <class T>
BlockReflector<T> gather_into_block(const Context& context, const Reflectors<T>& q,
                                    const Matrix<T>& t);
// The same once `t` has been filled.
template <class T>
BlockReflector<T> as_block(const Reflectors<T>& q, const Matrix<T>& t) {
  const auto [top, none, rest, nothing] = q.v.split(q.count());
  return {lower(top).with_unit_diagonal(), rest, q.is_adjoint ? upper(t).adjoint() : upper(t)};
}

template <class T>
Index reflectors_in_a_block(const Context& context) {
  return max(1, context.tuning.reflector_block / kParts<T>);
}

// C = H * C, for at most that many reflectors. It gives the same bits wherever C is cut at a
// multiple of that many columns.
template <class T>
void reflect(const Context& context, const BlockReflector<T>& h, const Matrix<T>& c);
// The same, once they are gathered on the stack.
template <class T>
[[gnu::noinline]] void reflect_as_block(const Context& context, const Reflectors<T>& q,
                                        const Matrix<T>& c);
// For any number, with a workspace that has a row for each and as many columns as C. So many of the
// last rows of C, if they lie below the triangle, may stand for zeros, and are not read.
template <class T>
void reflect(const Context& context, const BlockReflector<T>& h, const Matrix<T>& c,
             const Matrix<T>& w, Index unit, Index zero_rows = 0);

}  // namespace kerf
