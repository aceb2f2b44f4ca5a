// The neon set's microkernel. B is never broadcast: each multiply-add takes one lane of it.
#pragma once

#include "kernel/generic/gemm/outer.h"

namespace kerf::neon {

// B may be a vector, or a scalar as lane 0. As assembly, since the compiler would turn a lane that
// three vectors share into a broadcast, which takes a turn in the multiply-add pipes.
template <int kLane, class V, class B>
KERF_INLINE void multiply_add_by_lane(V a, B b, V& sum) {
  if constexpr (std::is_same_v<Lane<V>, float>) {
    asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sum) : "w"(a), "w"(b), "i"(kLane));
  } else {
    asm volatile("fmla %0.2d, %1.2d, %2.d[%3]" : "+w"(sum) : "w"(a), "w"(b), "i"(kLane));
  }
}

// The compiler pairs loads only now and then, and Neoverse N1 has no room for single ones.
template <int kFirst, class T>
KERF_INLINE void load_two_vectors(const T* from, Simd<T>& first, Simd<T>& second) {
  asm volatile("ldp %q0, %q1, [%2, %3]"
               : "=w"(first), "=w"(second)
               : "r"(from), "i"(kFirst * kVectorBytes)
               : "memory");
}

template <int kCount, class Body>
KERF_INLINE void for_constants(Body body) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
    (body.template operator()<kIndex>(), ...);
  }
  (std::make_integer_sequence<int, kCount>());
}

// A tile's 24 sums. Two steps of A take six more registers, which leaves two for B.
template <class T>
struct Tile {
  using V = Simd<T>;
  static constexpr Index kMr = Index{kTileVectors} * kLanes<T>;

  V sums[kTileColumns][kTileVectors];

  template <int kLane, class B>
  KERF_INLINE void add_to_column(int j, const V* a, B b) {
    KERF_UNROLL
    for (int i = 0; i < kTileVectors; ++i) multiply_add_by_lane<kLane>(a[i], b, sums[j][i]);
  }

  // One step, from a contiguous row of B.
  KERF_INLINE void add_row(const V* a, const T* row) {
    for_constants<kTileColumns / kLanes<T> / 2>([&]<int kPair>() __attribute__((always_inline)) {
      V b[2];
      load_two_vectors<2 * kPair>(row, b[0], b[1]);
      for_constants<2 * kLanes<T>>([&]<int kColumn>() __attribute__((always_inline)) {
        add_to_column<kColumn % kLanes<T>>(2 * kLanes<T> * kPair + kColumn, a,
                                           b[kColumn / kLanes<T>]);
      });
    });
  }

  KERF_INLINE static void load_two_steps(const T* a, V (&x)[2 * kTileVectors]) {
    for_constants<kTileVectors>([&]<int kPair>() __attribute__((always_inline)) {
      load_two_vectors<2 * kPair>(a, x[2 * kPair], x[2 * kPair + 1]);
    });
  }

  // The two main loops take two steps at a time, so `depth` is even.
  KERF_INLINE void add_by_rows(const T* a, View<const T> b, Index depth, const char* ahead,
                               Index ahead_step) {
    const T *even = b.data, *odd = b.at(1, 0);
    for (const T* end = a + depth * kMr; a != end; a += 2 * kMr) {
      V x[2 * kTileVectors];
      load_two_steps(a, x);
      add_row(x, even);
      add_row(x + kTileVectors, odd);
      __builtin_prefetch(ahead, 0, 2);
      ahead += ahead_step;
      even += 2 * b.row_stride;
      odd += 2 * b.row_stride;
      keep_in_one_register(odd);
    }
  }

  KERF_INLINE void add_by_columns(const T* a, View<const T> b, Index depth) {
    const T* columns[kTileColumns];
    KERF_UNROLL
    for (int j = 0; j < kTileColumns; ++j) {
      columns[j] = b.at(0, j);
      keep_in_one_register(columns[j]);
    }
    for (Index at = 0; at != depth * kBytes<T>; at += 2 * kBytes<T>, a += 2 * kMr) {
      V x[2 * kTileVectors];
      load_two_steps(a, x);
      keep_in_one_register(at);
      KERF_UNROLL
      for (int j = 0; j < kTileColumns; j += 2) {
        const auto left = in_order(load<Simd<T, 2>>(add_bytes(columns[j], at)));
        // N1 dispatches three operations at once, and a load is two, so one goes between.
        multiply_add_by_lane<0>(x[0], left, sums[j][0]);
        const auto right = in_order(load<Simd<T, 2>>(add_bytes(columns[j + 1], at)));
        multiply_add_by_lane<0>(x[1], left, sums[j][1]);
        multiply_add_by_lane<0>(x[2], left, sums[j][2]);
        add_to_column<0>(j + 1, x, right);
        add_to_column<1>(j, x + kTileVectors, left);
        add_to_column<1>(j + 1, x + kTileVectors, right);
      }
    }
  }

  KERF_INLINE void add_step(const T* a, const T* b, Index stride) {
    const V x[] = {load<V>(a), load<V>(a + kLanes<T>), load<V>(a + 2 * kLanes<T>)};
    KERF_UNROLL
    for (int j = 0; j < kTileColumns; ++j) add_to_column<0>(j, x, b[j * stride]);
  }
};

template <class T, bool kByRows>
[[gnu::noinline]] void multiply_strip(const Strip<T>& s) {
  constexpr Index kMr = Tile<T>::kMr;
  const DirectGemm<T> ending{.alpha = s.alpha, .beta = s.beta, .c = {s.c, 1, s.ldc}};
  const Index paired = kByRows || s.b.row_stride == 1 ? round_down(s.k, 2) : 0;
  for (Index number = 0; number < s.tiles; ++number) {
    const T* a = s.a + number * kMr * s.k;
    T* c = s.c + number * kMr;
    prefetch_tile<kTileVectors>(c, s.ldc, kTileColumns);
    Tile<T> tile;
    KERF_UNROLL
    for (auto& column : tile.sums) {
      KERF_UNROLL
      for (auto& sum : column) sum = Simd<T>{};
    }
    if constexpr (kByRows) {
      const char* ahead = static_cast<const char*>(s.ahead) + number * s.ahead_per_tile;
      tile.add_by_rows(a, s.b, paired, ahead, s.ahead_per_four_steps / 2);
    } else {
      tile.add_by_columns(a, s.b, paired);
    }
    for (Index step = paired; step < s.k; ++step)
      tile.add_step(a + step * kMr, s.b.at(step, 0), s.b.column_stride);
    // Read anew, or alpha and beta would hold two registers all through the loop.
    const DirectGemm<T>* fresh = &ending;
    keep_in_one_register(fresh);
    finish_tile(tile.sums, WholeVectors<T, kTileVectors>(kMr), *fresh, c);
  }
}

template <class T>
void multiply_strided_strip(const Strip<T>& s) {
  s.b.column_stride == 1 ? multiply_strip<T, true>(s) : multiply_strip<T, false>(s);
}

}  // namespace kerf::neon
