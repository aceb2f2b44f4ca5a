// The sizes that a kernel set chooses. They change how results round, so they never follow the
// caches or the thread count.
#pragma once

#include "kernel/index.h"

namespace kerf {

// For the products of one type.
struct Blocking {
  Index lanes;   // Elements in a SIMD vector.
  Index mr, nr;  // The rows and columns of the microkernel's tile.
  Index kc;      // The depth of its packed panels.
};

// Where the recursive algorithms stop and call a kernel. Orders count real numbers, so a complex
// matrix gets half. Tests shrink them, so that small matrices reach every branch.
struct Tuning {
  // trsm and trmm halve a triangle until it has at most this order.
  Index triangle_panel = 128;
  // A B with few rows leaves the panel kernel's lanes idle, so more of the work is left to gemm.
  Index triangle_panel_for_few_rows = 48;

  // LAPACK does without the kernels up to this order, or to the limits in driver/lapack/tiny.h.
  Index tiny_order = 12;

  // LU halves its columns until there are this few,
  Index lu_panel = 16;
  // or until they take no more bytes than this, and so stay in L1.
  Index lu_panel_bytes = 36 << 10;
  // Cholesky's factorization halves a matrix until it has at most this order,
  Index cholesky_panel = 64;
  // and so do the inverse of a triangle and the product of two.
  Index inverse_panel = 32;

  // Factorizations of at least this order go from left to right in panels, so that threads can
  // look ahead.
  Index look_ahead_order = 192;
  // The least and the most columns in such a panel, for LU and Cholesky.
  Index narrowest_panel = 48, widest_panel = 192;

  // Reflectors are gathered into blocks of this many, which gemm applies,
  Index reflector_block = 32;
  // if they have at least this many rows, and as many columns to apply to. Otherwise a kernel does
  // it.
  Index reflector_block_order = 128;

  // A pass of sytrd or gebrd is cut into slices of at least this size, for threads to take.
  Index reduction_slice_bytes = 128 << 10;
  // The sums of such a slice take at most this much, so that the stack can hold them.
  Index reduction_sums_bytes = 32 << 10;
};

}  // namespace kerf
