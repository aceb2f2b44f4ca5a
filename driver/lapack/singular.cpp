// Floats are whole numbers times powers of two, so whether columns depend on one another can be
// found exactly, modulo primes.
#include "driver/lapack/singular.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "driver/lapack/lapack.h"
#include "driver/lapack/prime_field.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

using Residue = PrimeField::Residue;

// odd * 2^exponent, or 0.
struct Dyadic {
  std::uint64_t odd = 0;
  int exponent = 0;
  bool is_negative = false;

  explicit Dyadic(double x) : is_negative(std::signbit(x)) {
    constexpr int kFractionBits = 52;
    constexpr std::uint64_t kLeadingOne = std::uint64_t{1} << kFractionBits;
    const auto bits = std::bit_cast<std::uint64_t>(magnitude(x));
    if (bits == 0) return;
    const int biased = static_cast<int>(bits >> kFractionBits);
    const std::uint64_t whole = biased == 0 ? bits : bits % kLeadingOne + kLeadingOne;
    odd = whole >> std::countr_zero(whole);
    exponent = std::countr_zero(whole) + (biased == 0 ? 1 : biased);
  }
};

// The powers of two that a column's bits span. Divided by the first, it has only whole numbers.
template <class T>
Range bits_of(Vector<const T> column) {
  Range bits{kSaturated, 0};
  for (Index i = 0; i < column.size; ++i) {
    for (const Dyadic part : {Dyadic(real(column[i])), Dyadic(imaginary(column[i]))})
      if (part.odd != 0)
        bits = {min(bits.begin, part.exponent),
                max(bits.end, part.exponent + static_cast<int>(std::bit_width(part.odd)))};
  }
  return {min(bits.begin, bits.end), bits.end};
}

Residue residue_of(const PrimeField& field, Dyadic x, Index least_exponent) {
  if (x.odd == 0) return 0;
  const Index shift = x.exponent - least_exponent;
  const Residue power =
      shift < 64 ? field.of(std::uint64_t{1} << shift) : field.power(field.of(2), shift);
  const Residue size = field.product(x.odd, power);
  return x.is_negative ? field.negative(size) : size;
}

// How many of the first columns are independent modulo this prime. Without it, no fewer are.
template <class T>
[[gnu::noinline]] Index independent_columns(const PrimeField& field, const Matrix<const T>& a,
                                            const Range* bits) {
  const Index n = a.rows;
  Residue r[kLargestDecidedOrder][kLargestDecidedOrder];
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      r[i][j] = residue_of(field, Dyadic(real(a(i, j))), bits[j].begin);
      if constexpr (kIsComplex<T>)
        r[i][j] = field.sum_of_products(r[i][j], field.of(1), field.root_of_minus_one(),
                                        residue_of(field, Dyadic(a(i, j).im), bits[j].begin));
    }
  }
  for (Index j = 0; j < n; ++j) {
    Index pivot = j;
    while (pivot < n && r[pivot][j] == 0) ++pivot;
    if (pivot == n) return j;
    for (Index c = j; c < n && pivot != j; ++c) exchange(r[j][c], r[pivot][c]);
    // Scaling a row changes no dependence, and spares a division.
    for (Index i = j + 1; i < n; ++i) {
      const Residue factor = field.negative(r[i][j]);
      for (Index c = j + 1; c < n && factor != 0; ++c)
        r[i][c] = field.sum_of_products(r[j][j], r[i][c], factor, r[j][c]);
    }
  }
  return n;
}

// The same in exact arithmetic. One prime nearly always shows that all are. A minor is proved zero
// once the product of the primes exceeds Hadamard's bound for it, or if complex the square of that.
template <class T>
Index independent_columns(const Matrix<const T>& a) {
  constexpr Index kBitsOfALength = 3;  // The root of 32 rows times 2 parts.
  constexpr PrimeField kFirst = PrimeField::first();
  Range bits[kLargestDecidedOrder];
  for (Index j = 0; j < a.columns; ++j) bits[j] = bits_of(a.column(j));
  PrimeField field = kFirst;
  for (Index count = 0, primes = 1;; ++primes, field = field.next()) {
    count = max(count, independent_columns(field, a, bits));
    if (count == a.columns) return count;
    Index bound = 0;
    for (Index j = 0; j <= count; ++j) bound += bits[j].size() + kBitsOfALength;
    if (primes * PrimeField::kLeastBits > kParts<T> * bound) return count;
  }
}

#ifdef __x86_64__
using Quadruple = __float128;
#else
using Quadruple = long double;
#endif

template <class To, class From>
To converted(From x) {
  if constexpr (kIsComplex<To>) {
    return {static_cast<Real<To>>(x.re), static_cast<Real<To>>(x.im)};
  } else {
    return static_cast<To>(x);
  }
}

// LU in so many digits that what is left of the dependent column is far below T's rounding. In T
// it can be far above, and to call it zero would spoil the factors.
template <class T>
[[gnu::cold, gnu::noinline]] void factor_precisely(const Matrix<const T>& a, Index dependent,
                                                   const Matrix<T>& lu, const Pivots& pivots) {
  using Wide = std::conditional_t<kIsComplex<T>, Complex<Quadruple>, Quadruple>;
  const auto size_of = [](Wide x) {
    const Quadruple re = real(x), im = imaginary(x);
    return (re < 0 ? -re : re) + (im < 0 ? -im : im);
  };
  const Index n = a.rows;
  Wide w[kLargestDecidedOrder][kLargestDecidedOrder];
  for (Index i = 0; i < n; ++i)
    for (Index j = 0; j < n; ++j) w[i][j] = converted<Wide>(a(i, j));
  for (Index j = 0; j < n; ++j) {
    Index pivot = j;
    for (Index i = j; i < n; ++i) {
      if (j == dependent) w[i][j] = 0;
      if (size_of(w[i][j]) > size_of(w[pivot][j])) pivot = i;
    }
    pivots.set(j, pivot);
    std::swap(w[j], w[pivot]);
    for (Index i = j + 1; i < n; ++i) {
      if (w[i][j] == Wide(0)) continue;
      if constexpr (kIsComplex<T>) {
        const Wide top = w[i][j] * conjugate(w[j][j]), bottom = w[j][j] * conjugate(w[j][j]);
        w[i][j] = {top.re / bottom.re, top.im / bottom.re};
      } else {
        w[i][j] /= w[j][j];
      }
      for (Index c = j + 1; c < n; ++c) w[i][c] = w[i][c] - w[i][j] * w[j][c];
    }
  }
  for (Index i = 0; i < n; ++i)
    for (Index j = 0; j < n; ++j) lu(i, j) = converted<T>(w[i][j]);
}

// Numbers near 1 and -1, among which no matrix of anyone's has a relation.
template <class R>
constexpr auto kArbitrary = [] {
  std::array<R, kLargestDecidedOrder> numbers{};
  std::uint32_t state = 1;
  for (R& number : numbers) {
    state = state * 1664525 + 1013904223;
    number = static_cast<R>(state) * R(0x1p-31) - 1;
    number += number < 0 ? R(-0.5) : R(0.5);
  }
  return numbers;
}();

// With the factors of a singular matrix, a solve magnifies nearly any vector by 1 / eps.
template <class T, class Scale>
bool magnifies_a_solution(const Context& context, const Matrix<const T>& lu, Scale scale_of) {
  T x[kLargestDecidedOrder];
  std::ranges::copy(kArbitrary<Real<T>>, x);
  trxv<T>(context, Operation::kSolve, lower(lu).with_unit_diagonal(), {x, lu.rows});
  trxv<T>(context, Operation::kSolve, upper(lu), {x, lu.rows});
  constexpr Index kMost = std::numeric_limits<Real<T>>::digits / 2 * kOneBit;
  for (Index j = 0; j < lu.rows; ++j)
    if (bits_between<Real<T>>(1, magnitude(x[j])) + bits_between<Real<T>>(1, scale_of(j)) > kMost)
      return true;
  return false;
}

// Of the determinant, in units of kOneBit. With a NaN or an Inf, the factors have overflowed, and
// all are lost.
template <class T, class Scale>
KERF_INLINE Index bits_lost(const Matrix<const T>& lu, Scale scale_of) {
  Index lost = 0;
  for (Index j = 0; j < lu.rows; ++j) {
    const Real<T> pivot = magnitude(lu.data[j * (lu.ld + 1)]);
    if (!std::isfinite(pivot)) return kSaturated;
    lost += max(0, bits_between(pivot, scale_of(j)));
  }
  return lost;
}

}  // namespace

template <class T>
bool may_be_singular(const Context& context, const Matrix<const T>& lu, Real<T> scale) {
  const auto is_suspect = [&](auto scale_of) {
    const Index lost = bits_lost(lu, scale_of);
    if (lost <= bits_surely_lost<T>(lu.rows) * kOneBit) return false;
    return lost > bits_seldom_lost(lu.rows) * kOneBit ||
           magnifies_a_solution(context, lu, scale_of);
  };
  const auto largest_in_column = [&](Index j) {
    Real<T> largest = kLeastScale<T>;
    for (Index i = 0; i <= j; ++i) largest = std::max(largest, magnitude(lu(i, j)));
    return largest;
  };
  scale = std::max(scale, kLeastScale<T>);
  return is_suspect([=](Index) { return scale; }) && is_suspect(largest_in_column);
}

template <class T>
Index factor_if_singular(const Matrix<const T>& a, const Matrix<T>& lu, const Pivots& pivots) {
  if (!is_finite(a)) return 0;
  const Index dependent = independent_columns(a);
  if (dependent == a.columns) return 0;
  factor_precisely(a, dependent, lu, pivots);
  return first_zero_on_diagonal(upper(lu));
}

#define KERF_INSTANTIATE(T)                                                       \
  template bool may_be_singular(const Context&, const Matrix<const T>&, Real<T>); \
  template Index factor_if_singular(const Matrix<const T>&, const Matrix<T>&, const Pivots&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
