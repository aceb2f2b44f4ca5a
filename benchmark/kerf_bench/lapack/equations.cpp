// The equations of the factorizations, the solves and the reductions.
#include "equations.h"

#include <map>

#include "../text.h"
#include "judge.h"
#include "lapack.h"

namespace kerf::bench {
namespace {

class Equations : Judge {
 public:
  Equations(const Call& call, const Arrays& arrays, double epsilon)
      : Judge(call, arrays, epsilon) {}

  std::string fault(const std::string& routine) {
    // clang-format off
    static const std::map<std::string, void (Equations::*)()> kEquations = {
      {"getrf", &Equations::getrf}, {"getrs", &Equations::getrs}, {"gesv", &Equations::gesv},
      {"getri", &Equations::getri}, {"laswp", &Equations::laswp}, {"potrf", &Equations::potrf},
      {"potrs", &Equations::potrs}, {"posv", &Equations::posv},   {"potri", &Equations::potri},
      {"lauum", &Equations::lauum}, {"trtri", &Equations::trtri}, {"trtrs", &Equations::trtrs},
      {"geqrf", &Equations::geqrf}, {"gelqf", &Equations::gelqf}, {"gels", &Equations::gels},
      {"orgqr", &Equations::orgqr}, {"orglq", &Equations::orglq}, {"ormqr", &Equations::ormqr},
      {"ungqr", &Equations::orgqr}, {"unglq", &Equations::orglq}, {"unmqr", &Equations::ormqr},
      {"ormlq", &Equations::ormlq}, {"sytrd", &Equations::sytrd}, {"gebrd", &Equations::gebrd},
      {"unmlq", &Equations::ormlq}, {"hetrd", &Equations::sytrd}, {"larfb", &Equations::larfb},
      {"ormbr", &Equations::ormbr}, {"unmbr", &Equations::ormbr}, {"lasr", &Equations::lasr},
      {"lange", &Equations::lange}, {"lansy", &Equations::lange}, {"lanhe", &Equations::lange}};
    // clang-format on
    if (m_ != 0 && n_ != 0) (this->*kEquations.at(routine))();
    return fault_;
  }

 private:
  void getrf() {
    for (Index j = 0; j < least_; ++j) {
      const double pivot = at("IPIV")(0, j).real();
      if (!(pivot > double(j) && pivot <= double(m_)))
        return require(false, format("pivot %ld is %.0f", j + 1, pivot));
    }
    // A complex pivot has the greatest sum of parts, which is not always the greatest magnitude.
    const double limit = call_.routine->element.is_complex ? 2.001 : 1.001;
    const Elements l = at("A");
    for (Index j = 0; j < least_; ++j)
      for (Index i = j + 1; i < m_; ++i)
        if (std::norm(l(i, j)) > limit) return require(false, "a pivot is not the largest");
    equal("P L U = A", lu("A", "IPIV"), whole("a"));
  }
  void getrs() { equal("A X = B", op(lu("a", "ipiv")) * whole("B"), whole("b")); }
  void gesv() {
    getrf();
    if (fault_.empty()) equal("A X = B", lu("A", "IPIV") * whole("B"), whole("b"));
  }
  void getri() { equal("X A = I", whole("A") * lu("a", "ipiv"), identity(n_, n_)); }
  void laswp() { equal("X = P A", whole("A"), exchanges("ipiv", call_.get("k2")) * whole("a")); }

  void potrf() {
    for (Index j = 0; j < n_; ++j) {
      const Number pivot = at("A")(j, j);
      require(pivot.real() > 0 && pivot.imag() == 0, "the factor's diagonal is not positive");
    }
    equal("L L^ = A", gram("A"), hermitian("a"));
  }
  void potrs() { equal("A X = B", gram("a") * whole("B"), whole("b")); }
  void posv() {
    potrf();
    equal("A X = B", hermitian("a") * whole("B"), whole("b"));
  }
  void potri() { equal("X A = I", hermitian("A") * gram("a"), identity(n_, n_)); }
  void lauum() { equal("X = L^ L", hermitian("A"), cholesky("a").adjoint() * cholesky("a")); }
  void trtri() { equal("X A = I", triangle("A") * triangle("a"), identity(n_, n_)); }
  void trtrs() { equal("A X = B", op(triangle("a")) * whole("B"), whole("b")); }

  void geqrf() {
    const Map q = unitary(reflectors(m_, least_, below_ones(at("A")), at("TAU")));
    equal("Q R = A", q * matrix(m_, n_, at("A"), 0), whole("a"));
  }
  void gelqf() {
    const Map q = unitary(reflectors(n_, least_, below_ones(adjoint_of(at("A"))), at("TAU")));
    equal("L Q = A", matrix(m_, n_, at("A"), kAllDiagonals, 0) * q.adjoint(), whole("a"));
  }
  void orgqr() { equal("X = Q", whole("A"), q_of_columns(m_) * identity(m_, n_)); }
  void orglq() { equal("X = Q", whole("A"), identity(m_, n_) * q_of_rows(n_)); }
  void ormqr() { applied("C", op(q_of_columns(order_)), "c"); }
  void ormlq() { applied("C", op(q_of_rows(order_)), "c"); }

  // T is A or its adjoint, whichever is tall, and R is its triangular factor. The scales of the
  // reflectors are not returned, so Q cannot be checked but through X.
  void gels() {
    const bool is_tall = m_ >= n_;
    const Index nrhs = call_.get("nrhs");
    const Map t = is_tall ? whole("a") : whole("a").adjoint();
    const Elements factor = is_tall ? at("A") : adjoint_of(at("A"));
    const Map r = matrix(least_, least_, factor, 0), solve = inverse(least_, factor);
    equal("R^ R = A^ A", r.adjoint() * r, t.adjoint() * t);
    if (is_tall == (call_.get("trans") == 'N')) {
      equal("A^ A X = A^ B", t.adjoint() * t * matrix(least_, nrhs, at("B")),
            t.adjoint() * whole("b"));
    } else {
      equal("X = A^ (A A^)^-1 B", whole("B"),
            t * solve * solve.adjoint() * matrix(least_, nrhs, at("b")));
    }
  }

  void sytrd() {
    const Elements a = at("A"), tau = at("TAU");
    // Above the diagonal, the reflectors are multiplied from the last to the first.
    const Elements vectors = above_ones([=](Index i, Index j) { return a(i, j + 1); }, 0);
    const auto backwards = [last = n_ - 2](const Elements& of) {
      return [=](Index i, Index j) { return of(i, last - j); };
    };
    const Map q = unitary(is_lower_ ? reflectors(n_, n_ - 1, below_ones(a, 1), tau)
                                    : reflectors(n_, n_ - 1, backwards(vectors), backwards(tau)));
    const Map t = condensed(1, 1);
    equal("Q T Q^ = A", q * t * q.adjoint(), hermitian("a"));
    equal("the copy of T in A", hermitian("A", 1), t);
  }
  void gebrd() {
    const Index below = m_ < n_ ? 1 : 0, above = 1 - below;
    const Map q = reflectors(m_, least_ - below, below_ones(at("A"), below), at("TAUQ"));
    const Map p =
        reflectors(n_, least_ - above, below_ones(adjoint_of(at("A")), above), at("TAUP"));
    const Map b = condensed(below, above);
    equal("Q B P^ = A", unitary(q) * b * unitary(p).adjoint(), whole("a"));
    equal("the copy of B in A", matrix(m_, n_, at("A"), below, above), b);
  }
  void ormbr() {
    const Index shift = shift_of_reflectors(call_);
    const Elements vectors = call_.get("vect") == 'Q' ? at("a") : adjoint_of(at("a"));
    applied(
        "C",
        op(reflectors(order_, call_.size("lines") - shift, below_ones(vectors, shift), at("tau"))),
        "c");
  }
  void lange() {
    const Index letter = call_.get("norm");
    const Elements a = call_.routine->has("uplo") ? mirrored("a") : at("a");
    std::vector<double> rows(m_), columns(n_);
    double largest = 0, squares = 0;
    for (Index j = 0; j < n_; ++j)
      for (Index i = 0; i < m_; ++i) {
        const double size = std::abs(a(i, j));
        rows[i] += size;
        columns[j] += size;
        squares += size * size;
        largest = std::max(largest, size);
      }
    const double norm = letter == 'M'                    ? largest
                        : letter == 'I'                  ? std::ranges::max(rows)
                        : letter == 'O' || letter == '1' ? std::ranges::max(columns)
                                                         : std::sqrt(squares);
    // The reference sums all the squares in one chain.
    require(std::abs(at("R")(0, 0) - norm) <= norm * epsilon_ * (kRoundingUnits + double(m_ + n_)),
            "the norm is wrong");
  }
  void larfb() {
    const Elements stored = call_.get("storev") == 'C' ? at("v") : adjoint_of(at("v"));
    const Map v =
        matrix(order_, k_, is_forward_ ? below_ones(stored) : above_ones(stored, order_ - k_));
    const Map t = matrix(k_, k_, at("t"), is_forward_ ? 0 : k_, is_forward_ ? k_ : 0);
    applied("C", op(identity(order_, order_) - v * t * v.adjoint()), "c");
  }
  void lasr() {
    const Index pivot = call_.get("pivot");
    const Elements c = at("c"), s = at("s");
    std::vector<Rotation> steps(order_ - 1);
    for (Index j = 0; j < order_ - 1; ++j)
      steps[j] = {pivot == 'T' ? 0 : j, pivot == 'B' ? order_ - 1 : j + 1, c(0, j).real(),
                  s(0, j).real()};
    if (!is_forward_) std::ranges::reverse(steps);
    const Map p = rotations(order_, steps);
    applied("A", is_left_ ? p : p.adjoint(), "a");
  }

  Map op(const Map& map) const { return map.transposed(call_.get("trans")); }
  Map exchanges(const char* name, Index end) const {
    const Index first = call_.get("k1", 1) - 1, increment = call_.get("incx", 1);
    const Elements pivots = at(name);
    std::vector<std::pair<Index, Index>> steps;
    for (Index i = first; i < end && increment != 0; ++i)
      steps.emplace_back(i, Index(pivots(0, first + (i - first) * std::abs(increment)).real()) - 1);
    if (increment < 0) std::ranges::reverse(steps);
    return swaps(arrays_.at("a").rows, steps);
  }
  Map lu(const char* name, const char* pivots) const {
    return exchanges(pivots, least_).adjoint() * matrix(m_, least_, with_ones(at(name)), m_, 0) *
           matrix(least_, n_, at(name), 0);
  }
  Map q_of_columns(Index order) const {
    return reflectors(order, k_, below_ones(at("a")), at("tau"));
  }
  Map q_of_rows(Index order) const {
    return reflectors(order, k_, below_ones(adjoint_of(at("a"))), at("tau")).adjoint();
  }
  Map condensed(Index below, Index above) const {
    const auto either = [d = at("D"), e = at("E"), least = least_](Index i, Index j) {
      return std::max(i, j) >= least ? 0 : i == j ? d(0, j) : e(0, std::min(i, j));
    };
    return matrix(m_, n_, either, below, above);
  }

  void applied(const char* result, const Map& q, const char* start) {
    equal("the product", whole(result), is_left_ ? q * whole(start) : whole(start) * q);
  }

  const Index k_ = call_.get("k"), order_ = call_.size("order");
  const bool is_left_ = call_.get("side") == 'L', is_forward_ = call_.get("direct") == 'F';
};

}  // namespace

std::string fault_in_equations(const std::string& routine, const Call& call, const Arrays& arrays,
                               double epsilon) {
  if (call.routine->is_spectral()) return fault_in_spectrum(call, arrays, epsilon);
  if (call.routine->is_solver()) return fault_in_solver(routine, call, arrays, epsilon);
  return Equations(call, arrays, epsilon).fault(routine);
}

}  // namespace kerf::bench
