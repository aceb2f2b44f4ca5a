// Reads an unaligned run of vectors with aligned loads, and shifts them into place. A load across
// two cache lines takes nearly twice as long to come from L2. The vectors are those that plain
// loads would give, so no sum depends on an address.
#pragma once

#include <cstdint>

#include "kernel/generic/simd/simd.h"
#include "kernel/scalar.h"

namespace kerf::KERF_SET {

// Only then does every unaligned load cross a line, and does one instruction shift two vectors.
constexpr bool kRealigns = kVectorBytes == kCacheLine;

// That of the CPUs with 64-byte vectors, or near it. It chooses only how a matrix is loaded.
template <class T>
KERF_INLINE bool exceeds_l1(Index rows, Index columns) {
  return rows * columns * kBytes<T> > 40 << 10;
}

// The shortest run that repays setting its reader up, in a matrix of this size. From L1 a load
// across lines costs little.
template <class T>
KERF_INLINE Index least_realigned(Index rows, Index columns) {
  return (exceeds_l1<T>(rows, columns) ? 12 : 32) * kLanes<T>;
}

// Of two equally spaced runs, which stand for all the others.
template <class T>
KERF_INLINE bool is_unaligned(const T* first, const T* second) {
  return (reinterpret_cast<std::uintptr_t>(first) | reinterpret_cast<std::uintptr_t>(second)) %
             kVectorBytes !=
         0;
}

// With this as its source, `permute` takes the lanes of two vectors from `first` on.
template <class V>
KERF_INLINE Mask<V> lanes_from(Index first) {
  static constexpr auto kRamp =
      table_by_size<2 * kLanesOf<V>>([]<int kSize>() { return Lane<Mask<V>>{kSize - 1}; });
  return load<Mask<V>>(kRamp.entries + first);
}

template <class T>
class AlignedReader {
 public:
  using V = Simd<Real<T>>;

  KERF_INLINE void start_at(const T* first) {
    using R = Real<T>;
    constexpr int kCount = kLanes<R>;
    const Index offset = reinterpret_cast<std::uintptr_t>(first) % kVectorBytes / sizeof(R);
    lines_ = parts_of(first) + kCount - offset;
    source_ = lanes_from<V>(offset);
    // As if the first line were loaded, though it begins before the run.
    const V v = load<V>(first);
    held_ = permute(v, v, lanes_from<V>(kCount - offset));
  }

  // The vector that is so many elements from the first. They must be taken in order, and a further
  // whole vector must follow.
  KERF_INLINE V take(Index elements) {
    const V fresh = in_register(load<V>(lines_ + elements * kParts<T>));
    const V v = permute(held_, fresh, source_);
    held_ = fresh;
    return v;
  }

 private:
  const Real<T>* lines_;
  Mask<V> source_;
  V held_;
};

}  // namespace kerf::KERF_SET
