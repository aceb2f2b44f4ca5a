// The fixed buffers that a kernel set's tiles must fit. Each set checks them as it is compiled.
#pragma once

#include "kernel/tuning.h"

namespace kerf {

// The largest buffer that a call puts on the stack, which may have only 64 KiB. A product can be
// computed in this much when there is no other memory.
constexpr Index kStackBytes = 32 << 10;

template <class T>
struct alignas(kCacheLine) StackBuffer {
  T data[kStackBytes / sizeof(T)];
};

// k is cut at multiples of this, so that parts of a contiguous line start on whole cache lines.
constexpr Index kDepthUnit = 16;

// The most words of a narrow type that are summed at once, and so the depth of its packed weights.
// Short of memory, the stack holds a vector's rows of them, and a tile's widened columns of B.
constexpr Index kNarrowDepth = 192;

// syrk and its relatives compute the tiles that C's diagonal crosses in a buffer of this size.
constexpr Index kDiagonalBufferRows = 112, kDiagonalBufferColumns = 8;

// gemm_pack_get_size pads each column of a packed operand by this much, whatever the set.
constexpr Index kWidestPanelBytes = 192;

// The most coordinates of a point, which is the short side of a matrix that is few by long.
constexpr int kMostCoordinates = 7;

// The largest triangle, in real numbers, that trsm and trmm may hand to their panel kernel.
constexpr Index kLargestTrianglePanel = 128;

// The same for the kernels of LU and of Cholesky's factorization.
constexpr Index kWidestLuPanel = 96, kLargestCholeskyPanel = 64;

// The same for a panel of sytrf.
constexpr Index kWidestIndefinitePanel = 64;

// The largest order, in elements, for the kernel of a small square's LU.
constexpr Index kLargestSmallLu = 32;

// The largest square, in real numbers, that LAPACK keeps on the stack beside a StackBuffer.
constexpr Index kLargestSquare = 32;

// The same for the square of a small syr2k, in bytes.
constexpr Index kRank2kSquareBytes = 13 << 10;

// The largest order at which divide and conquer may stop halving.
constexpr Index kLargestLeaf = 15;

template <class T, Blocking kBlocking>
consteval Blocking checked_blocking() {
  constexpr Index kMr = kBlocking.mr, kNr = kBlocking.nr, kKc = kBlocking.kc;
  static_assert(kMr % kBlocking.lanes == 0 && kMr % 2 == 0,
                "a tile must hold whole vectors, and whole complex numbers");
  static_assert(kKc % kDepthUnit == 0 && kBlocking.lanes <= kDepthUnit,
                "kc must be a multiple of kDepthUnit, and a vector no longer than that");
  static_assert(kNr <= kDiagonalBufferColumns, "nr exceeds kDiagonalBufferColumns");
  // A complex diagonal falls two rows in each column, and may enter a tile at its last row.
  static_assert(round_up(kMr - 1 + 2 * kDiagonalBufferColumns, kMr) <= kDiagonalBufferRows,
                "the tiles that a diagonal crosses exceed kDiagonalBufferRows");
  static_assert(kMr * kBytes<T> <= kWidestPanelBytes, "mr exceeds kWidestPanelBytes");
  // The least that can be packed at once is one complex row of A, and two columns of B.
  static_assert(4 * kKc * kBytes<T> <= kStackBytes, "kc is too deep for kStackBytes");
  return kBlocking;
}

// kPanelBytes is the length of a column in the triangular kernel's tallest panel.
template <Tuning kTuning, Index kPanelBytes>
consteval Tuning checked_tuning() {
  constexpr Index kOrder = max(kTuning.triangle_panel, kTuning.triangle_panel_for_few_rows);
  static_assert(kOrder * kPanelBytes <= kStackBytes, "a triangle's panel exceeds kStackBytes");
#define KERF_TUNED(name, usual, calls, least, most) \
  static_assert(kTuning.name >= (least) && kTuning.name <= (most), #name " is out of its range");
#include "kernel/tuning/fields.inc"
#undef KERF_TUNED
  return kTuning;
}

}  // namespace kerf
