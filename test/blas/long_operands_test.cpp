// Operands that only threads make drivers cut: long bands, long strided vectors, and few long columns.
// Each is right on small integers, and has the same bits on any thread count with rough numbers.
#include <functional>

#include "cblas.h"
#include "test/support/environment.h"
#include "test/support/matrix.h"

namespace kerf::test {
namespace {

using Numbers = std::vector<double>;

Numbers numbers(Index count, Values kind, unsigned seed) {
  std::minstd_rand random(seed + 1);
  return random_matrix<double>(count, 1, kind, random).elements;
}

// call(a, x, y) changes y. So does plain(a, x, y), to what it should be.
using Routine = std::function<void(const double* a, const double* x, double* y)>;

void expect_right_on_any_threads(Index a_size, Index length, const Routine& call,
                                 const Routine& plain) {
  for (const Values kind : {Values::kExact, Values::kRough}) {
    const Numbers a = numbers(a_size, kind, 1), x = numbers(length, kind, 2);
    const Numbers start = numbers(length, kind, 3);
    Numbers wanted = start;
    kerf_set_num_threads(1);
    (kind == Values::kExact ? plain : call)(a.data(), x.data(), wanted.data());
    for (const int threads : {1, 2, 3, 7, 16, 64}) {
      kerf_set_num_threads(threads);
      Numbers y = start;
      call(a.data(), x.data(), y.data());
      ASSERT_TRUE(y == wanted) << threads << " threads, on values of kind " << int(kind);
    }
  }
}

// Calls visit(i, j, element) for a band in the BLAS's storage.
template <class Visit>
void for_band(int m, int n, int below, int above, const double* a, Visit visit) {
  for (int j = 0; j < n; ++j)
    for (int i = std::max(0, j - above); i < std::min(m, j + below + 1); ++i)
      visit(i, j, a[j * (below + above + 1) + above + i - j]);
}

KERF_SUITE_ON_EVERY_SET(LongOperands);

TEST_P(LongOperands, Bands) {
  for (const auto& sizes :
       {std::array{70'001, 0}, {30'011, 3}, {9001, 21}, {5003, 130}, {2003, 600}}) {
    const int n = sizes[0], k = sizes[1];
    for (int form = 0; form < 4 && !HasFailure(); ++form) {
      if (!is_sampled(5)) continue;
      SCOPED_TRACE(testing::Message() << n << " × " << k << ", form " << form);
      const bool lower = form % 2 == 0, turned = form / 2 == 0;
      const int below = lower ? k : 0, above = k - below, m = n - 1500 * (form % 3);
      const CBLAS_UPLO uplo = lower ? CblasLower : CblasUpper;
      const CBLAS_TRANSPOSE trans = turned ? CblasTrans : CblasNoTrans;
      const auto add_product = [&](int rows, const double* a, const double* x, double* y) {
        for_band(rows, n, below, above, a, [&](int i, int j, double element) {
          y[turned ? j : i] += element * x[turned ? i : j];
        });
      };
      const auto expect = std::bind_front(expect_right_on_any_threads, Index{n} * (k + 1), n);
      if (m > 0) {
        expect(
            [&](const double* a, const double* x, double* y) {
              cblas_dgbmv(CblasColMajor, trans, m, n, below, above, 1, a, k + 1, x, 1, -1, y, 1);
            },
            [&](const double* a, const double* x, double* y) {
              for (int i = 0; i < (turned ? n : m); ++i) y[i] = -y[i];
              add_product(m, a, x, y);
            });
      }
      expect([&](const double* a, const double* x,
                 double* y) { cblas_dsbmv(CblasColMajor, uplo, n, k, 1, a, k + 1, x, 1, 1, y, 1); },
             [&](const double* a, const double* x, double* y) {
               for_band(n, n, below, above, a, [&](int i, int j, double element) {
                 y[i] += element * x[j];
                 if (i != j) y[j] += element * x[i];
               });
             });
      expect(
          [&](const double* a, const double*, double* y) {
            cblas_dtbmv(CblasColMajor, uplo, trans, CblasNonUnit, n, k, a, k + 1, y, 1);
          },
          [&](const double* a, const double*, double* y) {
            const Numbers x(y, y + n);
            std::fill_n(y, n, 0);
            add_product(n, a, x.data(), y);
          });
    }
  }
}

TEST_P(LongOperands, FewLongColumns) {
  constexpr int kM = 40'003;
  for (const int n : {1, 3, 17}) {
    for (const int step : {1, 2}) {
      if (!is_sampled(3)) continue;
      SCOPED_TRACE(testing::Message() << n << " columns, increment " << step);
      expect_right_on_any_threads(
          kM * n, kM * std::max(n, step),
          [&](const double* a, const double* x, double* y) {
            cblas_dgemv(CblasColMajor, CblasTrans, kM, n, 1, a, kM, x, step, 0, y, step);
          },
          [&](const double* a, const double* x, double* y) {
            for (int j = 0; j < n; ++j) {
              y[j * step] = 0;
              for (int i = 0; i < kM; ++i) y[j * step] += a[j * kM + i] * x[i * step];
            }
          });
      expect_right_on_any_threads(
          n, kM * std::max(n, step),
          [&](const double* a, const double* x, double* y) {
            cblas_dger(CblasColMajor, kM, n, 1, x, step, a, 1, y, kM);
          },
          [&](const double* a, const double* x, double* y) {
            for (int at = 0; at < kM * n; ++at) y[at] += x[at % kM * step] * a[at / kM];
          });
    }
  }
}

// With an increment of 0, every step works on the result of the one before.
TEST_P(LongOperands, AnOutputWithNoIncrementKeepsItsOrder) {
  constexpr int kN = 200'000;
  expect_right_on_any_threads(
      1, kN,
      [](const double*, const double* x, double* y) {
        cblas_daxpy(kN, 1, x, 1, y, 0);
        cblas_dcopy(kN, x, 1, y + 1, 0);
        cblas_dswap(kN - 3, y + 3, 1, y + 2, 0);
      },
      [](const double*, const double* x, double* y) {
        for (int i = 0; i < kN; ++i) y[0] += x[i];
        y[1] = x[kN - 1];
        for (int i = 3; i < kN; ++i) std::swap(y[i], y[2]);
      });
}

TEST_P(LongOperands, ManyGroupsOfOneProductAndALargeOne) {
  constexpr int kGroups = 700, kLarge = 150, kEach = 12 * 12;
  const auto order_of = [](int group) { return group == 311 ? kLarge : 1 + group % 12; };
  const auto place_of = [](int group) { return (group == 311 ? kGroups : group) * kEach; };
  constexpr Index kSize = kGroups * kEach + kLarge * kLarge;
  expect_right_on_any_threads(
      kSize, kSize,
      [&](const double* a, const double* b, double* c) {
        std::vector<const double*> as, bs;
        std::vector<double*> cs;
        std::vector<int> orders, sizes;
        for (int group = 0; group < kGroups; ++group) {
          orders.push_back(order_of(group));
          sizes.push_back(group % 5 != 0);
          if (sizes.back() == 0) continue;
          as.push_back(a + place_of(group));
          bs.push_back(b + place_of(group));
          cs.push_back(c + place_of(group));
        }
        const std::vector<CBLAS_TRANSPOSE> plain(kGroups, CblasNoTrans);
        const Numbers ones(kGroups, 1);
        const int* const n = orders.data();
        cblas_dgemm_batch(CblasColMajor, plain.data(), plain.data(), n, n, n, ones.data(),
                          as.data(), n, bs.data(), n, ones.data(), cs.data(), n, kGroups,
                          sizes.data());
      },
      [&](const double* a, const double* b, double* c) {
        for (int group = 0; group < kGroups; ++group) {
          const int n = order_of(group), at = place_of(group);
          if (group % 5 != 0)
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a + at, n, b + at, n,
                        1, c + at, n);
        }
      });
}

}  // namespace
}  // namespace kerf::test
