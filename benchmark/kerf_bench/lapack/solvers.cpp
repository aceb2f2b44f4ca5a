// The equations of symmetric indefinite systems, of pivoted QR, and of estimates of the condition.
#include <algorithm>

#include "estimates.h"
#include "judge.h"
#include "ldlt.h"

namespace kerf::bench {
namespace {

class Solvers : Judge {
 public:
  Solvers(const Call& call, const Arrays& arrays, double epsilon) : Judge(call, arrays, epsilon) {}

  std::string fault(const std::string& routine) {
    // clang-format off
    static const std::map<std::string, void (Solvers::*)()> kEquations = {
      {"sytrf", &Solvers::sytrf}, {"sytrs", &Solvers::sytrs}, {"sysv", &Solvers::sysv},
      {"hetrf", &Solvers::sytrf}, {"hetrs", &Solvers::sytrs}, {"hesv", &Solvers::sysv},
      {"sytri", &Solvers::sytri}, {"sycon", &Solvers::sycon}, {"geqp3", &Solvers::geqp3},
      {"hetri", &Solvers::sytri}, {"hecon", &Solvers::sycon}, {"gelsy", &Solvers::gelsy},
      {"gecon", &Solvers::gecon}, {"pocon", &Solvers::pocon}, {"trcon", &Solvers::trcon}};
    // clang-format on
    if (least_ != 0)
      (this->*kEquations.at(routine))();
    else if (routine.ends_with("con"))
      require(at("RCOND")(0, 0) == 1.0, "rcond of an empty matrix is not 1");
    return fault_;
  }

 private:
  void sytrf() {
    if (blocks_of(n_, at("IPIV"), is_lower_).empty())
      return require(false, "a pivot is out of range, or half of a pair");
    require_real_diagonal();
    const Ldlt factors = ldlt("A", "IPIV");
    require(factors.has_sound_pairs(), "a pivot of order 2 has too heavy a diagonal");
    equal("L D L^ = A", factors.product(), symmetric("a"));
  }
  void sytrs() { equal("A X = B", ldlt("a", "ipiv").product() * whole("B"), whole("b")); }
  void sysv() {
    sytrf();
    if (fault_.empty()) equal("A X = B", ldlt("A", "IPIV").product() * whole("B"), whole("b"));
  }
  void sytri() {
    require_real_diagonal();
    equal("X A = I", symmetric("A") * ldlt("a", "ipiv").product(), identity(n_, n_));
  }

  void geqp3() {
    const Index fixed = check_order_of_columns();
    if (!fault_.empty()) return;
    const Map q = unitary(reflectors(m_, least_, below_ones(at("A")), at("TAU")));
    equal("Q R = A P", q * matrix(m_, n_, at("A"), 0), pivoted_columns());
    // Norms are downdated until half their digits are gone. What lies far below A's own rounding
    // may have underflowed.
    const Elements r = at("A");
    const double slack = 1 + rounding(least_) / std::sqrt(epsilon_);
    const double negligible = std::abs(r(0, 0)) * epsilon_ * epsilon_;
    for (Index j = fixed + 1; j < n_; ++j) {
      double squares = 0;
      for (Index i = std::min(j, m_ - 1); i >= fixed; --i) {
        squares += std::norm(r(i, j));
        require(std::sqrt(squares) <= slack * std::abs(r(i, i)) + negligible,
                "a pivot is not the longest column");
      }
    }
  }
  // For a matrix of full rank. The scales of the reflectors are not returned.
  void gelsy() {
    require(at("RANK")(0, 0) == double(least_), "the rank is not full");
    check_order_of_columns();
    if (!fault_.empty()) return;
    const Index nrhs = call_.get("nrhs");
    const Map a = whole("a"), x = matrix(n_, nrhs, at("B")), b = matrix(m_, nrhs, at("b"));
    equal("A^ A X = A^ B", a.adjoint() * a * x, a.adjoint() * b);
    if (m_ < n_) return;
    const Map r = matrix(n_, n_, at("A"), 0), moved = pivoted_columns();
    equal("R^ R = P^ A^ A P", r.adjoint() * r, moved.adjoint() * moved);
  }

  void sycon() { estimated(ldlt("a", "ipiv").inverse(), given_norm()); }
  void gecon() {
    const Map of_l = inverse(n_, with_ones(adjoint_of(at("a")))).adjoint();
    estimated(inverse(n_, at("a")) * of_l, given_norm());
  }
  void pocon() {
    const Map of_u = inverse(n_, upper());
    estimated(of_u * of_u.adjoint(), given_norm());
  }
  void trcon() {
    const Elements u = upper();
    const bool by_rows = is_of_rows_ != is_lower_;
    std::vector<double> sums(n_);
    for (Index j = 0; j < n_; ++j)
      for (Index i = 0; i <= j; ++i) sums[by_rows ? i : j] += std::abs(u(i, j));
    estimated(is_lower_ ? inverse(n_, u).adjoint() : inverse(n_, u), std::ranges::max(sums));
  }

  Ldlt ldlt(const char* name, const char* pivots) const {
    return {n_, at(name), blocks_of(n_, at(pivots), is_lower_), is_lower_, is_hermitian_};
  }
  Map symmetric(const char* name) const {
    if (is_hermitian_) return hermitian(name);
    return matrix(n_, n_, [a = at(name), is_lower = is_lower_](Index i, Index j) {
      return (i > j) == is_lower ? a(i, j) : a(j, i);
    });
  }
  void require_real_diagonal() {
    for (Index j = 0; j < n_ && is_hermitian_; ++j)
      require(at("A")(j, j).imag() == 0, "the diagonal is not real");
  }

  // Returns how many are fixed.
  Index check_order_of_columns() {
    const Elements before = at("jpvt"), after = at("JPVT");
    std::vector<bool> is_taken(n_);
    Index fixed = 0;
    for (Index j = 0; j < n_; ++j) {
      const double column = after(0, j).real() - 1;
      const bool is_new = column >= 0 && column < double(n_) && !is_taken[Index(column)];
      require(is_new, "jpvt is no permutation");
      if (is_new) is_taken[Index(column)] = true;
      if (before(0, j) != 0.0)
        require(after(0, fixed++) == double(j + 1), "the fixed columns are not first");
    }
    return fixed;
  }
  Map pivoted_columns() const {
    return matrix(m_, n_, [a = at("a"), order = at("JPVT")](Index i, Index j) {
      return a(i, Index(order(0, j).real()) - 1);
    });
  }

  // The triangle, or its adjoint.
  Elements upper() const {
    const Elements u = is_lower_ ? adjoint_of(at("a")) : at("a");
    return call_.get("diag") == 'U' ? with_ones(u) : u;
  }
  double given_norm() const { return at("anorm")(0, 0).real(); }
  void estimated(const Map& inverse, double norm) {
    const std::string found =
        fault_in_estimate(is_of_rows_ ? inverse.adjoint() : inverse,
                          1 / (at("RCOND")(0, 0).real() * norm), rounding(n_));
    require(found.empty(), "the inverse's norm is " + found);
  }

  const bool is_hermitian_ = call_.routine->name[1] == 'h', is_of_rows_ = call_.get("norm") == 'I';
};

}  // namespace

std::string fault_in_solver(const std::string& routine, const Call& call, const Arrays& arrays,
                            double epsilon) {
  return Solvers(call, arrays, epsilon).fault(routine);
}

}  // namespace kerf::bench
