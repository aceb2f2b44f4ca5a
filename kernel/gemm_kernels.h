// The kernels that multiply matrices, and those that pack and copy them.
//
// Every one that multiplies ends an element the same way, so that it never matters which ran:
//   x = sum                 if alpha is 1, and alpha * sum otherwise
//   c = x                   if beta is 0, and beta * c + x otherwise (fused where the set has FMA)
#pragma once

#include "kernel/scalar.h"
#include "kernel/triangle_mask.h"
#include "kernel/tuning.h"
#include "kernel/view.h"

namespace kerf {

// Which way a kernel moves through C, from one register tile to the next.
enum class Walk : char { kAcross, kDown };

// The arguments of a direct kernel, which takes any sizes and needs nothing packed:
// C = alpha * A * B + beta * C, with A of m × k and B of k × n. No size is zero.
template <class T>
struct DirectGemm {
  Index m, n, k;
  T alpha, beta;
  View<const T> a;
  View<const T> b;
  View<T> c;
  Walk walk = Walk::kAcross;
  bool conjugate_a = false, conjugate_b = false;
  // Whether the outer-product form prefetches the next tile's contiguous columns of B, and its C.
  bool prefetch_b = false, prefetch_c = false;
  // It prefetches A a_ahead elements further on, and then a_drift more at each step.
  std::int16_t a_drift = 0;
  Index a_ahead = 0;

  // Field by field: a wide copy would stall on the narrow stores that have just made the original.
  KERF_INLINE DirectGemm copy() const {
    return {.m = m,
            .n = n,
            .k = k,
            .alpha = alpha,
            .beta = beta,
            .a = a.from(0, 0),
            .b = b.from(0, 0),
            .c = c.from(0, 0),
            .walk = walk,
            .conjugate_a = conjugate_a,
            .conjugate_b = conjugate_b,
            .prefetch_b = prefetch_b,
            .prefetch_c = prefetch_c,
            .a_drift = a_drift,
            .a_ahead = a_ahead};
  }
  KERF_INLINE DirectGemm transposed() const {
    return {.m = n,
            .n = m,
            .k = k,
            .alpha = alpha,
            .beta = beta,
            .a = b.transposed(),
            .b = a.transposed(),
            .c = c.transposed(),
            .conjugate_a = conjugate_b,
            .conjugate_b = conjugate_a};
  }
};

// The arguments of a microkernel: a column of whole mr × nr tiles of C, from consecutive packed
// panels of A and one panel of B. The assembly reads it at the offsets in x86/strip_fields.inc.
template <class T>
struct Strip {
  const T* a;
  View<const T> b;
  T* c;
  Index ldc, k, tiles;
  // What to prefetch meanwhile: from `ahead` on, so many bytes further for every four steps of k,
  // and so many for every tile.
  const void* ahead;
  Index ahead_per_four_steps, ahead_per_tile;
  T alpha;
  alignas(8) T beta;
};

template <class T>
struct GemmKernels {
  using Microkernel = void(const Strip<T>&);
  using Direct = DirectGemm<T>;

  Blocking blocking;

  // These four are in outer-product form: each element is summed in the order of k.
  Microkernel* packed_b;         // B is a packed panel.
  Microkernel* strided_b;        // B has any strides.
  void (*outer)(const Direct&);  // A and C have contiguous columns.
  // For an n of 1 or 2, and an A of packed panels. Memory is then the limit, and it is faster in
  // several streams, so this takes a few panels at once. It returns how many rows it did.
  Index (*panels_abreast)(const Direct&);

  // The dot-product form: each element is summed in `lanes` interleaved parts. A has contiguous
  // rows, B has contiguous columns, and k is at least `lanes`.
  void (*dot)(const Direct&);

  // C = alpha * sums + beta * C, within the mask. C has contiguous columns, and so do the sums,
  // unless the mask is all of C.
  void (*merge)(const View<const T>& sums, Index rows, Index columns, T alpha, T beta,
                const View<T>& c, const TriangleMask& mask);
};

// For complex products that are too small or too thin to be worth packing, which makes real ones of
// the others. Both kernels are as above, but beta must be real.
template <class R>
struct GemmKernels<Complex<R>> {
  void (*outer)(const DirectGemm<Complex<R>>&);
  void (*dot)(const DirectGemm<Complex<R>>&);
  // C = alpha * (P - Q + i (S - P - Q)) + beta * C, where P, Q and S are dense, and follow one another.
  void (*merge_three)(const R* sums, Index rows, Index columns, Complex<R> alpha, R beta,
                      Complex<R>* c, Index ldc);
};

// Copies a matrix with any strides into one with contiguous columns, `ld` apart. No size is zero.
template <class T>
using CopyKernel = void(const View<const T>& from, Index rows, Index columns, T* to, Index ld);

template <class T>
struct CopyKernels {
  CopyKernel<T>* copy;
  // Copies a rows × depth matrix into panels of `width` rows, each with contiguous columns.
  void (*pack)(const View<const T>& from, Index rows, Index depth, Index width, T* to);
};

// An element a of a complex A is packed as the two columns z and i z, where z = alpha * a.
template <class R>
struct Expansion {
  Complex<R> alpha;
  bool conjugate;    // a is conjugated first.
  bool conjugate_b;  // The second column is -i z, which has the effect of conjugating B.
};

// Two real matrices with contiguous columns, which hold the parts of a complex one.
template <class R>
struct SplitParts {
  R *re, *im;
  Index ld;
};

template <class R>
struct CopyKernels<Complex<R>> {
  CopyKernel<Complex<R>>* copy;
  // Like `copy`, but each column becomes two real ones. `expand` is for A, and doubles the rows
  // too. `split` is for the transpose of B, and parts the real from the imaginary.
  void (*expand)(const View<const Complex<R>>& from, Index rows, Index columns,
                 const Expansion<R>& how, R* to, Index ld);
  void (*split)(const View<const Complex<R>>& from, Index rows, Index columns, bool conjugate,
                const SplitParts<R>& to);
};

}  // namespace kerf
