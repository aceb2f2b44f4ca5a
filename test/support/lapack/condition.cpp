// Estimates of the condition.
#include "test/support/lapack/ldlt.h"

namespace kerf::test::lapack {
namespace {

Argument norm_argument(LapackTrial& t) { return {t.pick({'O', '1', 'I', 'I'}), {'?', 'M', 'F'}}; }

// Special data have a heavy row, which tells the two norms apart.
Wide triangles(LapackTrial& t, bool positive) {
  const Index n = t.size(), heavy = t.has(Data::kSpecial) ? t.below(n) : -1;
  return scaled(dominant(t, n, n, positive), 4,
                [=](Index i, Index j) { return i == heavy && j > i; });
}

// The arguments that follow the matrix, and what must become of them.
class Estimate {
 public:
  explicit Estimate(LapackTrial& t) : t_(t), norm_(t.has(Data::kSingular) && t.one_in(4) ? 0 : 3) {}

  Argument anorm() {
    is_singular_ |= norm_ == 0;
    anorm_ = scaled(Wide(1, 1, norm_), t_.exponent);
    Argument argument(kReals, anorm_);
    argument.mistakes = {-1};
    return argument;
  }

  // A real routine has iwork where a complex one has `reals` of rwork, or nothing.
  void call(const Forms& forms, Arguments given, Index real_work, Index reals) {
    const Index n = t_.size();
    given.emplace_back(kReals, rcond_);
    given.emplace_back(kSpace, (t_.is_complex() ? 2 : real_work) * n);
    if (!t_.is_complex()) given.emplace_back(kIntegerSpace, n);
    if (t_.is_complex() && reals != 0) given.emplace_back(kRealSpace, reals * n);
    info_ = t_.call(forms, given);
  }

  void expect_right(const Wide& unscaled, bool is_singular, bool is_spoiled) {
    const double rcond = rcond_(0, 0).real();
    if (is_spoiled && t_.has(Data::kNan))
      t_.expect(std::isnan(rcond) || rcond == 0, "a NaN gives NaN or 0");
    if (!t_.is_judged()) return;
    t_.expect(info_ == 0, "info is 0", info_);
    if (t_.size() > 0 && (is_singular || is_singular_)) return t_.expect(rcond == 0, "rcond is 0");
    // As in the reference, an inverse that is out of range may count as none.
    if (t_.has(Scale::kSubnormal) && rcond == 0) return;
    std::map<std::string, Wide> restated{{"a", unscaled}};
    if (!anorm_.elements.empty()) restated["anorm"] = Wide(1, 1, norm_);
    t_.expect_equations(restated);
  }

 private:
  LapackTrial& t_;
  double norm_;
  Wide anorm_, rcond_{1, 1, -99};
  bool is_singular_ = false;
  Index info_ = 0;
};

void gecon(LapackTrial& t) {
  Wide lu = triangles(t, false);
  const bool is_singular = zero_pivots(t, lu) != 0;
  Wide a = scaled(lu, t.exponent, in_upper);
  const bool is_spoiled = spoil(t, a);
  Estimate estimate(t);
  estimate.call(LAPACK(gecon), {norm_argument(t), a.rows, a, estimate.anorm()}, 4, 2);
  estimate.expect_right(lu, is_singular, is_spoiled);
}

void pocon(LapackTrial& t) {
  const Triangle triangle(t, false);
  Wide factor = adjoint(triangles(t, true), !triangle.is_upper);
  const bool is_singular = zero_pivots(t, factor) != 0;
  Wide a = scaled(factor, t.exponent / 2);
  const bool is_spoiled = spoil(t, a, triangle.part());
  Estimate estimate(t);
  estimate.call(LAPACK(pocon), {triangle.uplo(), a.rows, {a, triangle.part()}, estimate.anorm()}, 3,
                1);
  estimate.expect_right(factor, is_singular, is_spoiled);
}

void trcon(LapackTrial& t) {
  const Triangle triangle(t, t.exponent == 0);
  Wide factor = adjoint(triangles(t, false), !triangle.is_upper);
  const bool is_singular = zero_pivots(t, factor) != 0 && !triangle.is_unit;
  Wide a = scaled(factor, t.exponent);
  const bool is_spoiled = spoil(t, a, triangle.part());
  Estimate estimate(t);
  estimate.call(LAPACK(trcon),
                {norm_argument(t), triangle.uplo(), triangle.diag(), a.rows, {a, triangle.part()}},
                3, 1);
  estimate.expect_right(factor, is_singular, is_spoiled);
}

void sycon(LapackTrial& t, Symmetry symmetry) {
  Ldlt given(t, symmetry);
  Wide a = scaled(given.factors, t.exponent, in_d(given.pivots));
  const bool is_spoiled = spoil(t, a, given.triangle.part());
  Estimate estimate(t);
  estimate.call(SYMMETRIC_OR_HERMITIAN(symmetry == Symmetry::kHermitian, con),
                {given.triangle.uplo(),
                 given.n,
                 {a, given.triangle.part()},
                 {kIntegers, given.pivots},
                 estimate.anorm()},
                2, 0);
  estimate.expect_right(
      given.factors, first_zero_in_d(given.factors, given.pivots, given.triangle) != 0, is_spoiled);
}

}  // namespace

std::vector<LapackFamily> condition_families() {
  return {{"gecon", gecon},
          {"pocon", pocon},
          {"trcon", trcon},
          {"sycon", as_symmetric<sycon>},
          {"hecon", as_hermitian<sycon>}};
}

}  // namespace kerf::test::lapack
