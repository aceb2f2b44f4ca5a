// A symmetric or Hermitian matrix, or its factors L and D, as sytrf stores them.
//
// The algorithms are written for the lower triangle. An upper one is factored from its last column to
// its first, so it is a lower one whose rows and columns count from the end. This view counts so.
// The blocks that it gives to the BLAS run in the order of memory, which changes no product.
#pragma once

#include "driver/lapack/pivots.h"

namespace kerf {

// One step of the elimination takes a block of D, of order 1 or 2. Before it, the last row and column
// of that block were exchanged with `other`, but not in the columns of earlier steps.
struct Step {
  Index first, size, other;

  Index last() const { return first + size - 1; }
  Index end() const { return first + size; }
  // The row that the exchange brings to row i.
  Index partner_of(Index i) const { return i == last() ? other : i == other ? last() : i; }
};

template <class T>
class Indefinite {
 public:
  using Element = std::remove_const_t<T>;

  KERF_INLINE Indefinite(const Triangle<T>& stored, bool is_hermitian, const Pivots& pivots)
      : stored_(stored.matrix),
        is_upper_(stored.uplo == Uplo::kUpper),
        is_hermitian_(is_hermitian),
        view_(is_upper_ && order() != 0 ? stored_.view().backwards(order()) : stored_.view()),
        pivots_(pivots) {}

  KERF_INLINE Index order() const { return stored_.rows; }
  KERF_INLINE bool is_hermitian() const { return kIsComplex<T> && is_hermitian_; }
  KERF_INLINE Uplo uplo() const { return is_upper_ ? Uplo::kUpper : Uplo::kLower; }

  const Pivots& pivots() const { return pivots_; }

  // Where a row, or several, lie in memory. It is its own inverse.
  KERF_INLINE Index place(Index i) const { return is_upper_ ? order() - 1 - i : i; }
  KERF_INLINE Range place(Range rows) const {
    return is_upper_ ? Range{order() - rows.end, order() - rows.begin} : rows;
  }

  KERF_INLINE const View<T>& view() const { return view_; }
  KERF_INLINE T& operator()(Index i, Index j) const { return view_(i, j); }
  [[gnu::noinline]] Matrix<T> block(Range rows, Range columns) const {
    const Matrix<T> whole{stored_.data, order(), order(), stored_.ld};
    return whole.block(place(rows), place(columns));
  }
  Triangle<T> triangle(Range rows) const { return {block(rows, rows), uplo()}; }
  KERF_INLINE Vector<T> column(Range rows, Index j) const {
    return {stored_.data + place(j) * stored_.ld + place(rows).begin, rows.size()};
  }

  // The element across the diagonal from this one.
  KERF_INLINE Element mirror(Element x) const { return conjugate(x, is_hermitian()); }
  // An element as the diagonal takes it.
  KERF_INLINE Element on_diagonal(Element x) const { return is_hermitian() ? real(x) : x; }

  // Both entries of a block of order 2 are negated.
  KERF_INLINE Step step_from(Index first) const {
    const Index entry = pivots_.entry(place(first));
    return {first, entry > 0 ? 1 : 2, place((entry > 0 ? entry : -entry) - 1)};
  }
  KERF_INLINE Step step_before(Index end) const {
    const Step step = step_from(end - 1);
    return {end - step.size, step.size, step.other};
  }
  KERF_INLINE void record(const Step& step) const {
    const Index entry = step.size == 1 ? place(step.other) + 1 : -place(step.other) - 1;
    pivots_.set_entry(place(step.first), entry);
    pivots_.set_entry(place(step.last()), entry);
  }
  // Whole steps from `first` on, of at most so many columns, which must be 2 or more.
  [[gnu::noinline]] Range steps_from(Index first, Index most) const {
    Index end = first;
    while (end < order() && step_from(end).end() <= first + most) end = step_from(end).end();
    return {first, min(end, order())};
  }
  [[gnu::noinline]] Range steps_before(Index end, Index most) const {
    Index first = end;
    while (first > 0 && step_before(first).first >= end - most) first = step_before(first).first;
    return {max(first, 0), end};
  }

  // LAPACK's `info` for the first block of order 1 that is zero, or else 0.
  Index first_zero_pivot() const {
    for (Index j = 0; j < order(); ++j)
      if (step_from(j).size == 1 && view_(j, j) == Element(0)) return place(j) + 1;
    return 0;
  }

  Indefinite<const T> read_only() const { return {{stored_, uplo()}, is_hermitian_, pivots_}; }

 private:
  Matrix<T> stored_;
  bool is_upper_, is_hermitian_;
  View<T> view_;
  Pivots pivots_;
};

}  // namespace kerf
