// The thin vector type under all generic kernels: the compiler's own, with the few operations that
// it lacks. A kernel set defines KERF_SET (its namespace), kVectorBytes and kRegisters first.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "kernel/index.h"
#include "kernel/unrolling.h"

namespace kerf::KERF_SET {

template <class T, int kLanes>
struct SimdOf {
  using Type [[gnu::vector_size(sizeof(T) * kLanes)]] = T;
};

template <class T>
struct SimdOf<T, 1> {
  using Type = T;
};

template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

// The portable set is the fallback for old CPUs, and the size of its code counts for more than its
// speed. Its kernels take half as many columns at once, and it goes without the most specialized.
constexpr bool kIsCompact = kVectorBytes == 16 && kRegisters == 16;

KERF_INLINE constexpr int at_once(int usual) { return kIsCompact ? usual / 2 : usual; }

// A piece is 16 bytes of a vector: the narrowest register, and the span within which shuffles are
// cheap.
constexpr int kPieceBytes = 16;

template <class T>
constexpr int kPieceLanes = kPieceBytes / sizeof(T);

template <class T, int kCount = kLanes<T>>
using Simd = typename SimdOf<T, kCount>::Type;

template <class V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <class V>
constexpr int kLanesOf = sizeof(V) / sizeof(Lane<V>);

template <class V>
using Half = Simd<Lane<V>, kLanesOf<V> / 2>;

// Integer lanes of the same width, as a comparison gives them.
template <class V>
using Mask = decltype(V{} < std::declval<V>());

template <class V, class T>
KERF_INLINE V load(const T* from) {
  V v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class V, class T>
KERF_INLINE void store(T* to, V v) {
  __builtin_memcpy(to, &v, sizeof v);
}

template <class V, class T, int... kLane>
KERF_INLINE V repeat(T x, std::integer_sequence<int, kLane...> /*lanes*/) {
  return V{(static_cast<void>(kLane), x)...};
}

template <class V, class T>
KERF_INLINE V broadcast(T x) {
  return repeat<V>(x, std::make_integer_sequence<int, kBytes<V> / kBytes<T>>());
}

// Lane i of the result is lane kSource(i) of x followed by y.
template <auto kSource, class V, int... kLane>
KERF_INLINE V shuffle(V x, V y, std::integer_sequence<int, kLane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(x, y, kSource(kLane)...);
#else
  return __builtin_shuffle(x, y, Mask<V>{kSource(kLane)...});
#endif
}

template <auto kSource, class V>
KERF_INLINE V shuffle(V x, V y) {
  return shuffle<kSource>(x, y, std::make_integer_sequence<int, kLanesOf<V>>());
}

// In each piece, runs of kRun lanes from x and y in turn, taken from its lower or upper half.
template <int kRun, bool kUpper, class V>
KERF_INLINE V interleave(V x, V y) {
  constexpr auto kSource = [](int lane) {
    constexpr int kPiece = kPieceLanes<Lane<V>>;
    const int within = lane % kPiece, run = within / kRun;
    return lane - within + run % 2 * kLanesOf<V> + (kUpper ? kPiece / 2 : 0) + run / 2 * kRun +
           within % kRun;
  };
  return shuffle<kSource>(x, y);
}

// Transposes each square that the pieces at one position in these vectors make.
template <class V, std::size_t kCount>
KERF_INLINE void transpose_pieces(V (&v)[kCount]) {
  const V low = interleave<1, false>(v[0], v[1]), high = interleave<1, true>(v[0], v[1]);
  if constexpr (kCount == 2) {
    v[0] = low;
    v[1] = high;
  } else {
    const V low2 = interleave<1, false>(v[2], v[3]), high2 = interleave<1, true>(v[2], v[3]);
    v[0] = interleave<2, false>(low, low2);
    v[1] = interleave<2, true>(low, low2);
    v[2] = interleave<2, false>(high, high2);
    v[3] = interleave<2, true>(high, high2);
  }
}

// Hides where a pointer or an index came from, or the compiler gives every address in a tile its
// own register and spills them.
template <class T>
KERF_INLINE void keep_in_one_register(T& pointer) {
  asm("" : "+r"(pointer));
}

template <class T>
KERF_INLINE T* add_bytes(T* pointer, Index bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(pointer) + bytes);
}

// Up to eight equally spaced lines of a matrix, addressed from two pointers and two strides.
template <class T, int kCount>
class Lines {
 public:
  KERF_INLINE Lines(T* first, Index stride)
      : first_(first), fifth_(first + 4 * stride), stride_(stride * kBytes<T>) {}

  KERF_INLINE T* operator[](int line) const {
    return add_bytes(line < 4 ? first_ : fifth_, line % 4 * stride_);
  }

  KERF_INLINE void advance(Index elements) {
    first_ += elements;
    keep_in_one_register(first_);
    if constexpr (kCount > 4) {
      fifth_ += elements;
      keep_in_one_register(fifth_);
    }
  }

 private:
  T *first_, *fifth_;
  Index stride_;
};

}  // namespace kerf::KERF_SET
