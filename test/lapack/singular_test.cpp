// getrf and gesv report every small matrix that is exactly singular, and no other that has a pivot.
#include <cmath>

#include "driver/lapack/prime_field.h"
#include "kerf_lapack.h"
#include "test/support/environment.h"
#include "test/support/lapack/algebra.h"

namespace kerf::test::lapack {
namespace {

class Matrices {
 public:
  explicit Matrices(bool is_complex) : is_complex_(is_complex) {}

  Index below(Index limit) { return static_cast<Index>(random_() >> 5) % limit; }

  Z integer(Index most) {
    const auto part = [&] { return static_cast<double>(below(2 * most + 1) - most); };
    const double first = part();
    return {first, is_complex_ ? part() : 0};
  }
  Wide integers(Index rows, Index columns, Index most) {
    return tabulate(rows, columns, [&](Index, Index) { return integer(most); });
  }

  Wide of_low_rank(Index n) {
    const Index rank = n - 1 - below(2) * below(n);
    const Wide left = integers(n, rank, 9);
    return times(left, integers(rank, n, 9));
  }

  // The errors of one step grow in the next, so that no pivot is small.
  Wide chain_with_drift(Index n) {
    Wide a(n, n);
    for (Index i = 0; i + 1 < n; ++i) {
      const auto up = static_cast<double>(1 + below(50)),
                 down = static_cast<double>(1 + below(500));
      a(i, i + 1) = up;
      a(i + 1, i) = down;
      a(i, i) -= up;
      a(i + 1, i + 1) -= down;
    }
    return adjoint(a, below(2) == 0);
  }

  // The inverse of one factor, or of both, grows so fast that the determinant is not small either.
  Wide of_hiding_factors(Index n) {
    const Index hiders = 1 + below(3);
    const auto factor = [&](Index bit) {
      return tabulate(n, n, [&](Index i, Index j) -> Z {
        if (i <= j) return i == j ? 49 : 0;
        return (hiders & bit) != 0 ? static_cast<double>(below(6) - 48) : integer(9);
      });
    };
    Wide u = adjoint(factor(1));
    u(n - 1, n - 1) = 0;
    return times(factor(2), u);
  }

  Wide graded(Wide a, int most_exponent) {
    for (Index i = 0; i < a.rows; ++i) {
      const double down = std::ldexp(1, -static_cast<int>(below(most_exponent))),
                   up = std::ldexp(1, static_cast<int>(below(most_exponent)));
      for (Index j = 0; j < a.rows; ++j) {
        a(i, j) *= down;
        a(j, i) *= up;
      }
    }
    return a;
  }

  // With all the digits of the type.
  Wide with_twins(Index n, Index distinct_values) {
    return with_twins(sum(Wide(n, n), 1 / 0.7, integers(n, n, distinct_values / 2)));
  }

  // Few of its elements tell its lines apart, and some of its pivots are rounding errors or zeros.
  Wide structured_with_twins(Index n) {
    const Index kind = below(3), empty = below(n / 2);
    return with_twins(tabulate(n, n, [&](Index i, Index j) -> Z {
      if (kind == 0) return static_cast<double>(min(i, j) + 1) / 10;
      if (kind == 1) return 0.3 + (i == j ? 1 / static_cast<double>(1 + below(99)) : 0);
      return j < n / 2 + empty && j % 2 == 0 ? 0 : integer(99);
    }));
  }

 private:
  Wide with_twins(Wide a) {
    const Index n = a.rows, first = below(n), second = (first + 1 + below(n - 1)) % n;
    for (Index j = 0; j < n; ++j) a(first, j) = a(second, j);
    return adjoint(a, below(4) == 0);
  }

  bool is_complex_;
  std::minstd_rand random_;
};

template <class T>
constexpr bool kHasParts = !std::is_floating_point_v<T>;

template <class T>
struct Factorization {
  Wide lu, pivots;
  int info = -1;

  explicit Factorization(const Wide& a, bool solves = false) : lu(a), pivots(a.rows, 1) {
    const int n = static_cast<int>(a.rows), ld = n + n % 3, one = 1;
    std::vector<T> stored(ld * n), b(n, 1);
    std::vector<int> rows(n);
    for (int at = 0; at < n * n; ++at) {
      T& element = stored[at / n * ld + at % n];
      if constexpr (kHasParts<T>) {
        element = T(a.elements[at]);
      } else {
        element = static_cast<T>(a.elements[at].real());
      }
    }
    const auto call = [&](auto getrf, auto gesv) {
      solves ? gesv(&n, &one, stored.data(), &ld, rows.data(), b.data(), &n, &info)
             : getrf(&n, &n, stored.data(), &ld, rows.data(), &info);
    };
    if constexpr (std::is_same_v<T, float>) call(sgetrf_, sgesv_);
    if constexpr (std::is_same_v<T, double>) call(dgetrf_, dgesv_);
    if constexpr (std::is_same_v<T, std::complex<float>>) call(cgetrf_, cgesv_);
    if constexpr (std::is_same_v<T, std::complex<double>>) call(zgetrf_, zgesv_);
    for (int at = 0; at < n * n; ++at) lu.elements[at] = stored[at / n * ld + at % n];
    for (int i = 0; i < n; ++i) pivots(i, 0) = rows[i];
  }
};

// The zero is in U, and the factors are as accurate as ever.
template <class T>
void expect_singular(const char* kind, const Wide& a, bool solves = false) {
  SCOPED_TRACE(testing::Message() << kind << " of order " << a.rows << ", " << sizeof(T)
                                  << " bytes");
  const Factorization<T> f(a, solves);
  ASSERT_GT(f.info, 0);
  for (int j = 0; j < f.info; ++j) EXPECT_EQ(f.lu(j, j) == 0.0, j + 1 == f.info);
  const double eps = std::numeric_limits<decltype(std::abs(T()))>::epsilon();
  EXPECT_LE(largest(sum(from_lu(f.lu, f.pivots), -1, a)),
            4 * static_cast<double>(a.rows) * eps * largest(only(in_upper, f.lu)));
}

KERF_SUITE_ON_EVERY_SET(LapackSingular);

TEST_P(LapackSingular, EverySmallOneIsReported) {
  for_all_types([]<class T>() {
    Matrices make(kHasParts<T>);
    expect_singular<T>("1 to 9", tabulate(3, 3, [](Index i, Index j) { return Z(3 * i + j + 1); }));
    for (Index turn = 0; turn < 200 && !HasFailure(); ++turn) {
      const Index n = 2 + turn % 31;
      if (!is_sampled(16)) continue;
      expect_singular<T>("low rank", make.of_low_rank(n), turn % 2 == 0);
      expect_singular<T>("graded", make.graded(make.of_low_rank(n), 40));
      expect_singular<T>("chain", make.chain_with_drift(n));
      expect_singular<T>("hidden", make.of_hiding_factors(n));
      expect_singular<T>("twins", make.with_twins(n, 1 << 20));
      expect_singular<T>("constant", Wide(n, n, 0.01 * static_cast<double>(turn + 1)));
    }
  });
}

TEST_P(LapackSingular, TwinsAreReportedAtAnyOrder) {
  for_all_types([]<class T>() {
    Matrices make(kHasParts<T>);
    for (Index n = 33; n < (is_light() ? 36 : 220); n += n / 8) {
      for (const Index values : {1 << 20, 20, 2})
        expect_singular<T>("twins", make.with_twins(n, values));
      expect_singular<T>("constant", Wide(n, n, 49));
    }
    for (Index turn = 0; turn < (is_light() ? 6 : 150) && !HasFailure(); ++turn)
      expect_singular<T>("structured", make.structured_with_twins(33 + turn % 20));
    EXPECT_EQ(Factorization<T>(Wide(40, 40, INFINITY)).info, 0);
  });
  if (is_light()) return;
  // Its hash table does not fit the stack.
  EXPECT_GT(Factorization<float>(Matrices(false).with_twins(1100, 1 << 20)).info, 0);
}

TEST_P(LapackSingular, ANearlySingularOneIsNot) {
  for_all_types([]<class T>() {
    for (Index n = 2; n <= 32; n += is_light() ? 9 : 1) {
      const auto hilbert = [](Index i, Index j) { return Z(1 / static_cast<double>(i + j + 1)); };
      EXPECT_EQ(Factorization<T>(tabulate(n, n, hilbert)).info, 0) << n;
    }
    Matrices make(kHasParts<T>);
    Wide a = make.with_twins(40, 1 << 10);
    for (Index j = 0; j < a.rows; ++j) a(j, j) += 1;
    EXPECT_EQ(Factorization<T>(a).info, 0);
  });
}

// The first prime alone would call this one singular.
TEST_P(LapackSingular, ADeterminantMayBeAMultipleOfThePrime) {
  const std::uint64_t prime = PrimeField::first().negative(1) + 1;
  Wide a(3, 3);
  a(0, 0) = static_cast<double>(prime - 1);
  a(0, 1) = -1;
  a(1, 0) = a(1, 1) = 1;
  a(0, 2) = 1;
  a(2, 2) = 0x1p-80;
  EXPECT_EQ(Factorization<double>(a).info, 0);
}

}  // namespace
}  // namespace kerf::test::lapack
