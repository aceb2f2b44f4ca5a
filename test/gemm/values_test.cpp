// Promise 5: the reference's meaning, for ordinary and special values and for bad arguments.
#include <cfenv>
#include <cmath>

#include "test/support/plan_kinds.h"
#include "test/support/rejections.h"

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(GemmValues);

// Every route of a complex product, and a triangle of one. Alpha times A alone is out of range.
TEST_P(GemmValues, AnImaginaryAlphaIsAppliedToTheSums) {
  using T = std::complex<double>;
  for (const double size : {0x1p-600, 0x1p600}) {
    const T alpha(size, -3 * size), zero;
    for (const auto& [m, n, k] : {std::array{4, 4, 4}, {20, 20, 20}, {3, 300, 2}, {90, 90, 40}}) {
      const std::vector<T> a(std::size_t(m) * k, size), b(std::size_t(k) * n, 1 / size);
      std::vector<T> c(std::size_t(m) * n);
      cblas_zgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, &alpha, a.data(), k, b.data(),
                  k, &zero, c.data(), m);
      EXPECT_EQ(c, std::vector(c.size(), alpha * double(k))) << m << " rows";
      if (m != n) continue;
      cblas_zsyr2k(CblasColMajor, CblasLower, CblasTrans, n, k, &alpha, a.data(), k, b.data(), k,
                   &zero, c.data(), n);
      EXPECT_EQ(c[1], alpha * double(2 * k)) << "order " << n;
    }
  }
}

TEST_P(GemmValues, ASingleRowIsNotScaledBeforeItIsSummed) {
  for_all_types([]<class T>() {
    for (const double size : {0x1p-70, 0x1p70}) {
      const double factor = sizeof(std::real(T())) == 4 ? size : std::pow(size, 8);
      for (int form = 0; form < 8; ++form) {
        const GemmCall g{1, 40, 40, form % 4, factor, 0, 0, {}, form >= 4};
        GemmData<T> data(g, Values::kExact);
        std::ranges::fill(data.a.elements, T(factor));
        std::ranges::fill(data.b.elements, T(1 / factor));
        EXPECT_EQ(run(g, data).elements, std::vector(40, T(40 * factor))) << g;
      }
    }
  });
}

TEST_P(GemmValues, ATinyPartOfAlphaIsKept) {
  using T = std::complex<float>;
  constexpr int kOrder = 70;
  const T alpha(0x1p83F, 0x1p-83F), zero;
  const std::vector<T> ones(std::size_t{kOrder} * kOrder, 1);
  std::vector<T> c(ones.size());
  cblas_cgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, kOrder, kOrder, kOrder, &alpha,
              ones.data(), kOrder, ones.data(), kOrder, &zero, c.data(), kOrder);
  EXPECT_EQ(c, std::vector(c.size(), alpha * float{kOrder}));
}

// Any order of summation is within (k + 2) u / (1 - (k + 2) u) of |alpha| |A| |B| + |beta| |C|.
TEST_P(GemmValues, RandomCallsAreWithinTheErrorBound) {
  for_real_types([]<class T>() {
    std::mt19937 random(20);
    const auto size = [&] { return static_cast<int>(std::exp2(random() % 1000 / 95.0)); };
    const auto scalar = [&] { return random() % 4 == 0 ? 1.0 : T(random() % 1000 / 300.0 - 1.7); };
    for (int done = 0; done < (is_light() ? 12 : 300);) {
      const GemmCall g{size(),
                       size(),
                       size(),
                       static_cast<int>(random() % kForms),
                       scalar(),
                       scalar(),
                       static_cast<int>(random() % 3),
                       {true, random() % 4}};
      if (Index{g.m} * g.n * g.k > (is_light() ? 100'000 : 3'000'000)) continue;
      kerf_set_num_threads(1 + ++done % 3);
      GemmData<T> data(g, Values::kRough, done);
      const Dense<T> got = run(g, data);
      const auto wanted = data.template answer<long double>(g);
      for (Dense<T>* x : {&data.a, &data.b, &data.c})
        for (T& element : x->elements) element = std::abs(element);
      const auto scale =
          product<double>(T(std::abs(g.alpha)), data.a, data.b, T(std::abs(g.beta)), data.c);
      const double growth = (g.k + 2.0) * std::numeric_limits<T>::epsilon() / 2;
      for (std::size_t at = 0; at < got.elements.size(); ++at)
        ASSERT_LE(std::abs(got.elements[at] - wanted.elements[at]),
                  growth / (1 - growth) * scale.elements[at])
            << g << ", seed " << done;
    }
  });
}

template <class T>
std::vector<GemmCall> assorted_calls() {
  std::vector<GemmCall> calls;
  for (const auto& [kind, call] : call_of_each_kind<T>())
    if (is_sampled(4)) calls.push_back(call);
  for (int m = 1; m < 20; ++m)
    for (int form = 0; form < 4; ++form)
      calls.push_back({m, 1 + m * 5 % 11, 1 + m * 7 % 40, form, -2, 3});
  return calls;
}

TEST_P(GemmValues, BetaZeroNeverReadsC) {
  kerf_set_num_threads(kSweepThreads);
  for_real_types([]<class T>() {
    for (GemmCall g : assorted_calls<T>()) {
      g.beta = g.m % 2 == 0 ? 0.0 : -0.0;
      GemmData<T> data(g, Values::kExact);
      data.c = Dense<T>(g.m, g.n, NAN);
      ASSERT_TRUE(is_right(g, data));
    }
  });
}

TEST_P(GemmValues, AlphaZeroOrEmptySizesOnlyScaleC) {
  for_real_types([]<class T>() {
    for (const double beta : {0, 1, -2}) {
      const Fenced<T> c(Dense<T>(19, 7, beta == 0 ? NAN : 3), true, 2, {});
      CBLAS(gemm)
      (CblasColMajor, CblasNoTrans, CblasTrans, 19, 7, 5, 0, nullptr, 19, nullptr, 7, T(beta),
       c.data(), c.ld());
      EXPECT_TRUE(same_values(c.result(), Dense<T>(19, 7, T(3 * beta))));
      for (int form = 0; form < kForms; ++form) {
        EXPECT_TRUE(is_right<T>({19, 7, 0, form, 2, beta, 1}));
        EXPECT_TRUE(is_right<T>({0, 7, 3, form, 2, beta, 1}));
        EXPECT_TRUE(is_right<T>({19, 0, 3, form, 2, beta, 1}));
      }
    }
  });
}

TEST_P(GemmValues, NanAndInfReachExactlyTheirOwnElements) {
  kerf_set_num_threads(kSweepThreads);
  for_real_types([]<class T>() {
    for (const GemmCall& g : assorted_calls<T>()) {
      GemmData<T> data(g, Values::kExact);
      data.a.elements.back() = INFINITY;
      data.b.elements.front() = g.n % 2 == 0 ? NAN : -INFINITY;
      data.c(g.m / 2, g.n / 2) = NAN;
      ASSERT_TRUE(is_right(g, data));
    }
  });
}

// Padding a vector with zeros would make 0 * Inf in the idle lanes.
TEST_P(GemmValues, IdleLanesRaiseNoFlag) {
  kerf_set_num_threads(kSweepThreads);
  for_real_types([]<class T>() {
    for (GemmCall g : assorted_calls<T>()) {
      g.alpha = g.beta = 2;
      GemmData<T> data(g, Values::kExact);
      data.a = Dense<T>(g.m, g.k, INFINITY);
      data.b = Dense<T>(g.k, g.n, INFINITY);
      const GemmOperands<T> operands(g, data);
      std::feclearexcept(FE_ALL_EXCEPT);
      operands.multiply(g);
      ASSERT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0) << g;
    }
  });
}

TEST(GemmArguments, ABadOneIsNamedAndNothingIsWritten) {
  struct Call {
    int layout = CblasColMajor, transa = CblasNoTrans, transb = CblasNoTrans;
    int m = 3, n = 4, k = 5, lda = 8, ldb = 8, ldc = 8;
  };
  const std::pair<Call, int> cases[] = {{{.layout = 100}, 1},
                                        {{.transa = 115}, 2},
                                        {{.transb = 110}, 3},
                                        {{.m = -1}, 4},
                                        {{.n = -1}, 5},
                                        {{.k = -1}, 6},
                                        {{.lda = 2}, 9},
                                        {{.transa = CblasTrans, .lda = 4}, 9},
                                        {{.ldb = 4}, 11},
                                        {{.transb = CblasConjTrans, .ldb = 3}, 11},
                                        {{.ldc = 2}, 14},
                                        {{.m = 0, .ldc = -1}, 14},
                                        {{.layout = CblasRowMajor, .m = -1}, 4},
                                        {{.layout = CblasRowMajor, .lda = 4}, 9},
                                        {{.layout = CblasRowMajor, .ldb = 3}, 11},
                                        {{.layout = CblasRowMajor, .ldc = 3}, 14}};
  for_real_types([&]<class T>() {
    for (const auto& [x, position] : cases) {
      CBLAS(gemm)
      (CBLAS_LAYOUT(x.layout), CBLAS_TRANSPOSE(x.transa), CBLAS_TRANSPOSE(x.transb), x.m, x.n, x.k,
       1, nullptr, x.lda, nullptr, x.ldb, 2, nullptr, x.ldc);
      EXPECT_EQ(take_rejections(),
                by_type<T>("cblas_sgemm ", "cblas_dgemm ") + std::to_string(position));
    }
    EXPECT_EQ(last_cause(), "ldc is too small\n");
  });
}

TEST(GemmArguments, AnOperandWithNoRowsMayHaveNoLeadingDimension) {
  std::vector<double> c{1, 2};
  cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, 2, 1, 0, 1, nullptr, 0, nullptr, 0, 3,
              c.data(), 2);
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, 1, 0, 1, nullptr, 0, 2, c.data(), 1);
  cblas_dgemv(CblasColMajor, CblasNoTrans, 0, 2, 1, nullptr, 0, c.data(), 1, 1, nullptr, 1);
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 0, 2, 1, nullptr, 0,
              nullptr, 0);
  cblas_dimatcopy(CblasColMajor, CblasTrans, 0, 0, 2, nullptr, 0, 0);
  EXPECT_EQ(c, (std::vector<double>{6, 6}));
  EXPECT_EQ(take_rejections(), "");
}

TEST(GemmArguments, FortranTakesEitherCaseAndCountsWithoutTheLayout) {
  const int two = 2, one = 1;
  const double a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, alpha = 1, beta = 0;
  std::vector<double> c(4);
  dgemm_("t", "N", &two, &two, &two, &alpha, a, &two, b, &two, &beta, c.data(), &two);
  EXPECT_EQ(c, (std::vector<double>{17, 39, 23, 53}));
  dgemm_("n", "c", &two, &two, &two, &alpha, a, &two, b, &two, &beta, c.data(), &two);
  EXPECT_EQ(c, (std::vector<double>{26, 38, 30, 44}));
  dgemm_("X", "N", &two, &two, &two, &alpha, a, &two, b, &two, &beta, nullptr, &two);
  dgemm_("N", "N", &two, &two, &two, &alpha, a, &two, b, &one, &beta, nullptr, &two);
  EXPECT_EQ(take_rejections(), "DGEMM 1; DGEMM 10");
}

}  // namespace
}  // namespace kerf::test
