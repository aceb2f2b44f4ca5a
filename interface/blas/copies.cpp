// B = alpha * op(A), where A is rows × cols, with OpenBLAS's signatures.
#include "driver/level3/copies.h"

#include "interface/export.h"
#include "interface/storage.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(CopyFlag, Flag<CopyTrans>, trans);
KERF_PARAMETER(Rows, Size, rows);
KERF_PARAMETER(Columns, Size, cols);

// op(A), and in a row-major call its transpose, since the driver writes B by columns.
template <class T>
Matrix<T> source_of(Layout layout, CopyTrans trans, T* a, Index rows, Index columns, Index lda) {
  const bool transposes = trans == CopyTrans::kYes || trans == CopyTrans::kConjugate;
  const Matrix<T> given = matrix_of(layout, a, rows, columns, lda);
  return (transposes == given.by_columns() ? given.transposed() : given)
      .conjugate(trans >= CopyTrans::kConjugate);
}

template <class T>
Outcome<> omatcopy(const Context& context, LayoutFlag layout, CopyFlag trans, Rows rows,
                   Columns cols, Alpha<T> alpha, const T* a, Lda lda, T* b, Ldb ldb) {
  const Matrix<const T> source = source_of(layout, trans, a, rows, cols, lda);
  KERF_CHECK(layout, trans, rows, cols, holds(lda, source), at_least(ldb, source.rows));
  kerf::omatcopy<T>(context, alpha, source, {b, source.rows, source.columns, ldb});
  return {};
}

template <class T>
Outcome<> imatcopy(const Context& context, LayoutFlag layout, CopyFlag trans, Rows rows,
                   Columns cols, Alpha<T> alpha, T* a, Lda lda, Ldb ldb) {
  const Matrix<T> source = source_of(layout, trans, a, rows, cols, lda);
  KERF_CHECK(layout, trans, rows, cols, holds(lda, source), at_least(ldb, source.rows));
  kerf::imatcopy<T>(context, alpha, source, ldb);
  return {};
}

}  // namespace

#define KERF_COPIES(letter, T)                \
  KERF_ROUTINE(letter##omatcopy, omatcopy<T>) \
  KERF_ROUTINE(letter##imatcopy, imatcopy<T>)
KERF_ALL_TYPES(KERF_COPIES)

}  // namespace kerf::routines
