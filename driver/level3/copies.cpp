#include "driver/level3/copies.h"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "driver/level1/vectors.h"
#include "driver/partition.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

// A square of this side, and its transpose, stay in L1.
constexpr Index kTile = 32;

template <class T>
void scale_in_place(const KernelSet& set, Index rows, Index columns, T alpha, bool conjugated,
                    T* data, Index ld) {
  for (Index j = 0; j < columns; ++j, data += ld) {
    for (Index i = 0; kIsComplex<T> && conjugated && alpha != T(0) && i < rows; ++i)
      data[i] = conjugate(data[i]);
    Level1<T>::scale_by_beta(set, rows, alpha, {data, 1});
  }
}

template <class T>
void transpose_square(const KernelSet& set, Index order, T* data, Index ld) {
  const Partition tiles = Partition::by({0, order}, kTile, 8);
  const View<T> turned{data, ld, 1};
  T kept[kTile * kTile];
  for (Index j = 0; j < tiles.count(); ++j) {
    for (Index i = j; i < tiles.count(); ++i) {
      const Range r = tiles[i], c = tiles[j];
      copy_matrix<T>(set, turned.from(c.begin, r.begin).read_only(), c.size(), r.size(), kept,
                     kTile);
      if (i != j)
        copy_matrix<T>(set, turned.from(r.begin, c.begin).read_only(), r.size(), c.size(),
                       data + r.begin + c.begin * ld, ld);
      copy_matrix<T>(set, {kept, 1, kTile}, c.size(), r.size(), data + c.begin + r.begin * ld, ld);
    }
  }
}

}  // namespace

template <class T>
void copy_scaled(const KernelSet& set, View<const T> from, Index rows, Index columns, T alpha,
                 bool conjugated, T* to, Index ld) {
  if (rows == 0 || columns == 0) return;
  const Partition down =
      Partition::by({0, rows}, from.row_stride == 1 ? 32 * kTile : 4 * kTile, 16);
  const Partition across = Partition::by({0, columns}, kTile, 16);
  for_each_task(demand_for_traffic(2 * rows * columns * kBytes<T>), across.count(),
                [&](Index strip, int) {
                  const Range c = across[strip];
                  for (const Range r : down) {
                    T* tile = to + r.begin + c.begin * ld;
                    if (alpha != T(0))
                      copy_matrix(set, from.from(r.begin, c.begin), r.size(), c.size(), tile, ld);
                    scale_in_place(set, r.size(), c.size(), alpha, conjugated, tile, ld);
                  }
                });
}

// Each element has one place to go, so the moves form chains and cycles. A chain is followed from
// its head, which is no element's destination, and a cycle from its lowest address.
template <class T>
void permute_in_place(View<T> from, Index rows, Index columns, Index ld) {
  const Index stride = from.row_stride;
  const auto is_source = [=](Index at) { return at / stride < rows && at % stride < columns; };
  const auto is_destination = [=](Index at) { return at % ld < rows && at / ld < columns; };
  const auto destination = [=](Index at) { return at / stride + at % stride * ld; };
  for (Index i = 0; i < rows; ++i) {
    for (Index start = i * stride; start < i * stride + columns; ++start) {
      Index at = destination(start);
      if (is_destination(start)) {
        while (at > start && is_source(at)) at = destination(at);
        if (at != start) continue;
      }
      T carried = from.data[start];
      for (at = destination(start); at != start && is_source(at); at = destination(at))
        std::swap(carried, from.data[at]);
      from.data[at] = carried;
    }
  }
}

template <class T>
void copy_in_place(const KernelSet& set, View<T> from, Index rows, Index columns, T alpha,
                   bool conjugated, Index ld) {
  if (rows == 0 || columns == 0) return;
  const KeepErrno keep;
  if (alpha == T(0)) {
    // Nothing is worth moving.
  } else if (from.row_stride == 1) {
    for (Index turn = 0; turn < columns && ld != from.column_stride; ++turn) {
      const Index j = ld < from.column_stride ? turn : columns - 1 - turn;
      std::memmove(from.data + j * ld, from.at(0, j), rows * sizeof(T));
    }
  } else if (rows == columns && ld == from.row_stride) {
    transpose_square(set, rows, from.data, ld);
  } else if (T* copy = static_cast<T*>(std::malloc(rows * columns * sizeof(T)))) {
    copy_scaled<T>(set, from.read_only(), rows, columns, 1, false, copy, rows);
    copy_scaled<T>(set, {copy, 1, rows}, rows, columns, 1, false, from.data, ld);
    std::free(copy);
  } else {
    permute_in_place(from, rows, columns, ld);
  }
  scale_in_place(set, rows, columns, alpha, conjugated, from.data, ld);
}

#define KERF_INSTANTIATE(T)                                                                     \
  template void copy_scaled(const KernelSet&, View<const T>, Index, Index, T, bool, T*, Index); \
  template void copy_in_place(const KernelSet&, View<T>, Index, Index, T, bool, Index);         \
  template void permute_in_place(View<T>, Index, Index, Index);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
