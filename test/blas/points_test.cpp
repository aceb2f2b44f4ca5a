// Few by long: matrices that are lists of points.
#include "test/support/gemm_call.h"
#include "test/support/trial.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(PointTails);

// With shrunk thresholds, short lists reach every kernel, and leave every length of tail.
TEST_P(PointTails, EveryRoutineIsRightAndInBounds) {
  const Context small = shrunk(current_context());
  use_context(&small);
  unsigned seed = 0;
  for (const Family& family : all_families()) {
    if (family.level == 1 || (family.level == 2 && family.name.find("ge") != 1)) continue;
    for (int size = 64; size < 64 + 70; ++size) {
      for (int turn = 0; turn < 8 && !HasFailure(); ++turn)
        if (++seed; is_sampled(40)) family.run({size, 8, seed, Values::kExact, {turn % 3 != 0}});
    }
  }
}

TEST_P(PointTails, EveryPairOfShortSizesIsRightInGemm) {
  const Context small = shrunk(current_context());
  use_context(&small);
  for_all_types([]<class T>() {
    for (int turn = 0; turn < 7 * 7 * 3 * 4 * 2 && !HasFailure(); ++turn) {
      std::array sizes{1 + turn % 7, 1 + turn / 7 % 7, 197};
      std::ranges::rotate(sizes, sizes.begin() + turn / 49 % 3);
      const auto [m, n, k] = sizes;
      const GemmCall g{m, n, k, turn / 147 % 4, -2, turn % 3 - 1.0, turn / 588, {}, turn % 5 == 0};
      if (is_sampled(13)) {
        EXPECT_TRUE(is_right<T>(g));
      }
    }
  });
}

// With a row-major B, these are computed as their transposes, in one block of columns or several.
TEST_P(PointTails, FewRowsAreRightAtEveryDepth) {
  for_all_types([]<class T>() {
    for (int k = 8; k <= 66 && !HasFailure(); ++k) {
      const GemmCall g{1 + k % 9, 5 * k, k, 2 + k / 2 % 2, -2, k % 3 - 1.0, k % 5, {}, k % 7 < 3};
      if (is_sampled(5)) {
        EXPECT_TRUE(is_right<T>(g));
      }
    }
  });
}

// With a column-major B they take dot products, for which A is transposed on the stack.
TEST_P(PointTails, FewRowsAreRightAsDotProducts) {
  for_all_types([]<class T>() {
    for (int k = 32; k <= 400 && !HasFailure(); k += 7) {
      const GemmCall g{2 + k % 6, 2 + k % 11 * (k % 13), k, 0, -2, k % 3 - 1.0, k % 5, {},
                       k % 4 == 0};
      if (is_sampled(5)) {
        EXPECT_TRUE(is_right<T>(g));
      }
    }
  });
}

// The rows span one copied block of A, or several.
TEST_P(PointTails, AComplexRankOneProductScalesCAsItAdds) {
  using T = std::complex<double>;
  const T alpha(2, -1);
  for (int turn = 0; turn < 8 * 2 * 3 && !HasFailure(); ++turn) {
    if (!is_sampled(5)) continue;
    const int rows = std::array{33, 70, 801}[turn / 16];
    const GemmCall g{rows, 35, 1, turn % 8, 1, 1, turn % 3, {}, turn % 5 < 3};
    const T beta = turn / 8 % 2 == 0 ? T(0) : T(-1, 3);
    const GemmData<T> data(g, Values::kExact);
    const GemmOperands<T> x(g, data);
    cblas_zgemm(g.layout(), g.transa(), g.transb(), g.m, g.n, 1, &alpha, x.a.read_only(), x.a.ld(),
                x.b.read_only(), x.b.ld(), &beta, x.c.data(), x.c.ld());
    EXPECT_TRUE(same_values(x.c.result(), product<T>(alpha, data.a, data.b, beta, data.c))) << g;
  }
}

#define BLAS_OF(name) Trial<T>::routine(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)

KERF_SUITE_ON_EVERY_SET(PointBits);

// Whole vectors of points and the last few go through different kernels.
TEST_P(PointBits, ATriangleTreatsEveryPointAlikeOnAnyThreads) {
  for_all_types([]<class T>() {
    std::minstd_rand random;
    const T alpha(0.7);
    for (int turn = 0; turn < 7 * 32 && !HasFailure(); ++turn) {
      if (!is_sampled(11)) continue;
      const int order = 1 + turn % 7, form = turn / 7, points = turn % 5 == 0 ? 20'011 : 203;
      Dense<T> a = random_matrix<T>(order, order, Values::kRough, random);
      for (int j = 0; j < order; ++j) a(j, j) += 2;
      const Dense<T> point = random_matrix<T>(1, order, Values::kRough, random);
      const auto repeated = [=](const Dense<T>& x) {
        Dense<T> all(points, order);
        for (int at = 0; at < points * order; ++at) all.elements[at] = x(0, at / points);
        return all;
      };
      const auto run = [&](int threads, int spare) {
        kerf_set_num_threads(threads);
        const bool by_columns = (form & 1) != 0;
        const Fenced<T> triangle(a, by_columns, spare, {}),
            b(repeated(point), by_columns, spare, {});
        ((form & 2) != 0 ? BLAS_OF(trsm) : BLAS_OF(trmm))(
            by_columns ? CblasColMajor : CblasRowMajor, CblasRight,
            (form & 4) != 0 ? CblasUpper : CblasLower,
            (form & 8) != 0 ? CblasConjTrans : CblasNoTrans,
            (form & 16) != 0 ? CblasUnit : CblasNonUnit, points, order, Trial<T>::pass(alpha),
            triangle.read_only(), triangle.ld(), b.data(), b.ld());
        return b.result();
      };
      const Dense<T> alone = run(1, 0);
      EXPECT_TRUE(same_bits(alone, repeated(alone))) << "turn " << turn;
      EXPECT_TRUE(same_bits(run(7, 1), alone)) << "turn " << turn;
    }
  });
}

KERF_SUITE_ON_EVERY_SET(PointValues);

// The reference's ger skips a column whose y is 0, and its gemm does not.
TEST_P(PointValues, OnlyGerHidesANanBehindAZero) {
  for (const auto& [m, n] : {std::array{3, 300}, {300, 30}}) {
    std::vector<double> x(m, 1), y(n, 1), updated(std::size_t(m) * n, 5), added = updated;
    x[1] = NAN;
    y[20] = 0;
    cblas_dger(CblasColMajor, m, n, 1, x.data(), 1, y.data(), 1, updated.data(), m);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, 1, 1, x.data(), m, y.data(), 1, 1,
                added.data(), m);
    EXPECT_EQ(updated[20 * m + 1], 5);
    EXPECT_TRUE(std::isnan(updated[21 * m + 1]) && std::isnan(added[20 * m + 1]));
    EXPECT_EQ(updated[21 * m], 6);
    EXPECT_EQ(added[21 * m], 6);
  }
}

TEST_P(PointValues, GerStaysInRangeWhereTheReferenceDoes) {
  constexpr int kColumns = 300;
  for (const double size : {0x1p-600, 0x1p600}) {
    std::vector<double> x(3, size), y(kColumns, 1 / size), a(x.size() * kColumns);
    cblas_dger(CblasColMajor, 3, kColumns, size, x.data(), 1, y.data(), 1, a.data(), 3);
    EXPECT_EQ(a, std::vector(a.size(), size));
  }
}

TEST_P(PointValues, ATransposedRowStaysInRangeWhereTheReferenceDoes) {
  constexpr int kLong = 300, kColumns = 8;
  for (const double size : {0x1p-600, 0x1p600}) {
    std::vector<double> row(kLong, 1 / size), y(kLong);
    cblas_dgemv(CblasColMajor, CblasTrans, 1, kLong, size, row.data(), 1, &size, 1, 0, y.data(), 1);
    EXPECT_EQ(y, std::vector(y.size(), size));

    using T = std::complex<double>;
    const T alpha = size;
    for (const T beta : {0.0, 1.0}) {
      std::vector<T> a(kLong, 1 / size), b(kColumns, size), c(a.size() * kColumns);
      cblas_zgemm(CblasColMajor, CblasTrans, CblasNoTrans, kLong, kColumns, 1, &alpha, a.data(), 1,
                  b.data(), 1, &beta, c.data(), kLong);
      EXPECT_EQ(c, std::vector(c.size(), alpha));
    }
  }
}

TEST_P(PointValues, LongSumsOfFloatsDoNotStall) {
  const int points = is_light() ? 300'000 : 3'000'000;
  const std::vector<float> tenths(3 * std::size_t(points), 0.1F), ones(tenths.size(), 1);
  float sum[3], moments[9];
  cblas_sgemv(CblasColMajor, CblasNoTrans, 3, points, 1, tenths.data(), 3, ones.data(), 1, 0, sum,
              1);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, 3, 3, points, 1, tenths.data(), 3,
              ones.data(), 3, 0, moments, 3);
  for (const float total : {sum[0], sum[2], moments[0], moments[8]})
    EXPECT_NEAR(total / (double{0.1F} * points), 1, 1e-5);
}

}  // namespace
}  // namespace kerf::test
