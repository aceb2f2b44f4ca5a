// What every layer shares: indices, their arithmetic, and ranges of them.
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

constexpr Index kSaturated = Index{1} << 62;

// Stops well short of overflow, for estimates that nothing could reach.
KERF_INLINE constexpr Index saturating_product(Index a, Index b) {
  Index product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kSaturated : min(product, kSaturated);
}

template <class T>
constexpr Index kBytes = sizeof(T);

struct Range {
  Index begin, end;

  KERF_INLINE constexpr Index size() const { return end - begin; }
};

}  // namespace kerf
