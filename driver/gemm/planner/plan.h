// How the engine is to carry out a product: what it packs, and in what blocks. A plan follows the
// caches and the thread count, and so may hold nothing that changes a result's bits.
#pragma once

#include "driver/gemm/planner/summation.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "kernel/limits.h"
#include "kernel/sets.h"

namespace kerf {

enum class Packing {
  kNone,
  kPanels,    // mr or nr rows wide, for the microkernel.
  kOnePanel,  // As wide as the block, for direct tiles.
  kLines,     // Contiguous rows, for the dot-product form.
};

// For a size that a strategy leaves uncut.
constexpr Index kUncut = kSaturated;

struct Plan {
  Summation summation;  // If it is swapped, the rest speaks of the transposed product.
  Packing a = Packing::kNone, b = Packing::kNone;
  // C is cut into regions, each a task for one thread, and a region's rows into blocks of mc.
  // A region's columns are BLIS's nc.
  Index region_rows = kUncut, region_columns = kUncut, mc = kUncut;
  Index least_regions_down = 1, least_regions_across = 1;  // So that threads get equal shares.
  Walk walk = Walk::kAcross;
  Index rows_ahead = 0;                         // How far down to prefetch an unpacked A.
  bool prefetch_b = false, prefetch_c = false;  // For direct tiles.
  bool prefetch_next_a = false;  // The microkernel fetches the block that is packed next, not B.
  bool keeps_a_narrow = false;   // A narrow type's tiles widen it in registers.
  Demand demand{1, 0};
  Index tasks_per_thread = 1;
  bool slices_apart = false;  // Each slice of k is a task of its own, with sums for all of C.
  // If not 0, C is instead divided among so many teams, each of which packs its B together.
  int teams = 0;

  bool operator==(const Plan&) const = default;
};

// The most that a packed block of B takes. One that is read in place is no larger, and stays in L3.
constexpr Index kBlockOfBBytes = 3840 << 10;

inline Index most_columns(const Shape& s, const Summation& summation) {
  return kBlockOfBBytes / (summation.kc * s.element_bytes) - s.blocking.mr;
}

// The plan for one thread. The shape is the one that is computed: swapped, if the summation says
// so.
Plan choose_blocks(const Shape& shape, const Summation& summation, const Caches& caches);

// For unpacked operands in the cache. With a short k most of the time goes to C, which is then best
// taken down its columns.
inline Walk walk_in_place(Index m, Index n, Index k, const Tuning& tuning) {
  return m > tuning.tall_aspect * n && k <= kDepthUnit ? Walk::kDown : Walk::kAcross;
}
inline Walk walk_in_place(const Shape& s) { return walk_in_place(s.m, s.n, s.k, *s.tuning); }

// The same summation in blocks so small that the stack holds them.
Plan fit_on_stack(Plan plan, const Shape& shape);

inline Partition depths_of(Range slice, const Summation& summation) {
  return Partition::by(slice, summation.kc, summation.depth_unit);
}

// Direct tiles are two or three vectors high, and dot-product tiles four elements.
constexpr Index kDirectRowVectors = 6, kDotRows = 4;

// Regions and blocks begin at multiples of these.
inline Index row_unit(const Plan& plan, const Blocking& blocking) {
  if (plan.a == Packing::kPanels) return blocking.mr;
  if (plan.summation.form == Form::kOuter) return kDirectRowVectors * blocking.lanes;
  return plan.summation.complex_tiles ? 2 * kDotRows : kDotRows;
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
