#include "driver/level3/copies.h"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

// A square of this side, and its transpose, stay in L1.
constexpr Index kTile = 32;

template <class T>
void conjugate_and_scale(const Context& context, T alpha, bool conjugated, const Matrix<T>& a) {
  if (alpha == T(1) && !(kIsComplex<T> && conjugated)) return;
  // Short columns with no gap between them are taken as one.
  const Index together = a.ld == a.rows && a.rows < kTile ? a.columns : 1;
  for (Index j = 0; j < a.columns; j += together) {
    const Vector<T> column{&a(0, j), a.rows * together};
    for (Index i = 0; kIsComplex<T> && conjugated && alpha != T(0) && i < column.size; ++i)
      column[i] = conjugate(column[i]);
    scale_by_beta(context, alpha, column);
  }
}

// Each tile trades places with its mirror image.
template <class T>
void transpose_square(const Context& context, const Matrix<T>& a) {
  const Partition tiles = Partition::by({0, a.rows}, kTile, 8);
  T buffer[kTile * kTile];
  for (Index j = 0; j < tiles.count(); ++j) {
    for (Index i = j; i < tiles.count(); ++i) {
      const Matrix<T> tile = a.block(tiles[i], tiles[j]), mirror = a.block(tiles[j], tiles[i]);
      const Matrix<T> kept{buffer, mirror.rows, mirror.columns, kTile};
      copy(context, tile.transposed(), kept);
      if (i != j) copy(context, mirror.transposed(), tile);
      copy(context, kept, mirror);
    }
  }
}

}  // namespace

// In strips of columns: a rectangle for the kernel, and a small triangle on the diagonal.
template <class T>
void copy(const Context& context, const In<Triangle<const T>>& a, const Matrix<T>& b) {
  if (a.uplo == Uplo::kUpper) return copy<T>(context, a.transposed(), b.transposed());
  constexpr Index kStrip = 8;
  const View<const T> from = a.matrix.view();
  const View<T> to = b.view();
  const Index order = a.order(), unit = a.diag == Diag::kUnit;
  for (Index first = 0, end = (order - 1) % kStrip + 1; first < order; first = end, end += kStrip) {
    for (Index j = first; j < end; ++j)
      for (Index i = j + unit; i < end; ++i) to(i, j) = from(i, j);
    if (end < order)
      copy(context, a.matrix.block({end, order}, {first, end}),
           b.block({end, order}, {first, end}));
  }
}

template <class T>
void omatcopy(const Context& context, T alpha, const Matrix<const T>& a, const Matrix<T>& b) {
  if (b.empty()) return;
  const Partition down = Partition::by({0, b.rows}, a.by_columns() ? 32 * kTile : 4 * kTile, 16);
  const Partition across = Partition::by({0, b.columns}, kTile * max(1, kTile / b.rows), 16);
  for_each_task(demand_for_traffic(2 * b.rows * b.columns * kBytes<T>), across.count(),
                [&](Index strip) {
                  for (const Range rows : down) {
                    const Matrix<T> tile = b.block(rows, across[strip]);
                    if (alpha != T(0)) copy(context, a.block(rows, across[strip]), tile);
                    conjugate_and_scale(context, alpha, a.conjugated, tile);
                  }
                });
}

// Each element has one place to go, so the moves form chains and cycles. A chain is followed from
// its head, which is no element's destination, and a cycle from its lowest address.
template <class T>
void permute_in_place(const Matrix<T>& a, Index ldb) {
  const Index rows = a.rows, columns = a.columns, stride = a.ld;
  const auto is_source = [=](Index at) { return at / stride < rows && at % stride < columns; };
  const auto is_destination = [=](Index at) { return at % ldb < rows && at / ldb < columns; };
  const auto destination = [=](Index at) { return at / stride + at % stride * ldb; };
  for (Index i = 0; i < rows; ++i) {
    for (Index start = i * stride; start < i * stride + columns; ++start) {
      Index at = destination(start);
      if (is_destination(start)) {
        while (at > start && is_source(at)) at = destination(at);
        if (at != start) continue;
      }
      T carried = a.data[start];
      for (at = destination(start); at != start && is_source(at); at = destination(at))
        std::swap(carried, a.data[at]);
      a.data[at] = carried;
    }
  }
}

template <class T>
void imatcopy(const Context& context, T alpha, const Matrix<T>& a, Index ldb) {
  if (a.empty() || (a.by_columns() && ldb == a.ld && alpha == T(1) && !a.conjugated)) return;
  const KeepErrno keep;
  const Matrix<T> b{a.data, a.rows, a.columns, ldb};
  if (alpha == T(0)) {
    // Nothing is worth moving.
  } else if (a.by_columns()) {
    for (Index turn = 0; turn < a.columns && ldb != a.ld; ++turn) {
      const Index j = ldb < a.ld ? turn : a.columns - 1 - turn;
      std::memmove(&b(0, j), &a(0, j), a.rows * sizeof(T));
    }
  } else if (a.rows == a.columns && ldb == a.ld) {
    transpose_square(context, b);
  } else if (T* memory = static_cast<T*>(std::malloc(a.rows * a.columns * sizeof(T)))) {
    const Matrix<T> kept{memory, a.rows, a.columns, a.rows};
    with_crew(4 * a.rows * a.columns * kBytes<T> / kBytesPerCycle, [&] {
      omatcopy<T>(context, 1, a.conjugate(a.conjugated), kept);
      omatcopy<T>(context, alpha, kept.conjugate(a.conjugated), b);
    });
    return std::free(memory);
  } else {
    permute_in_place(a, ldb);
  }
  conjugate_and_scale(context, alpha, a.conjugated, b);
}

#define KERF_INSTANTIATE(T)                                                            \
  template void copy<T>(const Context&, const Triangle<const T>&, const Matrix<T>&);   \
  template void omatcopy(const Context&, T, const Matrix<const T>&, const Matrix<T>&); \
  template void imatcopy(const Context&, T, const Matrix<T>&, Index);                  \
  template void permute_in_place(const Matrix<T>&, Index);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
