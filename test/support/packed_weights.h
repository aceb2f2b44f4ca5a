// An operand packed into a buffer of exactly the advertised size, with a read-only address.
#pragma once

#include "test/support/gemm_call.h"

namespace kerf::test {

template <class T>
class PackedWeights {
 public:
  PackedWeights(const GemmCall& g, CBLAS_IDENTIFIER which, const Dense<T>& values, double alpha)
      : buffer_(CBLAS(gemm_pack_get_size)(which, g.m, g.n, g.k), true,
                g.placement.gap * sizeof(T)) {
    const CBLAS_TRANSPOSE trans = which == CblasAMatrix ? g.transa() : g.transb();
    const Fenced<T> source(values, g.by_columns(trans), g.spare, g.placement);
    CBLAS(gemm_pack)
    (g.layout(), which, trans, g.m, g.n, g.k, T(alpha), source.read_only(), source.ld(),
     reinterpret_cast<T*>(buffer_.writable()));
  }

  const T* data() const { return reinterpret_cast<const T*>(buffer_.read_only()); }

 private:
  Fence buffer_;
};

// Either packed operand may be null, and is then taken from `data`.
template <class T>
Dense<T> compute(const GemmCall& g, const GemmData<T>& data, const T* packed_a, const T* packed_b) {
  const GemmOperands<T> x(g, data);
  CBLAS(gemm_compute)
  (g.layout(), packed_a != nullptr ? int{CblasPacked} : g.transa(),
   packed_b != nullptr ? int{CblasPacked} : g.transb(), g.m, g.n, g.k,
   packed_a != nullptr ? packed_a : x.a.read_only(), packed_a != nullptr ? 0 : x.a.ld(),
   packed_b != nullptr ? packed_b : x.b.read_only(), packed_b != nullptr ? 0 : x.b.ld(), T(g.beta),
   x.c.data(), x.c.ld());
  return x.c.result();
}

}  // namespace kerf::test
