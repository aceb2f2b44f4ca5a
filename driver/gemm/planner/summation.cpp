// Chooses how a product is summed, from a model of its cost on a core with two multiply-add pipes.
// Integers only: planning must not raise a floating-point flag.
#include "driver/gemm/planner/summation.h"

#include <initializer_list>

#include "kernel/long_sums.h"

namespace kerf {
namespace {

// Costs are in eighths of a cycle. kernel/tuning/fields.inc explains those that are fitted.
constexpr Index kCycle = 8;
constexpr Index kMultiplyAdd = kCycle / 2;

// Of the direct tiles that have several columns.
constexpr Index kTallestTileVectors = 3;

bool is_far(const Shape& s, Index rows) { return bytes_of(s, rows) > s.tuning->near_bytes; }

// For each vector.
Index packing_cost(const Shape& s, Index rows) {
  return is_far(s, rows) ? s.tuning->far_packing_cost : s.tuning->near_packing_cost;
}

Index outer_cost(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  const Index vectors = s.vectors(s.m);
  Index step = vectors * s.n *
               (kMultiplyAdd + (vectors == 1 ? tuning.one_vector_cost : tuning.wide_vector_cost));
  if (s.k > kDepthUnit) step = max(step, tuning.latency_cost);
  // A triangle halves the arithmetic but not the packing, and wastes more of these tiles.
  if (s.a.along_k || s.a.must_pack)
    step += vectors * packing_cost(s, s.m) * (s.triangular() ? tuning.triangle_packing_factor : 1);
  // A streaming A is taken a few columns at a time, and each group costs a pass over C.
  if (streams_a(s) && is_far(s, s.m) && s.k > tuning.streaming_depth)
    step += step / tuning.steps_per_pass_over_c;
  if (!s.b.along_k && s.n > s.m) {
    // A row-major B is read with a long stride, which only the microkernel prefetches.
    if (s.k > kDepthUnit && !fills_panels(s)) step += s.vectors(s.n) * packing_cost(s, s.n) / 2;
    if (has_few_rows(s) && !s.b.prepacked && bytes_of(s, s.n) > tuning.b_bytes_from_memory)
      step += s.vectors(s.n) * tuning.strided_b_cost;
  }
  return step * s.k + vectors * s.n * kCycle;
}

// A complex element has two sums.
Index dot_cost(const Shape& s, Index sums_each = 1) {
  const Tuning& tuning = *s.tuning;
  const Index sums = s.m * s.n * sums_each;
  Index step =
      max(sums * (tuning.dot_multiply_add_cost + tuning.wide_vector_cost), tuning.latency_cost);
  const auto packing = [&](Index lines) {
    return lines * (lines <= kMostCoordinates ? tuning.parting_cost
                                              : packing_cost(s, lines) + tuning.line_packing_cost);
  };
  if (!s.a.along_k) step += packing(s.m);
  if (!s.b.along_k) step += packing(s.n);
  return step * s.vectors(s.k) + sums * tuning.dot_total_cost +
         (s.b.along_k ? 0 : tuning.plan_cost);
}

// Whether several tiles each way would read unpacked operands from L2, were k not cut short.
bool outgrows_l1_in_place(const Shape& s) {
  const bool scattered = !s.b.along_k || s.m % s.blocking.lanes != 0;
  return scattered && s.a.has_columns() && s.vectors(s.m) > kTallestTileVectors &&
         s.n > s.blocking.nr && s.n <= s.tuning->tiles_worth_near_a * s.blocking.nr &&
         bytes_of(s, s.m + s.n) > s.tuning->l1_bytes;
}

// Each column in flight is a stream for the prefetchers and a page for the TLB. The more arithmetic
// there is for each, the more of them can be kept up with.
Index streaming_depth(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  const Index full = tuning.streaming_depth;
  if (bytes_of(s, s.m) <= tuning.tlb_bytes)
    return s.n <= tuning.near_shallow_columns ? full / 2 : full;
  if (s.n > tuning.far_shallow_columns) return full;
  const auto two_for_each_column = static_cast<Index>(std::bit_ceil<std::uint64_t>(2 * s.n));
  return min(max(two_for_each_column, tuning.least_streaming_depth), full / 2);
}

Index outer_depth(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  if (s.a.prepacked || s.b.must_pack) return s.blocking.kc;
  if (streams_a(s) && is_far(s, s.m)) return streaming_depth(s);
  if (has_few_rows(s)) {
    // B is what streams: in long runs if its columns are contiguous, or else few rows at once.
    if (is_far(s, s.n) ? !s.b.along_k : outgrows_l1_in_place(s))
      return tuning.few_rows_strided_depth;
    return max(s.blocking.kc,
               min(tuning.few_rows_depth, tuning.near_bytes / s.element_bytes / s.m));
  }
  return s.blocking.kc;
}

// Long rows stream best. But short of memory, a packed row of A and one of B must fit on the stack.
Index dot_depth(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  if (!s.a.along_k) return tuning.packed_dot_bytes / s.element_bytes;
  const Index bytes = s.n <= tuning.long_dot_columns ? tuning.long_dot_bytes : tuning.dot_bytes;
  // Each lane is one running sum, which should be no longer than those of the other form.
  return min(bytes / s.element_bytes, 2 * kTermsInARun * s.blocking.lanes);
}

// When C is too small to share out, threads share k. Each slice must outweigh its merging.
// Packed weights are cut along k already, and in the same way for any batch.
Index slices_for(const Shape& s, Index cycles) {
  constexpr Index kMostSlices = 64;
  const Tuning& tuning = *s.tuning;
  if (s.m * s.n > tuning.sliced_c_elements || s.k < tuning.sliced_aspect * max(s.m, s.n) ||
      s.a.prepacked || s.b.prepacked)
    return 1;
  Index slices = 1;
  while (slices < kMostSlices && s.k >= 2 * slices * tuning.slice_depth &&
         cycles >= 2 * slices * tuning.slice_cycles &&
         2 * slices * s.m * s.n * s.element_bytes <= kMostSliceSumsBytes)
    slices *= 2;
  return slices;
}

// These two leave the cost in `cycles`.
Summation choose_real_form(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  Summation best{.cycles = outer_cost(s) + (s.a.along_k ? tuning.plan_cost : 0)};
  const Summation swapped{.swapped = true,
                          .cycles = outer_cost(s.swapped()) +
                                    s.m * s.n * tuning.merge_element_cost +
                                    tuning.merge_start_cost + tuning.plan_cost};
  if (s.a.prepacked || s.b.prepacked) {
    // Packed panels are as wide as the vectors of A.
    if (!s.a.prepacked) best = swapped;
  } else if (!s.a.must_pack && !s.b.must_pack) {
    // A near tie goes to the plain form, which needs no second pass.
    if (!s.triangular() && swapped.cycles + swapped.cycles / tuning.near_tie < best.cycles)
      best = swapped;
    // The longer operand streams, as A.
    if (const Index cost = dot_cost(s); s.k >= s.blocking.lanes && cost < best.cycles)
      best = {.form = Form::kDot, .swapped = s.n > s.m, .cycles = cost};
  }
  best.kc = (best.form == Form::kDot ? dot_depth : outer_depth)(best.swapped ? s.swapped() : s);
  return best;
}

// Each form of the complex tiles does the work of a real product, on the same memory.
Summation choose_complex_form(const Shape& s) {
  Shape outer = s;
  outer.a.must_pack = outer.b.must_pack = false;
  Shape dot = outer;
  outer.n *= 2;
  outer.k /= 2;
  dot.m /= 2;
  const Index outer_total = outer_cost(outer), dot_total = dot_cost(dot, 2);
  if (s.k < s.blocking.lanes || outer_total <= dot_total)
    return {.kc = 2 * min(outer_depth(outer), s.blocking.kc),
            .cycles = outer_total,
            .complex_tiles = true};
  const bool both_in_place = s.a.along_k && s.b.along_k;
  return {.form = Form::kDot,
          .kc = both_in_place ? dot_depth(dot.n > dot.m ? dot.swapped() : dot)
                              : s.tuning->packed_dot_bytes / s.element_bytes,
          .cycles = dot_total,
          .complex_tiles = true};
}

// Of a narrow type's outer products, where k counts narrow words. Both operands are packed.
Index narrow_outer_cost(const Shape& s) {
  const Index multiplying = s.vectors(s.m) * max(s.n, 2) * 2 * kMultiplyAdd;
  return (multiplying + (s.vectors(s.m) + s.vectors(s.n)) * s.tuning->narrow_packing_cost) * s.k;
}

// Sizes are capped so that no cost overflows. Far below the cap, every choice is settled.
Shape capped(Shape s) {
  constexpr Index kCap = 1 << 19;
  for (Index* size : {&s.m, &s.n, &s.k}) *size = min(*size, kCap);
  return s;
}

}  // namespace

Summation choose_narrow_summation(const Shape& given) {
  const Tuning& tuning = *given.tuning;
  const Index words = given.k / given.widening;
  Shape s = given;
  s.k = words;
  s = capped(s);
  Summation summation{.swapped = s.b.prepacked && !s.a.prepacked, .kc = kNarrowDepth};
  if (!s.a.prepacked && !s.b.prepacked) {
    // The longer operand streams, as A. The last word may be nearly empty.
    const Shape tall = s.n > s.m ? s.swapped() : s;
    if (tall.a.along_k && words > s.blocking.lanes &&
        tall.n <= min(tuning.narrow_dot_columns, 2 + words / tuning.narrow_dot_depth_per_column)) {
      summation = {
          .form = Form::kDot,
          .swapped = s.n > s.m,
          .kc = (tall.b.along_k ? tuning.long_dot_bytes : tuning.packed_dot_bytes) / kWordBytes};
    } else {
      summation.swapped = narrow_outer_cost(s.swapped()) + s.m * s.n * tuning.merge_element_cost +
                              tuning.merge_start_cost <
                          narrow_outer_cost(s);
    }
  }
  if (summation.swapped) s = s.swapped();
  summation.cycles = max(s.vectors(s.m) * s.n * s.k * given.widening / 2,
                         bytes_of(s, s.m + s.n) / tuning.narrow_bytes_per_cycle);
  summation.kc = min(summation.kc, words) * given.widening;
  summation.depth_unit = static_cast<std::int16_t>(kDepthUnit * given.widening);
  return summation;
}

Summation choose_summation(const Shape& given) {
  const Shape s = capped(given);
  const bool shallow = s.k <= s.tuning->complex_packed_depth &&
                       (s.n >= s.tuning->complex_packed_columns || s.a.along_k);
  const Index most_columns = bytes_of(s, s.m) > s.tuning->complex_far_bytes
                                 ? s.tuning->far_complex_tile_columns
                                 : s.tuning->complex_tile_columns;
  const bool complex_tiles = s.is_general_complex && !shallow &&
                             (s.m <= s.tuning->complex_tile_rows || s.n <= most_columns);
  Summation summation = complex_tiles ? choose_complex_form(s) : choose_real_form(s);
  summation.kc = min(summation.kc, given.k);
  // Memory moves no faster than a few bytes a cycle, however little arithmetic they need.
  const Index elements = (s.m + s.n) * s.k + s.m * s.n;
  summation.cycles = max(summation.cycles / kCycle / (s.triangular() ? 2 : 1),
                         elements * s.element_bytes / s.tuning->bytes_per_cycle);
  summation.slices = slices_for(given, summation.cycles);
  // Each kc is one term of a sum in C. Packed weights are summed as they were packed.
  constexpr Index kMostTerms = 4 * kTermsInARun;
  if (!s.a.prepacked && !s.b.prepacked && given.k > kMostTerms * summation.kc)
    summation.slices = max(summation.slices, slices_for_accuracy(given.k / summation.kc));
  return summation;
}

}  // namespace kerf
