// Chooses how a product is summed, from a model of its cost on a core with two multiply-add pipes.
// Integers only: planning must not raise a floating-point flag.
#include "driver/gemm/summation.h"

#include "kernel/limits.h"

namespace kerf {
namespace {

// Costs are in eighths of a cycle.
constexpr Index kCycle = 8;
constexpr Index kMultiplyAdd = kCycle / 2;
// A step of k takes this long however small the tile, since each sum waits for its last one.
constexpr Index kLatency = 4 * kCycle;
// In the dot-product form every operand is a whole vector, often unaligned.
constexpr Index kDotMultiplyAdd = 5;
constexpr Index kDotTotal = 20;
constexpr Index kMergeElement = kCycle + 2, kMergeStart = 50 * kCycle;
// What a product saves if it is one call of a kernel.
constexpr Index kPlan = 400 * kCycle;

// An operand above this size is taken to come from beyond L2. The real size of L2 must not count,
// since a kernel set gives the same bits on every machine.
constexpr Index kL2Bytes = 256 << 10;
// Above this, the pages of more than a few columns at once overflow the TLB's reach.
constexpr Index kTlbBytes = 8 << 20;

Index bytes_of(const Shape& s, Index rows) { return rows * s.k * s.element_bytes; }

// Vectors of 64 bytes cost a little more: many CPUs have half as many pipes for them.
Index width_cost(const Shape& s) { return s.blocking.lanes * s.element_bytes / 64; }

// For each vector. From beyond L2 it costs more, as no arithmetic hides the wait.
Index packing_cost(const Shape& s, Index rows) {
  return ((bytes_of(s, rows) > kL2Bytes ? 4 : 2) + width_cost(s)) * kCycle;
}

Index outer_cost(const Shape& s) {
  const Index vectors = s.vectors(s.m);
  // One vector of rows needs a broadcast for every multiply-add.
  Index step = vectors * s.n * (kMultiplyAdd + (vectors == 1 ? 1 : width_cost(s)));
  if (s.k > kDepthUnit) step = max(step, kLatency);
  if (s.a.along_k || s.a.must_pack) step += vectors * packing_cost(s, s.m);
  // A streaming A is taken a few columns at a time, and each group costs a pass over C.
  if (streams_a(s) && bytes_of(s, s.m) > kL2Bytes && s.k > 64) step += step / 12;
  if (!s.b.along_k && s.n > s.m) {
    // A row-major B is read with a long stride. Only the microkernel prefetches that, and not far
    // enough ahead if B comes from memory.
    if (s.k > kDepthUnit && !fills_panels(s)) step += s.vectors(s.n) * packing_cost(s, s.n) / 2;
    if (has_few_rows(s) && !s.b.prepacked && bytes_of(s, s.n) > kTlbBytes)
      step += s.vectors(s.n) * 2 * kCycle;
  }
  return step * s.k + vectors * s.n * kCycle;
}

Index dot_cost(const Shape& s) {
  Index step = max(s.m * s.n * (kDotMultiplyAdd + width_cost(s)), kLatency);
  if (!s.a.along_k) step += s.m * (packing_cost(s, s.m) + 3 * kCycle);
  if (!s.b.along_k) step += s.n * (packing_cost(s, s.n) + 3 * kCycle);
  return step * s.vectors(s.k) + s.m * s.n * kDotTotal + (s.b.along_k ? 0 : kPlan);
}

Index outer_depth(const Shape& s) {
  const Index bytes = bytes_of(s, s.m);
  if (s.a.prepacked || s.b.must_pack) return s.blocking.kc;
  if (streams_a(s) && bytes > kL2Bytes) {
    // Each column in flight is a stream for the prefetchers and a page for the TLB. The more
    // arithmetic there is for each, the more of them can be kept up with.
    if (bytes <= kTlbBytes) return s.n <= 2 ? 32 : 64;
    return s.n <= 4 ? 8 : s.n <= 8 ? 16 : s.n <= 24 ? 32 : 64;
  }
  if (has_few_rows(s)) {
    // B is what streams: in long runs if its columns are contiguous, or else few rows at once.
    if (s.b.along_k || bytes_of(s, s.n) <= kL2Bytes)
      return max(s.blocking.kc, min(1024, kL2Bytes / s.element_bytes / s.m));
    return 96;
  }
  return s.blocking.kc;
}

// Long rows stream best. But short of memory, a packed row of A and one of B must fit on the stack.
Index dot_depth(const Shape& s) {
  const Index bytes = !s.a.along_k ? 2 << 10 : s.n <= 8 ? 16 << 10 : 4 << 10;
  return bytes / s.element_bytes;
}

// When C is too small to share out, threads share k. Each slice must outweigh its merging.
Index slices_for(const Shape& s, Index cycles) {
  constexpr Index kLargestC = 128 * 128, kMostSlices = 64, kLeastDepth = 512;
  constexpr Index kLeastCycles = 20'000, kMostSumsBytes = 4 << 20;
  if (s.m * s.n > kLargestC || s.k < 8 * max(s.m, s.n) || s.a.prepacked) return 1;
  Index slices = 1;
  while (slices < kMostSlices && s.k >= 2 * slices * kLeastDepth &&
         cycles >= 2 * slices * slices * kLeastCycles &&
         2 * slices * s.m * s.n * s.element_bytes <= kMostSumsBytes)
    slices *= 2;
  return slices;
}

}  // namespace

Summation choose_summation(const Shape& given) {
  Summation summation;
  // Sizes are capped so that no cost overflows. Far below the cap, every choice is settled.
  constexpr Index kCap = 1 << 19;
  Shape capped = given;
  capped.m = min(given.m, kCap), capped.n = min(given.n, kCap), capped.k = min(given.k, kCap);

  Index cost = outer_cost(capped) + (given.a.along_k ? kPlan : 0);
  const Index swapped_cost =
      outer_cost(capped.swapped()) + capped.m * capped.n * kMergeElement + kMergeStart + kPlan;
  if (given.a.prepacked || given.b.prepacked) {
    // Packed panels are as wide as the vectors of A.
    summation.swapped = !given.a.prepacked;
    if (summation.swapped) cost = swapped_cost;
  } else if (!given.a.must_pack && !given.b.must_pack) {
    // A near tie goes to the plain form, which needs no second pass.
    if (!given.triangular() && swapped_cost + swapped_cost / 32 < cost)
      cost = swapped_cost, summation.swapped = true;
    if (given.k >= given.blocking.lanes && dot_cost(capped) < cost) {
      cost = dot_cost(capped);
      // The longer operand streams, as A.
      summation = {.form = Form::kDot, .swapped = given.n > given.m};
    }
  }
  if (given.triangular()) cost /= 2;
  const Shape s = summation.swapped ? given.swapped() : given;
  summation.kc = min(summation.form == Form::kDot ? dot_depth(s) : outer_depth(s), s.k);
  // Memory moves no faster than a few bytes a cycle, however little arithmetic they need.
  const Index elements = (capped.m + capped.n) * capped.k + capped.m * capped.n;
  summation.cycles = max(cost / kCycle, elements * s.element_bytes / 32);
  summation.slices = slices_for(s, summation.cycles);
  return summation;
}

}  // namespace kerf
