// Routines other than gemm at the edges of the number range, and with odd arguments.
#include <array>
#include <cfenv>
#include <cmath>

#include "test/support/gemm_call.h"
#include "test/support/rejections.h"

extern "C" {
__complex__ double zdotc_(const int*, const void*, const int*, const void*, const int*);
void dtrsv_64_(const char*, const char*, const char*, const std::int64_t*, const double*,
               const std::int64_t*, double*, const std::int64_t*);
}

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(SpecialValues);

TEST_P(SpecialValues, Nrm2NeitherOverflowsNorUnderflows) {
  for_real_types([]<class T>() {
    using Limits = std::numeric_limits<T>;
    for (const int n : {1, 4, 25, 1024, 90'000}) {
      for (const int increment : {1, -2}) {
        for (int exponent = Limits::min_exponent + 1;
             exponent<Limits::max_exponent - 10; exponent += n> 25 ? 61 : 3) {
          const std::vector<T> x(2 * n, std::ldexp(T(-1), exponent));
          const T wanted = std::sqrt(T(n)) * -x[0];
          std::feclearexcept(FE_ALL_EXCEPT);
          ASSERT_EQ(CBLAS(nrm2)(n, x.data(), increment), wanted) << n << " of 2^" << exponent;
          ASSERT_EQ(std::fetestexcept(FE_OVERFLOW | FE_UNDERFLOW), 0) << n << " of 2^" << exponent;
        }
        std::vector<T> x(2 * n, 0);
        for (const T value :
             {T(0), Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
          x[n / 2 / 2 * 2] = value;
          ASSERT_PRED2(is_same_value<T>, CBLAS(nrm2)(n, x.data(), increment), value);
        }
      }
    }
  });
}

TEST_P(SpecialValues, AmaxLetsOnlyALeadingNanWin) {
  for (const int n : {3, 14, 30, 40, 900, 100'000}) {
    for (const int stride : {1, 2}) {
      const int last = (n - 1) * stride;
      std::vector<double> x(last + 1, NAN);
      EXPECT_EQ(cblas_idamax(n, x.data(), stride), 0);
      x[0] = 1;
      x[last] = -2;
      EXPECT_EQ(cblas_idamax(n, x.data(), stride), n - 1);
      x[0] = NAN;
      EXPECT_EQ(cblas_idamax(n, x.data(), stride), 0);
    }
  }
}

TEST_P(SpecialValues, AmaxFindsTheFirstOfEqualsWhereverTheyStand) {
  for (const int n : {37, 131, 700}) {
    for (int first = 0; first < n; ++first) {
      for (const int distance : {1, 7, 15, 63, 129}) {
        if (!is_sampled(16)) continue;
        std::vector<float> x(2 * n, 1);
        x[first] = -3;
        x[std::min(first + distance, n - 1)] = 3;
        ASSERT_EQ(cblas_isamax(n, x.data(), 1), first)
            << n << " elements, the second at +" << distance;
        x[first] = -0.5;
        x[std::min(first + distance, n - 1)] = 0.5;
        ASSERT_EQ(cblas_isamin(n, x.data(), 1), first) << n << " elements";
        x.assign(2 * n, 1);
        x[2 * first] = -0.5;
        x[2 * std::min(first + distance, n - 1)] = 0.5;
        ASSERT_EQ(cblas_icamin(n, x.data(), 1), first) << n << " elements";
        ASSERT_EQ(cblas_isamin(n, x.data(), 2), first) << n << " elements";
        x[2 * first] = -3;
        x[2 * std::min(first + distance, n - 1)] = 3;
        ASSERT_EQ(cblas_icamax(n, x.data(), 1), first)
            << n << " elements, the second at +" << distance;
      }
    }
  }
}

TEST_P(SpecialValues, AminPassesOverNanAndInfinityAtAnyLength) {
  for (const int n : {3, 11, 100, 70'001}) {
    for (const int inc : {1, 2}) {
      std::vector<double> x(2 * n, INFINITY);
      x[inc] = NAN;
      EXPECT_EQ(cblas_idamin(n, x.data(), inc), 0) << n << " elements, " << inc << " apart";
      x[(n - 1) * inc] = -1e308;
      EXPECT_EQ(cblas_idamin(n, x.data(), inc), n - 1) << n << " elements, " << inc << " apart";
    }
  }
}

TEST_P(SpecialValues, TrsmDividesByPivotsWhoseInversesOverflow) {
  for_real_types([]<class T>() {
    constexpr int kOrder = 20;
    const T tiny = 64 * std::numeric_limits<T>::denorm_min();
    Dense<T> a(kOrder, kOrder), b(kOrder, kOrder, 3 * tiny);
    for (int i = 0; i < kOrder; ++i) a(i, i) = tiny;
    CBLAS(trsm)
    (CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, kOrder, kOrder, 1,
     a.elements.data(), kOrder, b.elements.data(), kOrder);
    EXPECT_TRUE(same_values(b, Dense<T>(kOrder, kOrder, 3)));
  });
}

TEST_P(SpecialValues, AZeroOverAZeroPivotStaysZeroAsInTheReference) {
  const double a[] = {2, 0, 1, 0};
  std::array<double, 2> x{4, 0}, b = x;
  cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, 2, a, 2, x.data(), 1);
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 2, 1, 1, a, 2,
              b.data(), 2);
  EXPECT_EQ(x, (std::array<double, 2>{2, 0}));
  EXPECT_EQ(b, x);
}

// The other triangle is not a triangle of zeros, which would make NaN of an Inf. Nor are idle
// lanes.
TEST_P(SpecialValues, TrmmKeepsAnInfToItsOwnRow) {
  for_real_types([]<class T>() {
    for (const int order : {3, 23, 150}) {
      const Dense<T> a(order, order, 1);
      Dense<T> b(order, 5, 0);
      for (int j = 0; j < 5; ++j) b(order - 1, j) = INFINITY;
      const Dense<T> wanted = b;
      std::feclearexcept(FE_ALL_EXCEPT);
      CBLAS(trmm)
      (CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, order, 5, 1,
       a.elements.data(), order, b.elements.data(), order);
      EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
      EXPECT_TRUE(same_values(b, wanted));
    }
  });
}

TEST_P(SpecialValues, AHermitianDiagonalIsReal) {
  using Z = std::complex<double>;
  const Z one = 1, zero = 0, x = {1, 2}, spoiled = {2, NAN};
  Z y, c = spoiled, a = spoiled;
  cblas_zhemv(CblasColMajor, CblasUpper, 1, &one, &spoiled, 1, &x, 1, &zero, &y, 1);
  EXPECT_EQ(y, Z(2, 4));
  cblas_zhemm(CblasRowMajor, CblasRight, CblasLower, 1, 1, &one, &spoiled, 1, &x, 1, &zero, &y, 1);
  EXPECT_EQ(y, Z(2, 4));
  cblas_zherk(CblasColMajor, CblasLower, CblasNoTrans, 1, 1, 1, &x, 1, 1, &c, 1);
  cblas_zher(CblasColMajor, CblasLower, 1, 1, &x, 1, &a, 1);
  EXPECT_EQ(c, Z(7));
  EXPECT_EQ(a, Z(7));
}

TEST(Increments, ZeroRepeatsAnElementOrMeansNothingToDo) {
  std::array<double, 3> x{1, 2, 3};
  double y = 10;
  cblas_daxpy(3, 2, x.data(), 1, &y, 0);
  EXPECT_EQ(y, 22);
  EXPECT_EQ(cblas_ddot(3, x.data(), -1, &y, 0), 132);
  EXPECT_EQ(cblas_dnrm2(4, &y, 0), 44);
  EXPECT_EQ(cblas_dasum(3, x.data(), 0), 0);
  cblas_dscal(3, 5, x.data(), -1);
  EXPECT_EQ(x, (std::array<double, 3>{1, 2, 3}));
  cblas_dgemv(CblasColMajor, CblasNoTrans, 1, 1, 1, &y, 1, x.data(), 0, 1, nullptr, 1);
  EXPECT_EQ(take_rejections(), "cblas_dgemv 9");
}

TEST(Rotations, SurviveTheEndsOfTheRange) {
  for (const double scale : {1.0, 0x1p1020, 0x1p-1020}) {
    double a = 3 * scale, b = -4 * scale, c = 0, s = 0;
    cblas_drotg(&a, &b, &c, &s);
    EXPECT_EQ(std::tuple(a, c, s), std::tuple(-5 * scale, -0.6, 0.8));
    std::complex<double> f(0, 3 * scale), g(4 * scale, 0), sine;
    cblas_zrotg(&f, &g, &c, &sine);
    EXPECT_EQ(std::tuple(f, c, sine),
              std::tuple(std::complex(0.0, 5 * scale), 0.6, std::complex(0.0, 0.8)));
  }
}

TEST(Rotations, AModifiedOneIsRescaledAndEndsOnInfinity) {
  double d1 = 0x1p-60, d2 = 0x1p-62, x1 = 2, y1 = 1, param[5], x = x1;
  const double length = d1 * x1 * x1 + d2 * y1 * y1;
  cblas_drotmg(&d1, &d2, &x1, y1, param);
  cblas_drotm(1, &x, 1, &y1, 1, param);
  EXPECT_EQ(std::tuple(param[0], x, y1), std::tuple(-1, x1, 0));
  EXPECT_DOUBLE_EQ(d1 * x1 * x1, length);
  d1 = INFINITY;
  cblas_drotmg(&d1, &d2, &x1, 1, param);  // The reference loops for ever.
  EXPECT_EQ(d1, INFINITY);
}

TEST(Abi, WideIntegersAreReadWhole) {
  const std::int64_t one = 1, negative = INT64_MIN / 2 + 1;  // Its low half is 1.
  double a = 4, x = 2;
  dtrsv_64_("l", "n", "n", &one, &a, &one, &x, &one);
  dtrsv_64_("l", "n", "n", &negative, &a, &one, &x, &one);
  cblas_dger_64(CblasRowMajor, 1, negative, 1, &x, 1, &x, 1, &a, 1);
  EXPECT_EQ(take_rejections(), "DTRSV 4; cblas_dger_64 3");
  EXPECT_EQ(x, 0.5);
}

TEST(Abi, ComplexFunctionsReturnByValue) {
  const int one = 1;
  const std::complex<double> x(1, 2), y(3, 4);
  EXPECT_EQ(std::complex<double>(zdotc_(&one, &x, &one, &y, &one)), std::complex(11.0, -2.0));
}

TEST(ComplexBatch, EachProductConjugatesItsOwnOperands) {
  using Z = std::complex<double>;
  const Z a[] = {{1, 2}, {0, 1}}, b[] = {{3, 4}, {2, 0}}, alpha = 2, beta = 0;
  Z c[2];
  const void *as[] = {a, a + 1}, *bs[] = {b, b + 1};
  void* cs[] = {c, c + 1};
  const CBLAS_TRANSPOSE conjugated = CblasConjTrans, plain = CblasNoTrans;
  const int one = 1, two = 2;
  cblas_zgemm_batch(CblasRowMajor, &conjugated, &plain, &one, &one, &one, &alpha, as, &one, bs,
                    &one, &beta, cs, &one, 1, &two);
  EXPECT_EQ(std::pair(c[0], c[1]), std::pair(Z(22, -4), Z(0, -4)));
}

}  // namespace
}  // namespace kerf::test
