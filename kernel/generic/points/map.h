// C = alpha * A * B + beta * C, where B is tiny and the rows of A and C are points. Whichever of
// the two must be parted is held in registers whole, and the other is taken a coordinate at a time.
#pragma once

#include "kernel/generic/simd/points.h"
#include "kernel/point_kernels.h"

namespace kerf::KERF_SET {

// Ends sums with the bits that outer.h gives them. All that it asks of p is worked out once.
template <class T>
class Ending {
 public:
  using R = Real<T>;
  using V = Simd<R>;

  KERF_INLINE explicit Ending(const DirectGemm<T>& p)
      : alpha_(p.alpha), beta_(real(p.beta)), scales_(p.alpha != T(1)), adds_(beta_ != 0) {
    if constexpr (kIsComplex<T>) {
      static constexpr R kSigns[] = {0.0, -0.0};
      straight_ = alternate<V>(R(0), kSigns[p.conjugate_a]);
      crossed_ = alternate<V>(kSigns[p.conjugate_a == p.conjugate_b], kSigns[p.conjugate_b]);
    }
    // Or the compiler would compare the floats again at every use.
    keep_in_one_register(scales_);
    keep_in_one_register(adds_);
  }

  // get_old(vectors) loads what C holds.
  template <std::size_t kCount, class GetOld>
  KERF_INLINE void finish(const V (&sums)[kCount][kParts<T>], V (&c)[kCount],
                          GetOld get_old) const {
    KERF_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      c[i] = sums[i][0];
      if constexpr (kIsComplex<T>)
        c[i] = flip_signs(c[i], straight_) + flip_signs(swap_parts(sums[i][1]), crossed_);
    }
    if (scales_) [[unlikely]] {
      const auto scale = [&](auto alpha) __attribute__((always_inline)) {
        KERF_UNROLL
        for (V& v : c) v = times(alpha, v);
      };
      imaginary(alpha_) == 0 ? scale(real(alpha_)) : scale(alpha_);
    }
    if (!adds_) return;
    V old[kCount];
    get_old(old);
    KERF_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) c[i] = times_plus(beta_, old[i], c[i]);
  }

 private:
  T alpha_;
  R beta_;
  bool scales_, adds_;
  V straight_{}, crossed_{};
};

// C has contiguous columns, and B is dense by columns. A has contiguous columns, or with kParted is
// dense by rows.
template <class T, int kK, bool kParted>
void map_from_registers(const DirectGemm<T>& p) {
  using V = typename Wide<T>::V;
  constexpr bool kHoldsAll = (kK + 2 * kParts<T>)*kMappedVectors <= kRegisters - 4;
  constexpr int kVectors = kHoldsAll ? kMappedVectors : kMappedVectors / 2;
  const Ending<T> ending(p);
  View<const T> a{p.a.data, kParted ? kK : 1, p.a.column_stride};
  const Index ldc = p.c.column_stride;
  const T *const b = p.b.data, *const b_end = b + p.n * kK;
  for (T *c = p.c.data, *const end = c + p.m; c != end; c += kVectors * kLanes<T>) {
    V points[kVectors][kK];
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) get_points(a.from(v * kLanes<T>, 0), points[v]);
    a.data += kVectors * kLanes<T> * a.row_stride;
    keep_in_one_register(a.data);
    T* to = c;
    const T* column = b;
    do {
      V sums[kVectors][kParts<T>] = {}, results[kVectors];
      KERF_UNROLL
      for (int term = 0; term < kK * kParts<T>; ++term) {
        const V factor = broadcast<V>(parts_of(column)[term]);
        KERF_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          V& sum = sums[v][term % kParts<T>];
          sum = multiply_add(points[v][term / kParts<T>], factor, sum);
        }
      }
      ending.finish(sums, results, [to](auto& old) { get_points<T>({to, 1, kLanes<T>}, old); });
      put_points<T>(results, {to, 1, kLanes<T>});
      to += ldc;
      column += kK;
    } while (column != b_end);
  }
}

// A has contiguous columns, C has contiguous rows, and B is dense by rows.
template <class T, int kN>
void map_to_registers(const DirectGemm<T>& p) {
  using V = typename Wide<T>::V;
  const Ending<T> ending(p);
  const Index lda = p.a.column_stride, ldc = p.c.row_stride;
  const T *const b = p.b.data, *const b_end = b + p.k * kN;
  T* c = p.c.data;
  for (const T *a = p.a.data, *const end = a + p.m; a != end; a += kLanes<T>) {
    V sums[kN][kParts<T>], results[kN];
    KERF_UNROLL
    for (int term = 0; term < kN * kParts<T>; ++term)
      sums[term / kParts<T>][term % kParts<T>] = V{};
    const T *from = a, *row = b;
    do {
      const V x = in_register(Wide<T>::get(from));
      KERF_UNROLL
      for (int term = 0; term < kN * kParts<T>; ++term) {
        V& sum = sums[term / kParts<T>][term % kParts<T>];
        sum = multiply_add(x, broadcast<V>(parts_of(row)[term]), sum);
      }
      from += lda;
      row += kN;
    } while (row != b_end);
    ending.finish(
        sums, results, [=](auto& old) __attribute__((always_inline)) { get_rows(c, ldc, old); });
    put_rows(results, c, ldc);
    c += kLanes<T> * ldc;
    keep_in_one_register(c);
  }
}

template <class T>
void map_points(const DirectGemm<T>& p) {
  static constexpr auto kFromColumns =
      table_by_size<kMostCoordinates>([]<int kK>() { return &map_from_registers<T, kK, false>; });
  static constexpr auto kFromRows =
      table_by_size<kMostCoordinates>([]<int kK>() { return &map_from_registers<T, kK, kK != 1>; });
  static constexpr auto kToRegisters =
      table_by_size<kMostJoined<T>>([]<int kN>() { return &map_to_registers<T, kN>; });
  if (p.c.row_stride != 1) return kToRegisters.entries[p.n - 1](p);
  (p.a.row_stride == 1 ? kFromColumns : kFromRows).entries[p.k - 1](p);
}

}  // namespace kerf::KERF_SET
