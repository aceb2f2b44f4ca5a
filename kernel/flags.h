// The BLAS's words for how a matrix is stored, with CBLAS's values.
#pragma once

#include "kernel/index.h"

namespace kerf {

enum class Layout : int { kRowMajor = 101, kColumnMajor };
// The part of a matrix that counts. kAll is Kerf's own: no caller can pass it.
enum class Uplo : int { kAll = 0, kUpper = 121, kLower };
// With kUnit, the diagonal is taken to be all ones, and is not read.
enum class Diag : int { kNonUnit = 131, kUnit };

// What is done with a triangle: trmv and trmm multiply by it, and trsv and trsm by its inverse.
enum class Side : int { kLeft = 141, kRight };
enum class Direction : int { kForward = 171, kBackward };
enum class Operation { kMultiply, kSolve };

KERF_INLINE constexpr Layout transposed(Layout layout) {
  constexpr int kBothLayouts =
      static_cast<int>(Layout::kRowMajor) ^ static_cast<int>(Layout::kColumnMajor);
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a flag may hold any int.
  return Layout{static_cast<int>(layout) ^ kBothLayouts};
}

KERF_INLINE constexpr Uplo transposed(Uplo uplo) {
  return uplo == Uplo::kAll ? uplo : uplo == Uplo::kLower ? Uplo::kUpper : Uplo::kLower;
}

}  // namespace kerf
