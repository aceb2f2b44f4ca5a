// The table that each kernel set fills in: all that the driver knows about a CPU.
//
// Every product kernel ends an element the same way, so that it never matters which computed it:
//   x = sum                 if alpha is 1, and alpha * sum otherwise
//   c = x                   if beta is 0, and beta * c + x otherwise (fused where the set has FMA)
#pragma once

#include "kernel/triangle_mask.h"
#include "kernel/vector_kernels.h"

namespace kerf {

// Which way a kernel moves from one register tile to the next.
enum class Walk { kAcross, kDown };

// C = alpha * A * B + beta * C, with A of m × k and B of k × n. No size is zero.
template <class T>
struct Product {
  Index m, n, k;
  T alpha, beta;
  View<const T> a, b;
  View<T> c;
  Walk walk = Walk::kAcross;
  Index a_ahead = 0;  // The outer-product form prefetches A this many elements further on.

  // Field by field: a wide copy would stall on the narrow stores that have just made the original.
  KERF_INLINE Product copy() const {
    return {m, n, k, alpha, beta, a.from(0, 0), b.from(0, 0), c.from(0, 0), walk, a_ahead};
  }
  KERF_INLINE Product transposed() const {
    return {n, m, k, alpha, beta, b.transposed(), a.transposed(), c.transposed()};
  }
};

// A column of whole mr × nr tiles of C, from consecutive packed panels of A and one panel of B.
// x86/microkernel.inc mirrors this layout.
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

// A complex element a is packed as the two columns z and i z, where z = alpha * a.
template <class R>
struct Expansion {
  Complex<R> alpha;
  bool conjugate;    // a is conjugated first.
  bool conjugate_b;  // The second column is -i z, which conjugates the other factor.
};

struct Blocking {
  Index lanes;   // Elements in a vector.
  Index mr, nr;  // The microkernel's tile.
  Index kc;      // The depth of its panels. Changing it changes the bits of results.
};

template <class T>
struct Kernels {
  Blocking blocking;

  // The outer-product form sums each element in the order of k, whatever the tile.
  void (*packed_strip)(const Strip<T>&);   // B is a packed panel.
  void (*strided_strip)(const Strip<T>&);  // B has any strides.
  void (*outer)(const Product<T>&);        // Any sizes; A and C have contiguous columns.
  // n is 1 or 2, and A is packed panels. Memory is then the limit, and it serves several streams
  // half again as fast as one. Returns how many rows it did: the last few panels are left.
  Index (*panels_abreast)(const Product<T>&);

  // The dot-product form sums each element in `lanes` interleaved parts. A has contiguous rows, B
  // has contiguous columns, and k is at least `lanes`.
  void (*dot)(const Product<T>&);

  // Copies a rows × depth matrix into panels of `width` rows, each with contiguous columns.
  void (*pack)(const View<const T>& from, Index rows, Index depth, Index width, T* to);
  // Copies a matrix with any strides into one with contiguous columns, `ld` apart.
  void (*copy)(const View<const T>& from, Index rows, Index columns, T* to, Index ld);
  // C = alpha * sums + beta * C, within the mask. C has contiguous columns, and so do the sums,
  // unless the mask is all of C.
  void (*merge)(const View<const T>& sums, Index rows, Index columns, T alpha, T beta,
                const View<T>& c, const TriangleMask& mask);

  // Like `copy`, for the factors of a complex product: each column becomes two real ones. `expand`
  // doubles the rows too, and `split` parts the real from the imaginary.
  void (*expand)(const View<const Complex<T>>& from, Index rows, Index columns,
                 const Expansion<T>& how, T* to, Index ld);
  void (*split)(const View<const Complex<T>>& from, Index rows, Index columns, bool conjugate,
                T* to, Index ld);

  RealKernels<T> vectors;
  TypedKernels<T> on_real;
  TypedKernels<Complex<T>> on_complex;
};

struct KernelSet {
  const char* name;
  Kernels<float> s;
  Kernels<double> d;

  // The kernels of T's precision.
  template <class T>
  KERF_INLINE const Kernels<Real<T>>& of() const {
    if constexpr (sizeof(Real<T>) == sizeof(float)) {
      return s;
    } else {
      return d;
    }
  }

  template <class T>
  KERF_INLINE const TypedKernels<T>& typed() const {
    if constexpr (kIsComplex<T>) {
      return of<T>().on_complex;
    } else {
      return of<T>().on_real;
    }
  }
};

}  // namespace kerf
