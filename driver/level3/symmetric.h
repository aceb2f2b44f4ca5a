// Every level-3 product but trmm, for all four types, as a real problem for the one engine.
#pragma once

#include "driver/gemm/pack_format.h"
#include "kernel/triangle_mask.h"

namespace kerf {

template <class T>
struct Input {
  View<const T> view;
  bool conjugated = false;
  Symmetry symmetry = Symmetry::kNone;
  bool lower = false;  // With a symmetry, the triangle of `view` that is stored.

  Input transposed() const { return {view.transposed(), conjugated, symmetry, !lower}; }
};

// C = alpha * A * B + beta * C, in a part of C. Sizes may be 0. Every view has one stride of 1.
template <class T>
void multiply(const KernelSet& set, Index m, Index n, Index k, T alpha, const Input<T>& a,
              const Input<T>& b, T beta, const View<T>& c, Part part = Part::kAll);

// About how long one core takes for a general product.
template <class T>
Index cycles_for(const KernelSet& set, Index m, Index n, Index k) {
  return saturating_product(m * n, k * kParts<T> * kParts<T>) / (2 * set.of<T>().blocking.lanes);
}

}  // namespace kerf
