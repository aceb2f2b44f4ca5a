// The kernels at the bottom of recursive algorithms, which finish a small panel in registers.
#pragma once

#include "kernel/flags.h"
#include "kernel/scalar.h"
#include "kernel/view.h"

namespace kerf {

// The triangle U of the kernel below. It is always upper, and on the right: any other becomes one
// of these when its strides are exchanged or negated.
template <class T>
struct PanelTriangle {
  View<const T> view;
  Index order;
  bool conjugated;
  const T* diagonal;  // Conjugated already, and for a solve inverted. Null if it is all ones.
  Real<T> alpha;
};

template <class T>
struct PanelKernels {
  Index lanes;         // Elements of T in a SIMD vector.
  Index most_vectors;  // The most SIMD vectors that a column of X may take.

  // X = alpha * X * U, or alpha * X * inverse(U). Each column of X fills so many `vectors`,
  // followed if complex by as much spare room. The next column is `step` elements further.
  void (*trxm)(const PanelTriangle<T>& u, Operation operation, T* x, Index step, Index vectors);
};

}  // namespace kerf
