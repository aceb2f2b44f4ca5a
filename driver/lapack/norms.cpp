// Norms of general, Hermitian and triangular matrices. Each eigenvalue or SVD driver begins with one, to see
// whether it must scale, and on a tall matrix that can take longer than all the rest.
#include <cmath>

#include "driver/lapack/lapack.h"
#include "driver/lapack/modulus.h"
#include "driver/level1/vectors.h"
#include "driver/level2/blocks.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// A shorter column is not worth a kernel's call.
constexpr Index kLeastForKernel = 16;
// A norm takes about as long as moving its matrix so many times.
constexpr Index kPassesOfANorm = 3;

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

// A fixed count, which the compiler takes in vectors.
constexpr Index kAddedAtOnce = 8;

template <class R>
KERF_INLINE void add_magnitudes(const R* __restrict x, R* __restrict sums) {
  for (Index i = 0; i < kAddedAtOnce; ++i) sums[i] += magnitude(x[i]);
}

// The norm of a part, as a term of the whole's.
template <class R>
struct Length {
  R value;

  friend Length operator+(Length x, Length y) { return {modulus_by_scaling(x.value, y.value)}; }
};

// In a Hermitian matrix, an element beside the diagonal stands for two.
enum class Kind { kGeneral, kHermitian, kTriangular };

template <class T>
class Measured {
 public:
  using R = Real<T>;

  Measured(const Context& context, const Triangle<const T>& a, Kind kind)
      : context_(context), a_(a.matrix), stored_(a.uplo), diag_(a.diag), kind_(kind) {}

  R norm(Norm kind, R* sums) const {
    if (a_.empty()) return 0;
    // Level 1 shares a pass over any more than a small vector.
    const Index cycles = max(kPassesOfANorm * bytes() / kBytesPerCycle, kCyclesWorthACrew);
    return with_crew(bytes() > kSmallVectorBytes ? cycles : 0, [=, this] {
      if (kind == Norm::kLargest) return largest_element();
      if (kind == Norm::kFrobenius) return frobenius();
      return kind == Norm::kOne && kind_ != Kind::kHermitian ? largest_column() : largest_row(sums);
    });
  }

 private:
  KERF_INLINE Range rows_of(Index j) const {
    if (stored_ == Uplo::kAll) return {0, a_.rows};
    return stored_ == Uplo::kUpper ? Range{0, j} : Range{j + 1, a_.rows};
  }
  KERF_INLINE Vector<const T> column(Index j) const { return a_.column(j).part(rows_of(j)); }
  // The element that column(j) leaves out.
  R diagonal(Index j) const {
    if (kind_ == Kind::kGeneral) return 0;
    if (kind_ == Kind::kHermitian) return magnitude(real(a_(j, j)));
    return diag_ == Diag::kUnit ? 1 : modulus(a_(j, j));
  }

  Index bytes() const { return a_.rows * a_.columns * kBytes<T>; }

  // Combines part(columns) over slices that the shape fixes.
  template <class Part, class Combine>
  KERF_INLINE R over_columns(Part part, Combine combine) const {
    if (bytes() < 2 * kSliceBytes) return part(Range{0, a_.columns});
    const Partition slices = Partition::into({0, a_.columns}, slices_of(bytes(), kSliceBytes), 1);
    return reduce_parts(
        demand_for_traffic(kPassesOfANorm * bytes()), slices.count(),
        [&](Index slice) { return part(slices[slice]); }, combine);
  }

  template <class Size>
  KERF_INLINE R largest_of_columns(Size size_of) const {
    const auto part = [&](Range columns) {
      R largest = 0;
      for (Index j = columns.begin; j < columns.end; ++j) largest = larger(largest, size_of(j));
      return largest;
    };
    return over_columns(part, [](R known, R x) { return larger(known, x); });
  }

  R largest_element() const {
    if (stored_ == Uplo::kAll && a_.ld == a_.rows && (!kIsComplex<T> || bytes() < kSliceBytes))
      return largest_modulus<T>(context_, {a_.data, a_.rows * a_.columns});
    return largest_of_columns(
        [&](Index j) { return larger(diagonal(j), largest_modulus(context_, column(j))); });
  }

  R largest_column() const {
    return largest_of_columns(
        [&](Index j) { return diagonal(j) + sum_of_moduli(context_, column(j)); });
  }

  // Adds the moduli in a block to the sums of its rows, of which sums[0] is the first's.
  void add_moduli(Range rows, Range columns, R* sums) const {
    for (Index j = columns.begin; j < columns.end; ++j) {
      const T* const own = &a_(0, j);
      const Index end = min(rows.end, rows_of(j).end);
      Index i = max(rows.begin, rows_of(j).begin);
      for (; !kIsComplex<T> && i + kAddedAtOnce <= end; i += kAddedAtOnce)
        add_magnitudes(parts_of(own + i), sums + (i - rows.begin));
      for (; i < end; ++i) sums[i - rows.begin] += modulus(own[i]);
    }
  }

  void sum_rows(Range all, R* sums) const {
    for (Index i = all.begin; i < all.end; ++i)
      sums[i] = diagonal(i) + (kind_ == Kind::kHermitian ? sum_of_moduli(context_, column(i)) : 0);
    if (a_.columns <= kTermsInARun) return add_moduli(all, {0, a_.columns}, sums + all.begin);
    for (const Range rows : Partition::by(all, ShortVector<R>::kSize, 8)) {
      ShortVector<R> own[1];
      add_in_runs({0, a_.columns}, kTermsInARun, own,
                  [&](Range run) { add_moduli(rows, run, own[0].elements); });
      for (Index i = rows.begin; i < rows.end; ++i) sums[i] += own[0].elements[i - rows.begin];
    }
  }

  R largest_row(R* sums) const {
    const Demand demand = demand_for_traffic(kPassesOfANorm * bytes());
    const Partition parts = Partition::into({0, a_.rows}, demand.threads, kBlockUnit);
    for_each_task(demand, parts.count(), [&](Index part) { sum_rows(parts[part], sums); });
    return largest_modulus<R>(context_, {sums, a_.rows});
  }

  R frobenius() const {
    using Limits = SquareLimits<R>;
    const int copies = kind_ == Kind::kHermitian ? 2 : 1;
    const auto part = [&](Range columns) {
      return sum_of_terms(columns, [&](Index j) {
        const R size = Limits::clamp(diagonal(j), Limits::kLeast, Limits::kMost);
        return size * size + R(copies) * sum_of_squares(context_, column(j));
      });
    };
    const R squares = over_columns(part, [](R x, R y) { return x + y; });
    if (is_undistorted(squares, (a_.rows + 1) * a_.columns)) return square_root(squares);
    const auto length_of = [&](Index j) {
      const Length<R> own{nrm2(context_, column(j))};
      return (copies == 1 ? own : own + own) + Length<R>{diagonal(j)};
    };
    return sum_of_terms({0, a_.columns}, length_of).value;
  }

  const Context& context_;
  Matrix<const T> a_;
  Uplo stored_;
  Diag diag_;
  Kind kind_;
};

}  // namespace

template <class T>
Real<T> lange(const Context& context, Norm kind, const Matrix<const T>& a, Real<T>* sums) {
  return Measured<T>(context, {a, Uplo::kAll}, Kind::kGeneral).norm(kind, sums);
}

template <class T>
Real<T> lanhe(const Context& context, Norm kind, const Triangle<const T>& a, Real<T>* sums) {
  return Measured<T>(context, a, Kind::kHermitian).norm(kind, sums);
}

template <class T>
Real<T> lantr(const Context& context, Norm kind, const Triangle<const T>& a, Real<T>* sums) {
  return Measured<T>(context, a, Kind::kTriangular).norm(kind, sums);
}

#define KERF_INSTANTIATE(T)                                                            \
  template Real<T> lange<T>(const Context&, Norm, const Matrix<const T>&, Real<T>*);   \
  template Real<T> lantr<T>(const Context&, Norm, const Triangle<const T>&, Real<T>*); \
  template Real<T> lanhe<T>(const Context&, Norm, const Triangle<const T>&, Real<T>*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
