// How to carry out one product: a pure function of its shape and the machine.
#pragma once

#include <bit>

#include "driver/partition.h"
#include "driver/runtime/pool.h"
#include "kernel/sets.h"

namespace kerf {

// How A, or the transpose of B, lies in memory. Either is a matrix of rows × k.
struct Storage {
  bool along_k;  // Its rows are contiguous, and otherwise its columns.
  Index stride;  // From one such line to the next, in elements.
  bool prepacked = false;
  bool must_pack = false;

  // Whether the outer-product form can take it as A where it lies.
  bool has_columns() const { return !along_k && !prepacked && !must_pack; }
};

struct Shape {
  Index m, n, k;
  Storage a, b;
  Index element_bytes;
  Blocking blocking;
  Part part = Part::kAll;

  bool triangular() const { return part != Part::kAll; }

  // The same product transposed, in which A and B trade places.
  Shape swapped() const { return {n, m, k, b, a, element_bytes, blocking, transposed(part)}; }
  // How many it takes to hold so many elements.
  Index vectors(Index elements) const {
    return (elements + blocking.lanes - 1) >>
           std::countr_zero(static_cast<unsigned>(blocking.lanes));
  }
};

// Lines so many bytes apart fall in only a few sets of L1, and evict one another.
constexpr bool aliases(Index stride_bytes) { return stride_bytes % 1024 == 0; }

// Whether A has so few rows that a deep block of all of them stays in the cache.
inline bool has_few_rows(const Shape& s) {
  return !s.a.prepacked && s.m <= max(64, 8 * s.blocking.lanes);
}

// Whether packed panels of A would leave the microkernel little edge.
inline bool fills_panels(const Shape& s) {
  return s.vectors(s.m) > 2 * s.vectors(s.blocking.mr) + 1 || s.m % s.blocking.mr == 0;
}

// Whether A can be read in place, and serves too few columns for packing to pay.
inline bool streams_a(const Shape& s) { return s.a.has_columns() && !has_few_rows(s) && s.n <= 56; }

enum class Form { kOuter, kDot };

// All that decides how sums round. It comes from the sizes, the transpositions and the kernel set
// alone: never from strides, caches, memory or threads.
struct Summation {
  Form form;
  bool swapped;  // The rest of the plan then speaks of the transposed product.
  Index kc;      // The most of k to sum before adding to C.
  Index slices;  // Parts of k that are summed apart, then added in order.
  Index cycles;  // About how long one core takes.

  // Whether sums gather in the scratch before they reach C.
  bool gathers() const { return slices > 1 || (swapped && form == Form::kOuter); }
};

// k is cut at multiples of this, so that parts of a contiguous line start on whole cache lines.
constexpr Index kDepthUnit = 16;

enum class Packing {
  kNone,
  kPanels,    // mr or nr rows wide, for the microkernel.
  kOnePanel,  // As wide as the block, for direct tiles.
  kLines,     // Contiguous rows, for the dot-product form.
};

struct Plan {
  Summation summation;
  Packing a = Packing::kNone, b = Packing::kNone;
  // C is cut into regions, each a task for one thread, and a region's rows into blocks of mc.
  Index region_rows = 0, region_columns = 0, mc = 0;
  Index least_regions_down = 1, least_regions_across = 1;  // So that threads get equal shares.
  Walk walk = Walk::kAcross;
  Index rows_ahead = 0;  // How far down to prefetch an unpacked A.
  Demand demand{1, 0};
  // If not 0, C is instead divided among so many teams, each of which packs its B together.
  int teams = 0;
};

struct Resources {
  Caches caches;
  int threads;
  int l3_groups;
};

Summation choose_summation(const Shape& shape);
Plan make_plan(const Shape& shape, const Summation& summation, const Resources& resources);

// Whether one call of a direct kernel is as good as any plan, which would take several hundred
// cycles to make and follow. At most A is copied, onto the stack, for the dot-product form.
bool is_one_call(const Shape& shape, const Summation& summation);

// For operands that are near and unpacked. With a short k, the time goes to the columns of C.
inline Walk walk_in_place(const Shape& s) {
  return s.m > 4 * s.n && s.k <= kDepthUnit ? Walk::kDown : Walk::kAcross;
}

// The same summation in blocks so small that the stack holds them.
Plan fit_on_stack(Plan plan, const Shape& shape);

inline Partition depths_of(Range slice, const Summation& summation) {
  return Partition::by(slice, summation.kc, kDepthUnit);
}

// Regions and blocks begin at multiples of these.
inline Index row_unit(const Plan& plan, const Blocking& blocking) {
  return plan.a == Packing::kPanels          ? blocking.mr
         : plan.summation.form == Form::kDot ? 4
                                             : 6 * blocking.lanes;
}
inline Index column_unit(const Shape& shape) {
  return shape.b.prepacked ? shape.blocking.mr : shape.blocking.nr;
}

// Where one thread's scratch holds what, in elements.
struct Footprint {
  Index a, b, sums;

  Index total() const { return a + b + sums; }
};

Footprint footprint_of(const Plan& plan, const Shape& shape);

// The distance between the rows of a block packed as lines: whole cache lines, and an odd number
// of them, so that the rows fall in different sets of the cache.
constexpr Index line_stride(Index depth, Index element_bytes) {
  return (ceil_div(depth * element_bytes, kCacheLine) | 1) * kCacheLine / element_bytes;
}

// The distance between the columns of a block packed as one panel.
constexpr Index one_panel_width(Index rows, Index lanes) {
  return rows < lanes ? rows : (rows + lanes - 1) & -lanes;
}

}  // namespace kerf
