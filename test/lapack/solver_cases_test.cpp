// Matrices on which other libraries' pivoted QRs, L D L' and condition estimates have gone wrong.
#include <cfloat>

#include "test/support/environment.h"
#include "test/support/lapack/ldlt.h"

namespace kerf::test::lapack {
namespace {

// The body makes its own data, with sizes of at most `size`.
void in_every_type(Index size, const std::function<void(LapackTrial&)>& body,
                   Data data = Data::kOrdinary) {
  for (int type = 0; type < 4; ++type) {
    const LapackSetup setup{size, size, static_cast<unsigned>(4 * size + type), data};
    LapackTrial trial(type, setup);
    body(trial);
  }
}

// The equations hold the fixed columns to the front, and each later pivot to the longest column left.
void expect_pivoted_qr(LapackTrial& t, Wide a, Wide order, Index lwork) {
  Wide tau = unwritten(min(a.rows, a.columns));
  const Index info = t.call(
      LAPACK(geqp3),
      joined(t, {a.rows, a.columns, a, {kIntegers, order}, {kElements, tau}, at_most_needed(lwork)},
             {kRealSpace, 2 * a.columns}));
  t.expect(info == 0, "info is 0", info);
  t.expect_equations();
}

KERF_SUITE_ON_EVERY_SET(LapackSolvers);

TEST_P(LapackSolvers, FixedColumnsLeadWithAnyWorkspace) {
  const Index n = is_light() ? 80 : 240;
  in_every_type(n + 20, [=](LapackTrial& t) {
    const Wide a = t.values(n + 20, n);
    const Wide order =
        tabulate(n, 1, [=](Index j, Index) { return j % 2 == 1 && j < n / 2 ? 7 : 0; });
    for (const Index lwork : {3 * n + 1, 7 * n, 100 * n}) expect_pivoted_qr(t, a, order, lwork);
  });
}

TEST_P(LapackSolvers, PivotsOutweighEveryColumnWhenNormsCancel) {
  for (const Index n : {30, 100, 300}) {
    if (is_light() && n > 30) break;
    in_every_type(n, [=](LapackTrial& t) {
      const Wide kahan = tabulate(n, n, [](Index i, Index j) {
        return std::pow(0.9, i) * (i == j ? 1 : i < j ? -std::sqrt(0.19) : 0);
      });
      Wide alike = t.values(n, n);
      for (Index j = 0; j < n; ++j) {
        const double spread = std::pow(10, -3 - static_cast<double>(t.below(100)) / 10);
        for (Index i = 0; i < n; ++i) alike(i, j) = 1.0 + spread * alike(i, j);
      }
      for (const Wide& a : {kahan, sum(kahan, 1, adjoint(kahan)), alike})
        expect_pivoted_qr(t, a, Wide(n, 1), 3 * n + 1);
    });
  }
}

// The inverse of the block overflows, but the multipliers are ordinary. So many rows follow it that
// each way to factor meets it.
TEST_P(LapackSolvers, ASubnormalPivotOfOrder2GivesItsMultipliers) {
  for (const Index n : {3, 20, 70})
    in_every_type(n, [=](LapackTrial& t) {
      const double tiny = t.is_single() ? 0x1p-134 : 0x1p-1030;
      const Wide lower = tabulate(n, n, [=](Index i, Index j) {
        return i == j ? (i < 2 ? 0 : 1) : i == 1 ? 4 * tiny : j < 2 ? tiny : 0;
      });
      const Wide wanted = tabulate(n, n, [](Index i, Index j) {
        return i < 2 ? 0 : j < 2 ? 0.25 : i == j ? 1 : 0;
      });
      for (const bool is_hermitian : {false, true})
        for (const bool is_upper : {false, true}) {
          Wide a = reversed(lower, is_upper), pivots(n, 1);
          const Index info = t.call(SYMMETRIC_OR_HERMITIAN(is_hermitian, trf),
                                    {is_upper ? 'U' : 'L',
                                     n,
                                     {a, is_upper ? in_upper : in_lower},
                                     {kIntegers, pivots},
                                     {kWork, 1}});
          t.expect(info == 0, "info is 0", info);
          t.expect_close("the factors", only(in_lower, reversed(a, is_upper)), wanted);
        }
    });
}

// Returns info and rcond. gecon and pocon take a norm, and trcon does not.
std::pair<Index, double> estimate(LapackTrial& t, const Forms& forms, Arguments given) {
  Wide rcond(1, 1, -99);
  const Index n = t.size();
  given.insert(
      given.end(),
      {{kReals, rcond}, {kSpace, 4 * n}, {t.is_complex() ? kRealSpace : kIntegerSpace, 2 * n}});
  const Index info = t.call(forms, given);
  return {info, rcond(0, 0).real()};
}

// The trial fails any call that reaches the error handler.
TEST_P(LapackSolvers, GeconTellsOfANormThatIsNotFiniteByInfoAlone) {
  const auto body = [](LapackTrial& t) {
    for (const double element : {1.0F, NAN})
      for (const double norm : {NAN, INFINITY}) {
        Wide a(2, 2, element), anorm(1, 1, norm);
        const auto [info, rcond] = estimate(t, LAPACK(gecon), {'1', t.size(), a, {kReals, anorm}});
        t.expect(info == -5, "info is -5", info);
        t.expect(std::isnan(norm) ? std::isnan(rcond) : rcond == 0,
                 "rcond is NaN for NaN, and 0 for Inf");
      }
  };
  in_every_type(2, body, Data::kNan);
}

// SciPy warns by that 0, where its result is Inf.
TEST_P(LapackSolvers, AnInverseThatOverflowsHasAnRcondOfZero) {
  in_every_type(2, [](LapackTrial& t) {
    const double least = t.is_single() ? FLT_MIN : DBL_MIN;
    Wide u = tabulate(2, 2, [=](Index i, Index j) -> Z {
      return i > j ? 0 : i == j ? least : 64 * least;
    });
    Wide anorm(1, 1, 65 * least);
    const auto expect_zero = [&](std::pair<Index, double> found) {
      t.expect(found.first == 0 && found.second == 0, "info and rcond are 0", found.first);
    };
    expect_zero(estimate(t, LAPACK(gecon), {'1', t.size(), u, {kReals, anorm}}));
    expect_zero(estimate(t, LAPACK(trcon), {'1', 'U', 'N', t.size(), {u, in_upper}}));
  });
}

TEST_P(LapackSolvers, AFrobeniusNormOfSubnormalsDoesNotStall) {
  constexpr Index kColumns = 100;
  in_every_type(kColumns, [](LapackTrial& t) {
    const double least = t.is_single() ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    Wide a(4, t.size(), least), work = unwritten(0);
    t.call(LAPACK(lange), {'F', a.rows, a.columns, a, {kReals, work}});
    t.expect(t.returned == 20 * least, "the norm of 400 equal elements is 20 times one");
  });
}

double norm_of(const Wide& x, char letter) {
  const Wide by_columns = adjoint(x, letter == 'I');
  double most = 0;
  for (Index j = 0; j < x.columns; ++j) {
    double total = 0;
    for (Index i = 0; i < x.rows; ++i) total += std::abs(by_columns(i, j));
    most = std::max(most, total);
  }
  return most;
}

// A heavy row tells the two norms apart.
void expect_close_estimates(LapackTrial& t, bool has_heavy_row) {
  const Index n = t.size();
  const Wide x = t.values(n, n);
  Wide u = tabulate(n, n, [&](Index i, Index j) -> Z {
    if (i >= j) return i == j ? 1 + x(i, j).real() / 4 : 0;
    return x(i, j) *
           (has_heavy_row && i == 0 ? static_cast<double>(n) : 1 / static_cast<double>(n));
  });
  Wide inverse = unit_lower(Wide(n, n), n);
  const Z one = 1;
  cblas_ztrsm_64(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, n, &one,
                 u.elements.data(), n, inverse.elements.data(), n);
  const auto expect_close = [&](std::pair<Index, double> found, double condition) {
    const double ratio = found.second * condition;
    t.expect(found.first == 0 && ratio > 1 - 1e-4 && ratio < 5,
             "rcond is from 100% to 500% of the true one", std::lround(100 * ratio));
  };
  for (const char letter : {'1', 'I'}) {
    Wide anorm(1, 1, norm_of(u, letter));
    const double condition = norm_of(u, letter) * norm_of(inverse, letter);
    expect_close(estimate(t, LAPACK(gecon), {letter, n, u, {kReals, anorm}}), condition);
    expect_close(estimate(t, LAPACK(trcon), {letter, 'U', 'N', n, {u, in_upper}}), condition);
  }
  Wide anorm(1, 1, norm_of(times(adjoint(u), u), '1'));
  const double condition = anorm(0, 0).real() * norm_of(times(inverse, adjoint(inverse)), '1');
  expect_close(estimate(t, LAPACK(pocon), {'U', n, {u, in_upper}, {kReals, anorm}}), condition);
}

TEST_P(LapackSolvers, EstimatesAreCloseAndNeverAboveTheTrueCondition) {
  for (const Index n : {2, 3, 10, 100}) {
    if (is_light() && n > 10) break;
    in_every_type(n, [](LapackTrial& t) {
      for (int turn = 0; turn < (is_light() ? 2 : 10); ++turn)
        expect_close_estimates(t, turn % 2 == 1);
    });
  }
}

}  // namespace
}  // namespace kerf::test::lapack
