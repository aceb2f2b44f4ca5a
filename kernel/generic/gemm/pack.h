// Copying, transposing and packing matrices, a vector at a time.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/generic/simd/points.h"
#include "kernel/generic/simd/rows.h"
#include "kernel/limits.h"

namespace kerf::KERF_SET {

// A piece from the row in `lane`, and one from each row a whole number of pieces further on.
template <class V, class Rows, class T>
KERF_INLINE V gather_pieces(Rows rows, const T* from, Index stride, int lane) {
  if constexpr (sizeof(V) == kPieceBytes) {
    return load<V>(from + rows.row(0, lane) * stride);
  } else {
    return join(gather_pieces<Half<V>>(rows, from, stride, lane),
                gather_pieces<Half<V>>(rows, from, stride, lane + kLanesOf<V> / 2));
  }
}

// Copies as many rows as one vector holds from a matrix whose rows are contiguous, a piece's worth
// of columns at a time. With kPrefetch it fetches the rows two vectors further down meanwhile.
template <bool kPrefetch = false, class T, class Rows, class Put>
KERF_INLINE void transpose_rows(Rows rows, const T* from, Index stride, Index columns, T* to,
                                Index ld, Put put) {
  using V = typename Rows::V;
  constexpr int kPiece = kPieceLanes<T>;
  const T* const last = from + columns - kPiece;
  T* const last_to = to + (columns - kPiece) * ld;
  for (Index turn = 0;; ++turn) {
    keep_in_one_register(from);
    V v[kPiece];
    KERF_UNROLL
    for (int i = 0; i < kPiece; ++i) v[i] = gather_pieces<V>(rows, from, stride, i);
    transpose_pieces(v);
    KERF_UNROLL
    for (V column : v) {
      put(to, column);
      to += ld;
      keep_in_one_register(to);
    }
    if (kPrefetch && turn % (kCacheLine / kPieceBytes) == 0) {
      const T* next = from + 2 * Rows::kWidth * stride;
      keep_in_one_register(next);
      KERF_UNROLL
      for (int i = 0; i < Rows::kWidth; ++i) __builtin_prefetch(next + rows.row(0, i) * stride);
    }
    if (from == last) return;
    from += kPiece;
    if (from > last) {  // The last columns overlap backwards.
      from = last;
      to = last_to;
    }
  }
}

template <bool kPrefetch = false, class T, class Rows>
KERF_INLINE void transpose_rows(Rows rows, const T* from, Index stride, Index columns, T* to,
                                Index ld) {
  transpose_rows<kPrefetch>(rows, from, stride, columns, to, ld,
                            [rows](T* column, typename Rows::V v) { rows.put(column, 0, v); });
}

template <class T, int... kLane>
KERF_INLINE Simd<T, sizeof...(kLane)> gather(const T* from, Index stride,
                                             std::integer_sequence<int, kLane...> /*lanes*/) {
  return Simd<T, sizeof...(kLane)>{load<T>(from + kLane * stride)...};
}

template <class T>
void copy_elements(View<const T> from, Index rows, Index columns, T* to, Index ld) {
  constexpr int kPiece = kPieceLanes<T>;
  for (Index j = 0; j < columns; ++j, to += ld) {
    const T* element = from.at(0, j);
    Index i = 0;
    for (; i + kPiece <= rows; i += kPiece, element += kPiece * from.row_stride)
      store(to + i, gather(element, from.row_stride, std::make_integer_sequence<int, kPiece>()));
    for (; i < rows; ++i, element += from.row_stride) store(to + i, load<T>(element));
  }
}

template <class T, class Rows>
void copy_few_rows(const View<const T>& from, Index height, Index columns, T* to, Index ld) {
  const Rows rows(height);
  if (from.row_stride == 1 || Rows::kWidth == 1) {
    const T* first = from.data;
    const Index stride = from.column_stride;
    for (Index j = 0; j < columns; ++j) {
      __builtin_prefetch(add_bytes(first + j * stride, 2 * kCacheLine));  // The rows that follow.
      rows.put(to + j * ld, 0, rows.get(first + j * stride, 0));
    }
  } else if constexpr (Rows::kWidth > 1) {
    transpose_rows(rows, from.data, from.row_stride, columns, to, ld);
  }
}

template <class T, int kColumns>
void part_rows(const T* from, Index stride, Index rows, T* to, Index ld) {
  for (Index next = 0; next < rows; next += kLanes<T>) {
    Index i = min(next, rows - kLanes<T>);
    keep_in_one_register(i);
    typename Wide<T>::V columns[kColumns];
    get_rows(from + i * stride, stride, columns);
    put_points<T>(columns, {to + i, 1, ld});
  }
}

// Copies a matrix of short contiguous rows, and says whether it was one.
template <class T>
KERF_INLINE bool copied_as_points(const View<const T>& from, Index rows, Index columns, T* to,
                                  Index ld) {
  static constexpr auto kKernels =
      table_by_size<kMostCoordinates>([]<int kColumns>() { return &part_rows<T, kColumns>; });
  if (columns > kMostCoordinates || rows < kLanes<T> || from.row_stride == 1 ||
      (from.column_stride != 1 && columns != 1))
    return false;
  kKernels.entries[columns - 1](from.data, from.row_stride, rows, to, ld);
  return true;
}

template <class T>
void copy(const View<const T>& from, Index rows, Index columns, T* to, Index ld) {
  constexpr Index kWidth = kLanes<T>;
  if (copied_as_points(from, rows, columns, to, ld)) return;
  const bool by_columns = from.row_stride == 1;
  if (!by_columns && (from.column_stride != 1 || columns < kPieceLanes<T>))
    return copy_elements<T>({from.data, from.row_stride, from.column_stride}, rows, columns, to,
                            ld);
  if (rows <= kWidth) {
    static constexpr auto kFewRows =
        table_by_size<kWidth>([]<int kRows>() { return &copy_few_rows<T, RowsFor<T, kRows>>; });
    return kFewRows.entries[rows - 1](from, rows, columns, to, ld);
  }
  if (by_columns) {
    for (Index j = 0; j < columns; ++j, to += ld) {
      const T* column = from.at(0, j);
      for (Index i = 0; i < rows - kWidth; i += kWidth) store(to + i, load<Simd<T>>(column + i));
      store(to + rows - kWidth, load<Simd<T>>(column + rows - kWidth));
    }
    return;
  }
  const T* first = from.data;
  const Index stride = from.row_stride;
  for (Index next = 0; next < rows; next += kWidth) {
    const Index i = min(next, rows - kWidth);
    transpose_rows(WholeVectors<T, 1>(kWidth), first + i * stride, stride, columns, to + i, ld);
  }
}

// Packs whole panels from a matrix whose columns are contiguous. It takes a few columns at a time
// from top to bottom, which both reads and writes whole cache lines in long runs.
template <class T, int kWidth>
void pack_columns(View<const T> from, Index panels, Index depth, T* to) {
  using Rows = RowsFor<T, kWidth>;
  constexpr Index kGroup = 8;
  const Rows rows(kWidth);
  const Index stride = from.column_stride;
  for (Index first = 0; first < depth; first += kGroup) {
    const Index count = min(kGroup, depth - first);
    for (Index panel = 0; panel < panels; ++panel) {
      const T* column = from.at(0, first) + panel * kWidth;
      T* packed = to + (panel * depth + first) * kWidth;
      for (Index j = 0; j < count; ++j, column += stride, packed += kWidth) {
        KERF_UNROLL
        for (Index line = 0; line < kWidth * kBytes<T>; line += kCacheLine)
          __builtin_prefetch(add_bytes(column + kGroup * stride, line));
        KERF_UNROLL
        for (int i = 0; i < Rows::kVectors; ++i) rows.put(packed, i, rows.get(column, i));
      }
    }
  }
}

// Packs whole panels from a matrix whose rows are contiguous.
template <class T, int kWidth>
void pack_rows(View<const T> from, Index panels, Index depth, T* to) {
  constexpr int kEach = min(kWidth, kLanes<T>);
  for (Index panel = 0; panel < panels; ++panel) {
    for (Index next = 0; next < kWidth; next += kEach) {
      const Index i = min(next, kWidth - kEach);
      transpose_rows<true>(RowsFor<T, kEach>(kEach), from.at(panel * kWidth + i, 0),
                           from.row_stride, depth, to + panel * kWidth * depth + i, kWidth);
    }
  }
}

// Returns how many rows it packed.
template <class T, int kWidth>
Index pack_whole_panels(const View<const T>& from, Index rows, Index depth, T* to) {
  if (from.row_stride == 1) {
    pack_columns<T, kWidth>(from, rows / kWidth, depth, to);
  } else if (from.column_stride == 1 && depth >= kPieceLanes<T>) {
    pack_rows<T, kWidth>(from, rows / kWidth, depth, to);
  } else {
    return 0;
  }
  return round_down(rows, kWidth);
}

template <class T, int kMr, int kNr>
void pack(const View<const T>& from, Index rows, Index depth, Index width, T* to) {
  Index done = 0;
  if (width == kMr) done = pack_whole_panels<T, kMr>(from, rows, depth, to);
  if (width == kNr && kNr != kMr) done = pack_whole_panels<T, kNr>(from, rows, depth, to);
  for (; done < rows; done += width)
    copy(from.from(done, 0), min(width, rows - done), depth, to + done * depth, width);
}

}  // namespace kerf::KERF_SET
