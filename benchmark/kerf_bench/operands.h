// Where the arrays of a call lie in memory, and which calls can be given arrays at all.
#pragma once

#include <algorithm>

#include "call.h"

namespace kerf::bench {

// An array, seen as a stored column-major matrix of which the routine uses either itself or its
// transpose. A vector is stored as one row, with its increment as the leading dimension.
struct Operand {
  std::string_view name, structure;
  Element element;
  Index rows = 1, columns = 1;
  Index below = 0, above = 0;  // The diagonals that hold data, beside the main one.
  bool is_number = false, is_band = false, is_packed = false, is_triangle = false;
  bool is_transposed = false, is_conjugated = false, is_reversed = false, is_output = false;
  std::string ld_name;
  Index ld = 1;
  Index copies = 1, stride = 0;  // In a batch.
  Index start = 0;               // In bytes.

  bool is(std::string_view kind) const { return structure.starts_with(kind); }
  bool holds(Index i, Index j) const { return i - j <= below && j - i <= above; }
  Index least_ld() const { return std::max<Index>(1, is_band ? below + above + 1 : rows); }
  // The elements of one copy, from the first to the last.
  Index extent() const { return is_packed ? rows * (rows + 1) / 2 : ld * columns + (ld == 0); }

  Index byte_of(Index copy, Index i, Index j) const {
    const Index position = is_band      ? above + i - j + j * ld
                           : !is_packed ? i + j * ld
                           : above == 0 ? i + j * (2 * rows - j - 1) / 2
                                        : i + j * (j + 1) / 2;
    return start + (copy * stride + position) * element.bytes();
  }

  // Visits (copy, i, j) for all that is stored, with the unused triangle of a full matrix.
  template <class Visit>
  void for_each_stored(Visit visit) const {
    const bool is_full = !is_band && !is_packed;
    for (Index copy = 0; copy < copies; ++copy)
      for (Index j = 0; j < columns; ++j) {
        const Index end = is_full ? rows : std::min(rows, j + below + 1);
        for (Index i = is_full ? 0 : std::max<Index>(0, j - above); i < end; ++i) visit(copy, i, j);
      }
  }
};

struct Operands {
  // Each array starts so many bytes after the start of a cache line.
  explicit Operands(Call of, Index misalignment = 0);
  const Operand* find(std::string_view name) const;

  Call call;
  std::vector<Operand> arrays;
  Index bytes;
  // For LAPACK, a copy of each array lies so many bytes further on, where no library writes.
  Index originals = 0;
};

// Why a call cannot be replayed; or empty, if it can.
std::string obstacle_to(const Call& call);

}  // namespace kerf::bench
