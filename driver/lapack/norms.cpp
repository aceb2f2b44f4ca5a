// Norms of general, Hermitian and triangular matrices. Each eigenvalue or SVD driver begins with one, to see
// whether it must scale, and on a tall matrix that can take longer than all the rest.
#include <algorithm>
#include <cmath>

#include "driver/lapack/lapack.h"
#include "driver/lapack/modulus.h"
#include "driver/lapack/range.h"
#include "driver/level1/vectors.h"
#include "driver/level2/blocks.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// A norm takes about as long as moving its matrix so many times.
constexpr Index kPassesOfANorm = 3;

// In a Hermitian matrix, an element beside the diagonal stands for two.
enum class Kind { kGeneral, kHermitian, kTriangular };

template <class T>
class Measured {
 public:
  using R = Real<T>;

  Measured(const Context& context, const Triangle<const T>& a, Kind kind)
      : context_(context), a_(a.matrix), stored_(a.uplo), diag_(a.diag), kind_(kind) {}

  [[gnu::noinline]] R norm(Norm kind, R* sums) {
    if (a_.empty()) return 0;
    if (kind != Norm::kFrobenius && a_.rows * a_.columns <= kMostByElements)
      return of_few_elements(kind);
    const bool is_one_pass = kind_ == Kind::kHermitian && a_.rows <= kLongestInOnePass &&
                             (kind == Norm::kOne || kind == Norm::kInfinity);
    // Level 1 shares a pass over any more than a small vector.
    const Index cycles = max(kPassesOfANorm * bytes() / kBytesPerCycle, kCyclesWorthACrew);
    return with_crew(bytes() > kSmallVectorBytes && !is_one_pass ? cycles : 0, [=, this] {
      if (kind == Norm::kFrobenius) return frobenius();
      const R found = of_moduli(kind, sums);
      // The kernels limit the parts of complex numbers. If that may have mattered, they cannot serve.
      const R least =
          R(a_.rows + a_.columns) * SquareLimits<R>::kLeast / std::numeric_limits<R>::epsilon();
      if (!kIsComplex<T> || !(found < least || found >= SquareLimits<R>::kMost)) return found;
      uses_kernels_ = false;
      return of_moduli(kind, sums);
    });
  }

 private:
  static constexpr Index kMostByElements = kIsComplex<T> ? 9 : 25;
  static constexpr Index kLongestInOnePass = 4 * kTermsInARun;

  [[gnu::noinline]] R of_moduli(Norm kind, R* sums) const {
    if (kind == Norm::kLargest) return largest_element();
    return kind == Norm::kOne && kind_ != Kind::kHermitian ? largest_column() : largest_row(sums);
  }

  // A maximum needs no branch, but passes over a NaN. A sum of the same numbers, capped, keeps it.
  static R unless_nan(R sum, R largest) { return std::isnan(sum) ? sum : largest; }

  // With no set-up, and no branch that depends on an element.
  R of_few_elements(Norm kind) const {
    const bool is_hermitian = kind_ == Kind::kHermitian;
    const bool by_rows = kind == Norm::kInfinity && !is_hermitian;
    const Index step = by_rows ? a_.ld : 1, next = by_rows ? 1 : a_.ld;
    const Index length = by_rows ? a_.columns : a_.rows, lines = by_rows ? a_.rows : a_.columns;
    // A line has stored elements before its diagonal, or after it. Mirrored ones fill the rest.
    const bool is_before = (stored_ == Uplo::kUpper) != by_rows;
    R largest = 0, all = 0;
    for (Index line = 0; line < lines; ++line) {
      R sum = diagonal(line), most = sum;
      const auto take = [&](const T* x, Index stride, bool before) {
        const Range own = kind_ == Kind::kGeneral ? Range{0, length}
                          : before                ? Range{0, line}
                                                  : Range{line + 1, length};
        for (Index i = own.begin; i < own.end; ++i) {
          const R size = modulus(x[i * stride]);
          sum += kind == Norm::kLargest ? std::min(size, R(1)) : size;
          most = std::max(most, size);
        }
      };
      take(a_.data + line * next, step, is_before);
      if (is_hermitian && kind != Norm::kLargest) take(a_.data + line, a_.ld, !is_before);
      largest = std::max(largest, kind == Norm::kLargest ? most : sum);
      all += std::min(sum, R(1));
    }
    return unless_nan(all, largest);
  }

  // These two take their elements in registers: a copy of a Vector would stall for each column.
  template <class U>
  [[gnu::noinline]] R largest_in(const U* first, Index count) const {
    const Vector<const U> x{first, count};
    if (uses_kernels_ && x.size >= context_.panels<U>().lanes)
      return context_.vectors<U>().largest_modulus(x.size, x.data);
    R largest = 0, all = 0;
    for (Index i = 0; i < x.size; ++i) {
      const R size = modulus(x[i]);
      largest = std::max(largest, size);
      all += std::min(size, R(1));
    }
    return unless_nan(all, largest);
  }

  // Returns the sum of the moduli, and adds each to `sums`, unless that is null.
  [[gnu::noinline]] R add_moduli(const T* first, Index count, R* sums) const {
    const Vector<const T> x{first, count};
    if (x.size <= 0) return 0;
    if (!kIsComplex<T> && sums == nullptr) return asum(context_, x);
    if (!kIsComplex<T> || uses_kernels_)
      return context_.vectors<T>().add_moduli(x.size, x.data, sums);
    return sum_of_terms({0, x.size}, [=](Index i) {
      const R size = modulus(x[i]);
      if (sums != nullptr) sums[i] += size;
      return size;
    });
  }

  KERF_INLINE Range rows_of(Index j) const {
    if (stored_ == Uplo::kAll) return {0, a_.rows};
    return stored_ == Uplo::kUpper ? Range{0, j} : Range{j + 1, a_.rows};
  }
  KERF_INLINE Vector<const T> column(Index j) const { return a_.column(j).part(rows_of(j)); }
  KERF_INLINE R add_column(Index j, R* sums) const {
    return add_moduli(column(j).data, rows_of(j).size(), sums);
  }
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

  [[gnu::noinline]] R largest_element() const {
    if (kind_ == Kind::kGeneral && a_.ld == a_.rows && bytes() < kSliceBytes)
      return largest_in(a_.data, a_.rows * a_.columns);
    return largest_of_columns(
        [&](Index j) { return larger(diagonal(j), largest_in(column(j).data, column(j).size)); });
  }

  R largest_column() const {
    return largest_of_columns([&](Index j) { return diagonal(j) + add_column(j, nullptr); });
  }

  // Adds the moduli in a block to the sums of its rows, of which sums[0] is the first's.
  [[gnu::noinline]] void add_block(Range rows, Range columns, R* sums) const {
    for (Index j = columns.begin; j < columns.end; ++j) {
      const Range own{max(rows.begin, rows_of(j).begin), min(rows.end, rows_of(j).end)};
      if (own.size() > 0)
        add_moduli(a_.column(j).part(own).data, own.size(), sums + (own.begin - rows.begin));
    }
  }

  void sum_rows(Range all, R* sums) const {
    for (Index i = all.begin; i < all.end; ++i)
      sums[i] = diagonal(i) + (kind_ == Kind::kHermitian ? add_column(i, nullptr) : 0);
    if (a_.columns <= kTermsInARun) return add_block(all, {0, a_.columns}, sums + all.begin);
    for (const Range rows : Partition::by(all, ShortVector<R>::kSize, 8)) {
      ShortVector<R> own[1];
      add_in_runs({0, a_.columns}, kTermsInARun, own,
                  [&](Range run) { add_block(rows, run, own[0].elements); });
      for (Index i = rows.begin; i < rows.end; ++i) sums[i] += own[0].elements[i - rows.begin];
    }
  }

  // A column of a Hermitian matrix is a row too, so where no sum is long one pass finds both.
  void sum_rows_and_columns(R* sums) const {
    for (Index j = 0; j < a_.rows; ++j) sums[j] = diagonal(j);
    for (Index j = 0; j < a_.rows; ++j) sums[j] += add_column(j, sums + rows_of(j).begin);
  }

  R largest_row(R* sums) const {
    if (kind_ == Kind::kHermitian && a_.rows <= kLongestInOnePass) {
      sum_rows_and_columns(sums);
      return largest_in<R>(sums, a_.rows);
    }
    const Demand demand = demand_for_traffic(kPassesOfANorm * bytes());
    const Partition parts = Partition::into({0, a_.rows}, demand.threads, kBlockUnit);
    for_each_task(demand, parts.count(), [&](Index part) { sum_rows(parts[part], sums); });
    return largest_in<R>(sums, a_.rows);
  }

  R frobenius() {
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
    return scaled_frobenius(copies);
  }

  // For elements whose squares are out of range. A power of two brings the largest near 1.
  [[gnu::cold]] R scaled_frobenius(int copies) {
    uses_kernels_ = !kIsComplex<T>;
    const R largest = largest_element();
    if (largest == 0 || !std::isfinite(largest)) return largest;
    const R unit = power_of_two_under(largest, std::numeric_limits<R>::min());
    const auto square = [unit](R part) { return double{part / unit} * (part / unit); };
    const double squares = sum_of_terms({0, a_.columns}, [&](Index j) {
      const Vector<const R> parts = parts_of(column(j));
      return square(diagonal(j)) +
             copies * sum_of_terms({0, parts.size}, [&](Index i) { return square(parts[i]); });
    });
    return static_cast<R>(square_root(squares)) * unit;
  }

  const Context& context_;
  Matrix<const T> a_;
  Uplo stored_;
  Diag diag_;
  Kind kind_;
  bool uses_kernels_ = true;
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
