// An operand packed once for many products. After packing it is only ever read.
#pragma once

#include "driver/gemm/narrow/operand.h"

namespace kerf {

// What a buffer was packed for. The operand is A, or the transpose of B: rows × k.
struct PackedFor {
  const Context* context;
  Index role;  // Which argument of which type and layout; the interface's to define.
  Index rows, k;
};

// Enough for any kernel set, and any address of the buffer. A size too large to count is 2^63,
// which no allocator grants, and which does not wrap round if a caller adds to it.
std::size_t prepacked_bytes(Index rows, Index k, Index element_bytes);

template <class T>
void prepack(const PackedFor& purpose, T alpha, const Matrix<const T>& from, T* buffer);
void prepack(const PackedFor& purpose, const NarrowOperand& from, void* buffer);

enum class Mismatch { kNone, kNotPacked, kOtherSet, kOtherShape };

// Checks the buffer at the operand's address against its purpose. If all is well, makes `operand`
// its panels, and scales `alpha`.
template <class T>
Mismatch open_prepacked(const PackedFor& purpose, Operand<T>& operand, T& alpha);
Mismatch open_prepacked(const PackedFor& purpose, NarrowOperand& operand);

}  // namespace kerf
