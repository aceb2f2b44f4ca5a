// Level 1. Short contiguous vectors go straight to a kernel; the rest is out of line.
#pragma once

#include <cmath>
#include <limits>

#include "kernel/gemm_kernels.h"

namespace kerf {

// Up to here a second thread cannot pay, and a sum is not cut into chunks.
constexpr Index kShortBytes = 128 << 10;

// For any n above 0 and any strides, 0 included.
template <class T>
struct Level1 {
  using R = Real<T>;
  using In = Strided<const T>;
  using Out = Strided<T>;

  static void axpy(const KernelSet& set, Index n, T alpha, In x, Out y);
  // With alpha 0, x is not read; with beta 0, y is not.
  static void axpby(const KernelSet& set, Index n, T alpha, In x, T beta, Out y);
  static void scal(const KernelSet& set, Index n, T alpha, Out x);
  // Like scal, but a beta of 0 does not read y.
  static void scale_by_beta(const KernelSet& set, Index n, T beta, Out y);
  static void copy(Index n, In x, Out y);
  static void swap(const KernelSet& set, Index n, Out x, Out y);
  static void rotate(const KernelSet& set, Index n, Out x, Out y, const Rotation<R>& rotation);

  static T dot(const KernelSet& set, Index n, In x, In y, bool conjugate_x);
  static R asum(const KernelSet& set, Index n, In x);
  static R nrm2(const KernelSet& set, Index n, In x);
  // As the kernel of that name.
  static Index iamax(const KernelSet& set, Index n, In x);

  // The norm of x, given the sum of its squares within SquareLimits.
  KERF_INLINE static R norm_from(R sum, Index n, In x) {
    using Limits = SquareLimits<R>;
    constexpr R kNegligible =
        32 * Limits::kLeast * Limits::kLeast / std::numeric_limits<R>::epsilon();
    if (sum > static_cast<R>(n) * kNegligible && sum < Limits::kMost * Limits::kMost) [[likely]]
      return std::sqrt(sum);
    return careful_nrm2(n, {x.data, x.stride});
  }

 private:
  [[gnu::noinline]] static R careful_nrm2(Index n, In x);
};

double dot_in_double(const KernelSet& set, Index n, Strided<const float> x, Strided<const float> y);

}  // namespace kerf
