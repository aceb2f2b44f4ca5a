// Very long sums, very large sizes and pivots, and leading dimensions of 1, in every type.
#include <cfenv>
#include <csignal>

#include "test/support/child.h"
#include "test/support/rejections.h"
#include "test/support/trial.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(Extremes);

#define ROUTINE(name) Trial<T>::routine(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)

// Added one by one, so many equal floats would come out several percent off.
TEST_P(Extremes, LongFloatSumsDoNotStall) {
  if (is_light()) GTEST_SKIP() << "too long for a light run";
  constexpr int kN = 4'000'000;
  const std::vector<float> data(std::size_t{20} * kN, 0.1F);
  const float* x = data.data();
  const double term = double{x[0]} * x[0];
  const auto is_near = [](double got, double wanted) { return std::abs(got / wanted - 1) < 1e-4; };
  EXPECT_PRED2(is_near, cblas_sdot(kN, x, 2, x, -3), kN * term);
  EXPECT_PRED2(is_near, cblas_sasum(kN, x, 2), kN * double{x[0]});
  EXPECT_PRED2(is_near, cblas_scasum(kN, x, 2), 2 * kN * double{x[0]});
  EXPECT_PRED2(is_near, cblas_snrm2(kN, x, 2), std::sqrt(kN * term));
  EXPECT_PRED2(is_near, cblas_scnrm2(kN, x, 2), std::sqrt(2 * kN * term));
  const std::complex<float> one = 1, zero = 0;
  float y[80];
  cblas_cdotc_sub(kN, x, 2, x, 1, y);
  EXPECT_PRED2(is_near, y[0], 2 * kN * term);
  for (const CBLAS_LAYOUT layout : {CblasColMajor, CblasRowMajor}) {
    for (const int increment : {1, 2}) {
      for (const int m : {1, 4, 20}) {
        SCOPED_TRACE(testing::Message() << layout << ", " << m << " rows, increment " << increment);
        const int lda = layout == CblasColMajor ? m : kN;
        cblas_sgemv(layout, CblasNoTrans, m, kN, 1, x, lda, x, increment, 0, y, increment);
        EXPECT_PRED2(is_near, y[(m - 1) * increment], kN * term);
        if (m > 4) continue;
        cblas_cgemv(layout, CblasNoTrans, m, kN, &one, x, lda, x, increment, &zero, y, increment);
        EXPECT_PRED2(is_near, y[1], 2 * kN * term);
      }
      // A band that is all but a rectangle.
      cblas_sgbmv(layout, CblasNoTrans, 2, kN, 0, layout == CblasColMajor ? 3 : kN - 1, 1, x,
                  layout == CblasColMajor ? 4 : kN, x, increment, 0, y, increment);
      EXPECT_PRED2(is_near, y[0], (layout == CblasColMajor ? 4 : kN) * term);
    }
  }
}

// Few enough elements for one thread, which must not mean one sum.
TEST_P(Extremes, ASmallMatrixWithLongRowsIsSummedInParts) {
  constexpr int kM = 3, kN = 10'000;
  const std::vector<float> x(2 * kM * kN, 0.1F);
  const std::complex<float> one = 1, zero = 0;
  const double wanted = kN * double{x[0]} * x[0];
  for (const CBLAS_LAYOUT layout : {CblasColMajor, CblasRowMajor}) {
    const int lda = layout == CblasColMajor ? kM : kN;
    float y[2 * kM];
    cblas_sgemv(layout, CblasNoTrans, kM, kN, 1, x.data(), lda, x.data(), 1, 0, y, 1);
    EXPECT_NEAR(y[0] / wanted, 1, 3e-5) << layout;
    cblas_cgemv(layout, CblasNoTrans, kM, kN, &one, x.data(), lda, x.data(), 1, &zero, y, 1);
    EXPECT_NEAR(y[1] / wanted, 2, 6e-5) << layout;
  }
}

// A row or a column has the same bits whether its leading dimension is 1 or more.
TEST_P(Extremes, ALeadingDimensionOfOneChangesNoBit) {
  for_all_types([]<class T>() {
    std::minstd_rand random;
    const Dense<T> scalars = random_matrix<T>(2, 1, Values::kRough, random);
    const auto alpha = Trial<T>::pass(scalars(0, 0)), beta = Trial<T>::pass(scalars(1, 0));
    for (const int n : {1, 5, 46, is_light() ? 200 : 1100}) {
      Dense<T> square = random_matrix<T>(n, n, Values::kRough, random);
      for (int j = 0; j < n; ++j) square(j, j) += RealOf<T>(n);
      const T* a = square.elements.data();
      const Dense<T> row = random_matrix<T>(1, n, Values::kRough, random);
      for (const CBLAS_TRANSPOSE trans : {CblasNoTrans, CblasTrans, CblasConjTrans}) {
        const auto results = [&](int spare) {
          const Fenced<T> b(row, true, spare, {}), c(row, true, spare, {});
          ROUTINE(gemm)
          (CblasColMajor, CblasNoTrans, trans, 1, n, n, alpha, b.data(), b.ld(), a, n, beta,
           c.data(), c.ld());
          for (const auto trxm : {ROUTINE(trsm), ROUTINE(trmm)})
            trxm(CblasColMajor, CblasRight, CblasLower, trans, CblasNonUnit, 1, n, alpha, a, n,
                 c.data(), c.ld());
          ROUTINE(symm)
          (CblasColMajor, CblasRight, CblasUpper, 1, n, alpha, a, n, b.data(), b.ld(), beta,
           c.data(), c.ld());
          ROUTINE(syrk)
          (CblasColMajor, CblasUpper, CblasNoTrans, 1, n, alpha, b.data(), b.ld(), beta, c.data(),
           c.ld());
          return c.result();
        };
        EXPECT_TRUE(same_bits(results(0), results(2)))
            << sizeof(T) << " bytes, " << n << ", " << trans;
      }
    }
  });
}

TEST_P(Extremes, ZeroOverZeroIsTheSameWhateverTheLeadingDimension) {
  for (const CBLAS_SIDE side : {CblasLeft, CblasRight}) {
    for (const CBLAS_TRANSPOSE trans : {CblasNoTrans, CblasTrans}) {
      const auto solve = [=](int ld) {
        double zero = 0, b = 0;
        cblas_dtrsm(CblasColMajor, side, CblasLower, trans, CblasNonUnit, 1, 1, 1, &zero, ld, &b,
                    ld);
        return b;
      };
      EXPECT_PRED2(is_same_value<double>, solve(1), solve(2));
    }
  }
}

// Only element (i, j) of the product overflows.
template <class T>
void gemmt_with_overflow(CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa, int n, int k, int i, int j) {
  Dense<T> a(n, k, 1), b(k, n, 1), c(n, n);
  a(i, k - 1) = b(k - 1, j) = 4 * std::sqrt(std::numeric_limits<RealOf<T>>::max());
  a = op(transa, a);
  const T one = 1;
  ROUTINE(gemmt)
  (CblasColMajor, uplo, transa, CblasNoTrans, n, k, Trial<T>::pass(one), a.elements.data(),
   static_cast<int>(a.rows), b.elements.data(), k, Trial<T>::pass(one), c.elements.data(), n);
  EXPECT_EQ(c(j, j), b(k - 1, j) + T(RealOf<T>(k - 1)));
}

TEST_P(Extremes, GemmtRaisesFlagsForItsOwnTriangleAlone) {
  for_all_types([]<class T>() {
    for (const auto& [n, k] : {std::pair{2, 1},
                               {9, 70},
                               {15, is_light() ? 300 : 20000},
                               {20, 3},
                               {20, 40},
                               {20, is_light() ? 300 : 9000},
                               {130, 80}}) {
      for (const CBLAS_TRANSPOSE transa : {CblasNoTrans, CblasTrans}) {
        for (const CBLAS_UPLO uplo : {CblasUpper, CblasLower}) {
          for (const int threads : {1, 3}) {
            kerf_set_num_threads(threads);
            std::feclearexcept(FE_ALL_EXCEPT);
            gemmt_with_overflow<T>(uplo, transa, n, k, n - 2, n - 1);
            EXPECT_EQ(std::fetestexcept(FE_OVERFLOW) != 0, uplo == CblasUpper)
                << sizeof(T) << " bytes, " << n << " × " << k << ", " << transa << ", " << uplo;
          }
        }
      }
    }
  });
}

#ifdef __x86_64__
TEST_P(Extremes, GemmtTrapsForItsOwnTriangleAlone) {
  if (is_light()) GTEST_SKIP() << "a light run may be under an emulator, which does not trap";
  for (const int n : {2, 20}) {
    for (const CBLAS_UPLO uplo : {CblasUpper, CblasLower}) {
      EXPECT_TRUE(passes_in_child([=] {
        static bool expected;
        expected = uplo == CblasUpper;
        std::signal(SIGFPE, [](int) { _exit(expected ? 0 : 1); });
        feenableexcept(FE_OVERFLOW);
        gemmt_with_overflow<double>(uplo, CblasNoTrans, n, 3, 0, 1);
        EXPECT_FALSE(expected);
      }));
    }
  }
}
#endif

TEST_P(Extremes, AComplexPivotAtEitherEndOfTheRangeDividesItself) {
  for_types<std::complex<float>, std::complex<double>>([]<class T>() {
    using Limits = std::numeric_limits<RealOf<T>>;
    const T one = 1;
    for (const RealOf<T> size : {Limits::max(), Limits::max() / 3, 9 * Limits::denorm_min()}) {
      for (const T pivot : {T(size, size), T(-size / 3, size), T(size, 0)}) {
        for (const int n : {1, 9}) {
          Dense<T> a(n, n), x(n, n, pivot), y(n, 1, pivot), z(n, 1, pivot);
          for (int j = 0; j < n; ++j) a(j, j) = pivot;
          std::feclearexcept(FE_ALL_EXCEPT);
          ROUTINE(trsm)
          (CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, n, &one,
           a.elements.data(), n, x.elements.data(), n);
          ROUTINE(trsv)
          (CblasRowMajor, CblasUpper, CblasNoTrans, CblasNonUnit, n, a.elements.data(), n,
           y.elements.data(), 1);
          ROUTINE(tbsv)
          (CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, 0, a.elements.data(), n + 1,
           z.elements.data(), 1);
          EXPECT_EQ(std::fetestexcept(FE_OVERFLOW | FE_INVALID), 0) << pivot;
          for (const T got : {x(n - 1, 0), y(0, 0), z(0, 0)})
            EXPECT_LE(std::abs(got - one), 4 * Limits::epsilon()) << pivot << " gives " << got;
        }
      }
    }
  });
}

// Each of these would take years if it so much as counted its columns.
TEST(HugeSizes, ACallWithNothingToDoReturnsAtOnce) {
  EXPECT_TRUE(passes_in_child([] {
    constexpr std::int64_t kHuge = std::int64_t{1} << 60;
    constexpr CBLAS_LAYOUT kLayout = CblasColMajor;
    constexpr CBLAS_TRANSPOSE kNo = CblasNoTrans;
    const std::complex<double> zero = 0, one = 1;
    double* none = nullptr;
    cblas_dgemm_64(kLayout, kNo, kNo, 1, kHuge, 0, 1, none, 1, none, 1, 1, none, 1);
    cblas_zgemm_64(kLayout, kNo, kNo, 0, kHuge, 1, &one, none, 1, none, 1, &zero, none, 1);
    cblas_zhemm_64(kLayout, CblasLeft, CblasUpper, 1, kHuge, &zero, none, 1, none, 1, &one, none,
                   1);
    cblas_zherk_64(kLayout, CblasUpper, kNo, kHuge, 0, 1, none, kHuge, 1, none, kHuge);
    cblas_zher2k_64(kLayout, CblasLower, kNo, kHuge, 1, &zero, none, kHuge, none, kHuge, 1, none,
                    kHuge);
    cblas_dtrsm_64(kLayout, CblasLeft, CblasUpper, kNo, CblasUnit, 0, kHuge, 0, none, 1, none, 1);
    cblas_dgemv_64(kLayout, CblasTrans, 1, kHuge, 0, none, 1, none, 1, 1, none, 1);
    cblas_zher_64(kLayout, CblasUpper, kHuge, 0, none, 1, none, kHuge);
    cblas_daxpby_64(kHuge, 0, none, 1, 1, none, 1);
    cblas_dgeadd_64(kLayout, 1, kHuge, 0, none, 1, 1, none, 1);
    cblas_dimatcopy_64(kLayout, kNo, 1, kHuge, 1, none, 1, 1);
    cblas_dgemm_batch_strided_64(kLayout, kNo, kNo, 0, 1, 1, 1, none, 1, 0, none, 1, 0, 0, none, 1,
                                 0, kHuge);
    cblas_dgemm_batch_strided_64(kLayout, kNo, kNo, 1, 1, 0, 1, none, 1, 0, none, 1, 0, 1, none, 1,
                                 1, kHuge);
    EXPECT_EQ(take_rejections(), "");
  }));
}

TEST(HugeSizes, APackedSizeNeverWrapsRound) {
  for (int rows = 0; rows < 63; ++rows) {
    for (int k = 0; k < 63; ++k) {
      const std::size_t least = std::size_t{1} << std::min(rows + k + 3, 63);
      ASSERT_GE(cblas_dgemm_pack_get_size_64(CblasAMatrix, Index{1} << rows, 1, Index{1} << k),
                least);
      ASSERT_GE(cblas_sgemm_pack_get_size_64(CblasBMatrix, 1, Index{1} << rows, Index{1} << k),
                least / 2);
    }
  }
}

}  // namespace
}  // namespace kerf::test
