// A warp's kRows × kColumns of sums, in registers: by plain FP32 multiply-adds for float, and on
// the tensor cores for double. Each step loads its operands from the panels, and then multiplies
// them.
#pragma once

#include "kernel/cuda/primitives.h"

namespace kerf::cuda {

template <class T, int kRows, int kColumns>
class WarpTile;

// The lanes stand 8 × 4, and each has a square of 4 × 4 in every 32 × 16.
template <int kRows, int kColumns>
class WarpTile<float, kRows, kColumns> {
  using Four = Pack<float, 4>;
  static constexpr int kDown = kRows / 32, kAcross = kColumns / 16;

 public:
  static constexpr int kStep = 1, kSumsPadding = 4;

  struct Operands {
    Four a[kDown], b[kAcross];
  };

  // Where this lane's first operands lie, in a panel of A and of B.
  KERF_ON_GPU static Place start_in_a() { return {row(), 0}; }
  KERF_ON_GPU static Place start_in_b() { return {0, column()}; }

  template <class A, class B>
  KERF_ON_GPU static Operands load(const float* a, const float* b) {
    Operands operands;
    KERF_UNROLL
    for (int i = 0; i < kDown; ++i)
      operands.a[i] = *reinterpret_cast<const Four*>(a + A::at(32 * i, 0));
    KERF_UNROLL
    for (int j = 0; j < kAcross; ++j)
      operands.b[j] = *reinterpret_cast<const Four*>(b + B::at(16 * j, 0));
    return operands;
  }

  // To and fro, so that each multiply-add shares an operand with the last, in the reuse cache.
  KERF_ON_GPU void multiply(const Operands& x) {
    KERF_UNROLL
    for (int i = 0; i < 4 * kDown; ++i) {
      KERF_UNROLL
      for (int turn = 0; turn < 4 * kAcross; ++turn) {
        const int j = i % 2 == 0 ? turn : 4 * kAcross - 1 - turn;
        sums_[j][i] = std::fma(x.a[i / 4].at[i % 4], x.b[j / 4].at[j % 4], sums_[j][i]);
      }
    }
  }

  // `to` has contiguous columns.
  KERF_ON_GPU void store(float* to, int pitch) const {
    KERF_UNROLL
    for (int j = 0; j < 4 * kAcross; ++j) {
      KERF_UNROLL
      for (int i = 0; i < kDown; ++i) {
        const float* s = sums_[j] + 4 * i;
        float* const place = to + (column() + j / 4 * 16 + j % 4) * pitch + row() + 32 * i;
        // Adding 0 frees the sums from lying in the registers that a wide store needs. There they
        // share a bank with their elements of A, which costs a twentieth of the speed.
        *reinterpret_cast<Four*>(place) = {s[0] + 0, s[1] + 0, s[2] + 0, s[3] + 0};
      }
    }
  }

 private:
  // In Z order. A 16-byte load takes half as long if lanes 1 or 2 apart read the same address.
  KERF_ON_GPU static int row() { return 4 * ((thread_index() & 1) | (thread_index() >> 1 & 6)); }
  KERF_ON_GPU static int column() {
    return 4 * ((thread_index() >> 1 & 1) | (thread_index() >> 3 & 2));
  }

  float sums_[4 * kAcross][4 * kDown] = {};
};

template <int kRows, int kColumns>
class WarpTile<double, kRows, kColumns> {
  static constexpr int kDown = kRows / 16, kAcross = kColumns / 8;

 public:
  static constexpr int kStep = 4, kSumsPadding = 2;

  struct Operands {
    double a[kDown][2], b[kAcross];
  };

  KERF_ON_GPU static Place start_in_a() { return place_in_a(lane(), 0); }
  KERF_ON_GPU static Place start_in_b() { return place_in_b(lane()); }

  template <class A, class B>
  KERF_ON_GPU static Operands load(const double* a, const double* b) {
    Operands operands;
    KERF_UNROLL
    for (int i = 0; i < 2 * kDown; ++i) operands.a[i / 2][i % 2] = a[A::at(8 * i, 0)];
    KERF_UNROLL
    for (int j = 0; j < kAcross; ++j) operands.b[j] = b[B::at(8 * j, 0)];
    return operands;
  }

  KERF_ON_GPU void multiply(const Operands& x) {
    KERF_UNROLL
    for (int i = 0; i < kDown; ++i) {
      KERF_UNROLL
      for (int j = 0; j < kAcross; ++j) mma(sums_[i][j], x.a[i], x.b[j]);
    }
  }

  KERF_ON_GPU void store(double* to, int pitch) const {
    KERF_UNROLL
    for (int tile = 0; tile < kDown * kAcross; ++tile) {
      const int i = tile % kDown, j = tile / kDown;
      KERF_UNROLL
      for (int r = 0; r < 4; ++r) {
        const Place place = place_in_c(lane(), r);
        to[(place.column + 8 * j) * pitch + place.row + 16 * i] = sums_[i][j][r];
      }
    }
  }

 private:
  KERF_ON_GPU static int lane() { return thread_index() % kWarp; }

  double sums_[kDown][kAcross][4] = {};
};

}  // namespace kerf::cuda
