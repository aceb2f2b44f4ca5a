// The words that every layer shares: indices, ranges and strided matrices.
#pragma once

#include <cstdint>

// Each kernel set is compiled with its own -m flags. A shared function left out of line could be
// taken by the linker from the widest set and run on a CPU that lacks it, so none is.
#define KERF_INLINE [[gnu::always_inline]] inline

namespace kerf {

using Index = std::int64_t;

constexpr Index kCacheLine = 64;

KERF_INLINE constexpr Index min(Index a, Index b) { return a < b ? a : b; }
KERF_INLINE constexpr Index max(Index a, Index b) { return a < b ? b : a; }
KERF_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
KERF_INLINE constexpr Index round_up(Index a, Index unit) { return ceil_div(a, unit) * unit; }
KERF_INLINE constexpr Index round_down(Index a, Index unit) { return a / unit * unit; }

// Stops well short of overflow, for estimates that nothing could reach.
KERF_INLINE constexpr Index saturating_product(Index a, Index b) {
  constexpr Index kHuge = Index{1} << 62;
  Index product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kHuge : min(product, kHuge);
}

template <class T>
constexpr Index kBytes = sizeof(T);

struct Range {
  Index begin, end;

  KERF_INLINE constexpr Index size() const { return end - begin; }
};

// A matrix whose sizes are known to its user. Layout and transposition are both in the strides.
template <class T>
struct View {
  T* data;
  Index row_stride, column_stride;

  KERF_INLINE T& operator()(Index i, Index j) const { return *at(i, j); }
  KERF_INLINE T* at(Index i, Index j) const { return data + i * row_stride + j * column_stride; }
  KERF_INLINE View from(Index i, Index j) const { return {at(i, j), row_stride, column_stride}; }
  KERF_INLINE View transposed() const { return {data, column_stride, row_stride}; }
  KERF_INLINE View<const T> read_only() const { return {data, row_stride, column_stride}; }
};

}  // namespace kerf
