// Norms of general and Hermitian matrices. Each eigenvalue or SVD driver begins with one, to see
// whether it must scale, and on a tall matrix that can take longer than all the rest.
#include <cmath>

#include "driver/lapack/lapack.h"
#include "driver/level1/vectors.h"
#include "driver/partition.h"
#include "driver/runtime/system.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// A shorter column is not worth a kernel's call.
constexpr Index kLeastForKernel = 16;

template <class R>
[[gnu::noinline]] R hypotenuse(R x, R y) {
  const KeepErrno keep;
  return std::isnan(x) ? x : std::isnan(y) ? y : std::hypot(x, y);
}

template <class T>
KERF_INLINE Real<T> modulus(T x) {
  if constexpr (kIsComplex<T>) {
    constexpr Real<T> kMost = SquareLimits<Real<T>>::kMost;
    const Real<T> re = magnitude(x.re), im = magnitude(x.im);
    if (re == 0 || im == 0) return re + im;
    if (re < kMost && im < kMost && re > 1 / kMost && im > 1 / kMost)
      return square_root(re * re + im * im);
    return hypotenuse(re, im);
  } else {
    return magnitude(x);
  }
}

// A NaN, once met, stays.
template <class R>
KERF_INLINE R larger(R known, R x) {
  return x > known || std::isnan(x) ? x : known;
}

template <class T>
KERF_INLINE Real<T> largest_modulus(const Context& context, Vector<const T> x) {
  if (!kIsComplex<T> && x.size >= 3 * kLeastForKernel) {
    // iamax passes over a NaN, which this sum keeps.
    const Real<T> squares = sum_of_squares(context, x);
    return std::isnan(squares) ? squares : modulus(x[iamax(context, x)]);
  }
  Real<T> largest = 0;
  for (Index i = 0; i < x.size; ++i) {
    const Real<T> own = modulus(x[i]);
    if (std::isnan(own)) [[unlikely]]
      return own;
    largest = own > largest ? own : largest;
  }
  return largest;
}

template <class T>
KERF_INLINE Real<T> sum_of_moduli(const Context& context, Vector<const T> x) {
  if (!kIsComplex<T> && x.size >= kLeastForKernel) return asum(context, x);
  return sum_of_terms({0, x.size}, [=](Index i) { return modulus(x[i]); });
}

// The norm of a part, as a term of the whole's.
template <class R>
struct Length {
  R value;

  friend Length operator+(Length x, Length y) { return {hypotenuse(x.value, y.value)}; }
};

// A general matrix, or a Hermitian one, in which an element beside the diagonal stands for two.
template <class T>
class Measured {
 public:
  using R = Real<T>;

  Measured(const Context& context, const Matrix<const T>& a, const Uplo* triangle)
      : context_(context), a_(a), triangle_(triangle) {}

  R norm(Norm kind, R* sums) const {
    if (a_.empty()) return 0;
    if (kind == Norm::kLargest) return largest_element();
    if (kind == Norm::kFrobenius) return frobenius();
    return kind == Norm::kOne && triangle_ == nullptr ? largest_column() : largest_row(sums);
  }

 private:
  KERF_INLINE Range rows_of(Index j) const {
    if (triangle_ == nullptr) return {0, a_.rows};
    return *triangle_ == Uplo::kUpper ? Range{0, j} : Range{j + 1, a_.rows};
  }
  KERF_INLINE Vector<const T> column(Index j) const { return a_.column(j).part(rows_of(j)); }
  // The element that column(j) leaves out.
  R diagonal(Index j) const { return triangle_ == nullptr ? 0 : magnitude(real(a_(j, j))); }

  R largest_element() const {
    if (triangle_ == nullptr && a_.ld == a_.rows)
      return largest_modulus<T>(context_, {a_.data, a_.rows * a_.columns});
    R largest = 0;
    for (Index j = 0; j < a_.columns; ++j)
      largest = larger(largest, larger(diagonal(j), largest_modulus(context_, column(j))));
    return largest;
  }

  R largest_column() const {
    R largest = 0;
    for (Index j = 0; j < a_.columns; ++j)
      largest = larger(largest, sum_of_moduli(context_, column(j)));
    return largest;
  }

  // Adds the moduli in a block to the sums of its rows, of which sums[0] is the first's.
  void add_moduli(Range rows, Range columns, R* sums) const {
    for (Index j = columns.begin; j < columns.end; ++j) {
      const T* const own = &a_(0, j);
      const Index end = min(rows.end, rows_of(j).end);
      for (Index i = max(rows.begin, rows_of(j).begin); i < end; ++i)
        sums[i - rows.begin] += modulus(own[i]);
    }
  }

  R largest_row(R* sums) const {
    for (Index i = 0; i < a_.rows; ++i)
      sums[i] = triangle_ == nullptr ? 0 : diagonal(i) + sum_of_moduli(context_, column(i));
    if (a_.columns <= kTermsInARun) {
      add_moduli({0, a_.rows}, {0, a_.columns}, sums);
    } else {
      for (const Range rows : Partition::by({0, a_.rows}, ShortVector<R>::kSize, 8)) {
        ShortVector<R> own[1];
        add_in_runs({0, a_.columns}, kTermsInARun, own,
                    [&](Range run) { add_moduli(rows, run, own[0].elements); });
        for (Index i = rows.begin; i < rows.end; ++i) sums[i] += own[0].elements[i - rows.begin];
      }
    }
    return largest_modulus<R>(context_, {sums, a_.rows});
  }

  R frobenius() const {
    using Limits = SquareLimits<R>;
    const int copies = triangle_ == nullptr ? 1 : 2;
    const R squares = sum_of_terms({0, a_.columns}, [&](Index j) {
      const R size = Limits::clamp(diagonal(j), Limits::kLeast, Limits::kMost);
      return size * size + R(copies) * sum_of_squares(context_, column(j));
    });
    if (is_undistorted(squares, (a_.rows + 1) * a_.columns)) return square_root(squares);
    const auto length_of = [&](Index j) {
      const Length<R> own{nrm2(context_, column(j))};
      return copies == 1 ? own : own + own + Length<R>{diagonal(j)};
    };
    return sum_of_terms({0, a_.columns}, length_of).value;
  }

  const Context& context_;
  Matrix<const T> a_;
  const Uplo* triangle_;
};

}  // namespace

template <class T>
Real<T> lange(const Context& context, Norm kind, const Matrix<const T>& a, Real<T>* sums) {
  return Measured<T>(context, a, nullptr).norm(kind, sums);
}

template <class T>
Real<T> lanhe(const Context& context, Norm kind, const Triangle<const T>& a, Real<T>* sums) {
  return Measured<T>(context, a.matrix, &a.uplo).norm(kind, sums);
}

#define KERF_INSTANTIATE(T)                                                          \
  template Real<T> lange<T>(const Context&, Norm, const Matrix<const T>&, Real<T>*); \
  template Real<T> lanhe<T>(const Context&, Norm, const Triangle<const T>&, Real<T>*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
