// B = alpha * op(A), where A is rows × cols, with OpenBLAS's signatures.
#include "driver/level3/copies.h"

#include "interface/export.h"

namespace kerf {
namespace {

// The result read as column-major, and A as a matrix of the same shape.
template <class T>
struct Copy {
  View<T> from;
  Index rows, columns;
  bool conjugated;

  Fault describe(Layout layout, CopyTrans trans, Index a_rows, Index a_columns, T* a, Index lda,
                 Index ldb) {
    KERF_CHECK_FLAG(layout);
    KERF_CHECK_FLAG(trans);
    KERF_REQUIRE(a_rows >= 0, "rows is negative");
    KERF_REQUIRE(a_columns >= 0, "cols is negative");
    KERF_CHECK_LD(lda, least_ld(layout, Trans::kNo, a_rows, a_columns));
    const Trans turn =
        trans == CopyTrans::kYes || trans == CopyTrans::kConjugate ? Trans::kYes : Trans::kNo;
    from = view_of(Layout::kColumnMajor, turn, a, lda);
    rows = least_ld(layout, turn, a_rows, a_columns);
    columns = a_rows + a_columns - rows;
    conjugated = trans >= CopyTrans::kConjugate;
    KERF_CHECK_LD(ldb, rows);
    return {};
  }
};

template <class T>
Fault omatcopy(const KernelSet& set, Layout layout, CopyTrans trans, Index rows, Index cols,
               T alpha, const T* a, Index lda, T* b, Index ldb) {
  Copy<const T> copy{};
  KERF_CHECK_ALL(copy.describe(layout, trans, rows, cols, a, lda, ldb));
  copy_scaled(set, copy.from, copy.rows, copy.columns, alpha, copy.conjugated, b, ldb);
  return {};
}

template <class T>
Fault imatcopy(const KernelSet& set, Layout layout, CopyTrans trans, Index rows, Index cols,
               T alpha, T* a, Index lda, Index ldb) {
  Copy<T> copy{};
  KERF_CHECK_ALL(copy.describe(layout, trans, rows, cols, a, lda, ldb));
  copy_in_place(set, copy.from, copy.rows, copy.columns, alpha, copy.conjugated, ldb);
  return {};
}

}  // namespace

#define KERF_COPIES(letter, T)                                                                    \
  KERF_ROUTINE(letter##omatcopy, (omatcopy<T>), layout, trans, rows, cols, alpha, a, lda, b, ldb) \
  KERF_ROUTINE(letter##imatcopy, (imatcopy<T>), layout, trans, rows, cols, alpha, a, lda, ldb)
KERF_ALL_TYPES(KERF_COPIES)

}  // namespace kerf
