// Views of matrices and vectors that carry their sizes. They own nothing, and are cheap to make:
// a block, a transpose or a triangle is another view of the same memory.
#pragma once

#include <type_traits>

#include "kernel/flags.h"
#include "kernel/scalar.h"
#include "kernel/view.h"

// For the views that take a dozen instructions to make. Code that is compiled for size shares one copy.
#ifdef __OPTIMIZE_SIZE__
#define KERF_VIEW [[gnu::noinline]]
#else
#define KERF_VIEW KERF_INLINE
#endif

namespace kerf {

template <class T>
struct Vector {
  T* data;  // The first element, which is the highest in memory if the stride is negative.
  Index size, stride = 1;

  KERF_INLINE T& operator[](Index i) const { return data[i * stride]; }
  KERF_INLINE Vector part(Range range) const {
    return {data + range.begin * stride, range.size(), stride};
  }
  KERF_INLINE Strided<T> view() const { return {data, stride}; }
  KERF_INLINE operator Vector<const T>() const { return {data, size, stride}; }
};

// Transposition is stated by the layout. It cannot be told from the strides, since a matrix of one
// row or column may have two strides of 1, and results must not depend on that.
template <class T>
struct Matrix {
  T* data;
  Index rows, columns, ld;
  Layout layout = Layout::kColumnMajor;
  // The routines read an input as the conjugate of what is stored. No output may be conjugated.
  bool conjugated = false;

  struct Quarters {
    Matrix a11, a12, a21, a22;
  };

  KERF_INLINE bool by_columns() const { return layout == Layout::kColumnMajor; }
  KERF_INLINE bool empty() const { return rows == 0 || columns == 0; }
  KERF_INLINE View<T> view() const { return {data, by_columns() ? 1 : ld, by_columns() ? ld : 1}; }

  // These three give what is stored, never its conjugate.
  KERF_INLINE T& operator()(Index i, Index j) const { return view()(i, j); }
  KERF_VIEW Vector<T> row(Index i) const {
    return {view().at(i, 0), columns, view().column_stride};
  }
  KERF_VIEW Vector<T> column(Index j) const { return transposed().row(j); }

  KERF_VIEW Matrix block(Range down, Range across) const {
    return {
        view().at(down.begin, across.begin), down.size(), across.size(), ld, layout, conjugated};
  }
  KERF_VIEW Matrix rows_in(Range down) const { return block(down, {0, columns}); }
  KERF_VIEW Matrix columns_in(Range across) const { return block({0, rows}, across); }
  // The top left quarter is a square of this order.
  KERF_VIEW Quarters split(Index order) const {
    const Range first{0, order}, lower{order, rows}, right{order, columns};
    return {block(first, first), block(first, right), block(lower, first), block(lower, right)};
  }

  KERF_INLINE Matrix transposed() const {
    return {data, columns, rows, ld, kerf::transposed(layout), conjugated};
  }
  KERF_INLINE Matrix conjugate(bool wanted = true) const {
    return {data, rows, columns, ld, layout, kIsComplex<T> && conjugated != wanted};
  }
  KERF_VIEW Matrix adjoint() const { return transposed().conjugate(); }

  KERF_INLINE operator Matrix<const T>() const {
    return {data, rows, columns, ld, layout, conjugated};
  }
};

// The same memory as real numbers: a complex matrix has twice the rows if it is column-major, and
// otherwise twice the columns.
template <class T>
KERF_INLINE auto parts_of(const Matrix<T>& a) {
  const Index ld = a.ld * kParts<T>;
  return View<std::remove_pointer_t<decltype(parts_of(a.data))>>{
      parts_of(a.data), a.by_columns() ? 1 : ld, a.by_columns() ? ld : 1};
}

// One triangle of a square matrix. The other is never read or written.
template <class T>
struct Triangle {
  Matrix<T> matrix;
  Uplo uplo;
  Diag diag = Diag::kNonUnit;

  KERF_INLINE Index order() const { return matrix.rows; }
  KERF_VIEW Triangle diagonal_block(Range range) const {
    return {matrix.block(range, range), uplo, diag};
  }
  KERF_INLINE Triangle with_unit_diagonal() const { return {matrix, uplo, Diag::kUnit}; }
  KERF_VIEW Triangle transposed() const {
    return {matrix.transposed(), kerf::transposed(uplo), diag};
  }
  KERF_INLINE Triangle conjugate(bool wanted = true) const {
    return {matrix.conjugate(wanted), uplo, diag};
  }
  KERF_VIEW Triangle adjoint() const { return transposed().conjugate(); }

  KERF_INLINE operator Triangle<const T>() const { return {matrix, uplo, diag}; }
};

template <class T>
KERF_INLINE Triangle<T> lower(const Matrix<T>& a) {
  return {a, Uplo::kLower};
}

template <class T>
KERF_INLINE Triangle<T> upper(const Matrix<T>& a) {
  return {a, Uplo::kUpper};
}

// A routine takes its type from its output. Inputs are marked so, and may be anything that converts
// to them: an int to a scalar, or a writable view to a read-only one.
template <class T>
using In = std::type_identity_t<T>;

}  // namespace kerf
