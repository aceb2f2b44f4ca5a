// The order in which a product's terms are added, which is all that decides how it rounds.
#pragma once

#include "driver/gemm/planner/shape.h"
#include "kernel/limits.h"

namespace kerf {

// The outer-product form runs its SIMD vectors down C's columns, and the dot-product form along k.
enum class Form { kOuter, kDot };

struct Summation {
  Form form = Form::kOuter;
  bool swapped = false;        // The transposed product is computed.
  Index kc = 0;                // The most of k to sum before adding to C.
  Index slices = 1;            // Parts of k that are summed apart, then added in order.
  Index cycles = 0;            // About how long one core takes.
  bool complex_tiles = false;  // A complex product is not made a real one. It is never swapped.
  bool must_gather = false;    // Integers are scaled or offset only once their sums are whole.
  std::int16_t depth_unit = kDepthUnit;  // k is cut at multiples of this.

  bool operator==(const Summation&) const = default;
  // Whether sums gather in scratch before they reach C.
  bool gathers() const { return slices > 1 || must_gather || (swapped && form == Form::kOuter); }
};

// The most that the sums of all the slices take, if threads are to share them out.
constexpr Index kMostSliceSumsBytes = 32 << 20;

// It depends on the sizes, the transpositions and the kernel set alone: never on strides, caches,
// memory or threads.
Summation choose_summation(const Shape& shape);

// Nor does this depend on whether words are widened.
Summation choose_narrow_summation(const Shape& shape);

}  // namespace kerf
