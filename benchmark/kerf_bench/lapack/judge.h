// What the equations of all routines are written with. A capital is the new value of an array.
#pragma once

#include "equations.h"

namespace kerf::bench {

inline Elements adjoint_of(const Elements& a) {
  return [=](Index i, Index j) { return std::conj(a(j, i)); };
}

// Ones on the diagonal that lies so far below the main one.
inline Elements with_ones(const Elements& a, Index shift = 0) {
  return [=](Index i, Index j) { return i == j + shift ? 1 : a(i, j); };
}

// Householder vectors, each of which begins, or ends, at its one.
inline Elements below_ones(const Elements& a, Index shift = 0) {
  return with_ones([=](Index i, Index j) { return i < j + shift ? 0 : a(i, j); }, shift);
}
inline Elements above_ones(const Elements& a, Index shift) {
  return with_ones([=](Index i, Index j) { return i > j + shift ? 0 : a(i, j); }, shift);
}

class Judge {
 protected:
  Judge(const Call& call, const Arrays& arrays, double epsilon)
      : call_(call), arrays_(arrays), epsilon_(epsilon) {}

  Elements at(const char* name) const { return arrays_.at(name).elements; }
  Map whole(const char* name) const {
    return matrix(arrays_.at(name).rows, arrays_.at(name).columns, at(name));
  }
  Map triangle(const char* name) const {
    const auto element = [a = at(name), is_unit = call_.get("diag") == 'U'](Index i, Index j) {
      return is_unit && i == j ? 1 : a(i, j);
    };
    return matrix(n_, n_, element, is_lower_ ? n_ : 0, is_lower_ ? 0 : n_);
  }
  Elements mirrored(const char* name) const {
    return [a = at(name), is_lower = is_lower_](Index i, Index j) {
      return i == j || (i > j) == is_lower ? a(i, j) : std::conj(a(j, i));
    };
  }
  Map hermitian(const char* name, Index diagonals = kAllDiagonals) const {
    return matrix(n_, n_, mirrored(name), diagonals, diagonals);
  }
  Map cholesky(const char* name) const {
    return is_lower_ ? triangle(name) : triangle(name).adjoint();
  }
  Map gram(const char* name) const { return cholesky(name) * cholesky(name).adjoint(); }

  void require(bool holds, std::string_view otherwise) {
    if (!holds && fault_.empty()) fault_ = otherwise;
  }
  // The rounding that is allowed, in units of the terms' size.
  double rounding(Index longest_sum) const {
    return (kRoundingUnits + kUnitsPerRoot * std::sqrt(double(longest_sum))) * epsilon_;
  }
  void equal(const std::string& what, const Map& left, const Map& right, double slack = 1) {
    if (!fault_.empty()) return;
    // The check's own sums run along each row, and so over all the right-hand sides.
    const std::string found =
        difference(left, right, slack * rounding(std::max({m_, n_, left.columns})));
    require(found.empty(), what + " is " + found);
  }
  // Or has orthonormal columns.
  Map unitary(const Map& q, double slack = 1) {
    equal("Q^ Q = I", q.adjoint() * q, identity(q.columns, q.columns), slack);
    return q;
  }

  // So many, and so many more for the root of the longest sum.
  static constexpr double kRoundingUnits = 8, kUnitsPerRoot = 2;

  const Call& call_;
  const Arrays& arrays_;
  const double epsilon_;
  const Index n_ = call_.get("n"), m_ = call_.get("m", n_), least_ = std::min(m_, n_);
  const bool is_lower_ = call_.get("uplo") == 'L';
  std::string fault_;  // The first.
};

// fault_in_equations, for the drivers of eigenvalues and singular values.
std::string fault_in_spectrum(const Call& call, const Arrays& arrays, double epsilon);
// The same for those that Routine::is_solver.
std::string fault_in_solver(const std::string& routine, const Call& call, const Arrays& arrays,
                            double epsilon);

}  // namespace kerf::bench
