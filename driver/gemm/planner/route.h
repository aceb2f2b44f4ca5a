// The route of a product: the one place that chooses which code computes it.
#pragma once

#include "driver/gemm/planner/plan.h"
#include "driver/gemm/planner/small_products.h"
#include "driver/level2/points.h"

namespace kerf {

// Only the last takes a plan or scratch.
enum class Path {
  kScale,    // Nothing is multiplied: C = beta * C.
  kGemv,     // C is one row or one column, which is level 2's work.
  kGer,      // So is a k of 1, where C is added to or is complex.
  kSums,     // C is tiny, and k is a long list of points.
  kPoints,   // k is tiny, and C is a long list of points.
  kInPlace,  // One call of a direct kernel, on the operands where they lie.
  kCopyA,    // The same, once A is copied to the stack in the layout that the kernel needs.
  kSwapped,  // The transpose of C is computed on the stack, with vectors along the rows of B.
  kSquare,   // For a tiny triangle of C, all of its square is computed on the stack.
  kStrips,   // A small complex triangle goes in strips: a square, and the block beside it.
  kHalves,   // A symmetric operand that serves few columns is halved, and read in place.
  kOnStack,  // What must be packed is packed whole, on the stack.
  kBlocked,  // The engine cuts it into blocks.
};

struct Route {
  Path path;
  Summation summation{};
  Walk walk = Walk::kAcross;  // For kInPlace.
};

// The most for a conjugated vector on Path::kGemv.
constexpr Index kLongestConjugated = 256;

// The most for Path::kSquare.
template <class T>
constexpr Index kLargestSquareOfC = kIsComplex<T> ? 16 : 24;

// Whether gemv can take C as a column, with B as its x. If that is conjugated, it takes a copy.
template <class T>
KERF_INLINE bool is_column(const Product<T>& p) {
  return p.n() == 1 &&
         (!(kIsComplex<T> && p.b.conjugated) || (kTiny <= p.k() && p.k() <= kLongestConjugated));
}

// The elements that packing an operand whole takes on the stack, if it needs packing.
inline Index whole_a_size(const Shape& s) {
  return s.a.has_columns() ? 0 : one_panel_width(s.m, s.blocking.lanes) * s.k;
}
inline Index whole_b_size(const Shape& s) {
  return s.b.must_pack ? one_panel_width(s.n, s.blocking.lanes) * s.k : 0;
}

// Symmetric, triangular and prepacked products need more than a direct kernel.
template <class T>
[[gnu::noinline]] Route route_of_structured(const Product<T>& p, const Context& context) {
  const Tuning& tuning = context.tuning;
  if (p.uplo != Uplo::kAll && p.mirror == Mirror::kNone) {
    const bool is_long = p.k() >= tuning.complex_strips_depth;
    const Index largest = kIsComplex<T> && !p.a.by_columns() && !is_long
                              ? tuning.transposed_complex_square_order
                              : max(kTiny, tuning.square_vectors * lanes_of<T>(context));
    if (p.n() <= min(largest, kLargestSquareOfC<T>)) return {Path::kSquare};
    // Complex tiles save packing both operands, but each strip reads A again.
    const Index most = is_long ? tuning.long_strips_bytes / kBytes<T> : tuning.complex_strips_order;
    if (kIsComplex<T> && p.a.by_columns() && p.n() <= most && p.k() >= kTiny)
      return {Path::kStrips};
  }
  if ((p.a.is_symmetric() || p.b.is_symmetric()) &&
      min(p.m(), p.n()) <= tuning.symmetric_in_place_columns)
    return {Path::kHalves};
  const Shape s = shape_of(p, context);
  if (is_small<Real<T>>(s.m, s.n, s.k) && !s.a.prepacked && !s.b.prepacked &&
      (whole_a_size(s) + whole_b_size(s)) * s.element_bytes <= kStackBytes)
    return {Path::kOnStack};
  return {Path::kBlocked, choose_summation(s)};
}

// A plan takes several hundred cycles to make and follow. One call of a direct kernel is as good
// if k needs no cutting, and the work is little.
template <class T>
[[gnu::noinline]] Route route_by_model(const Product<T>& p, const Context& context) {
  const Shape s = shape_of(p, context);
  const Summation summation = choose_summation(s);
  if (summation.cycles < context.tuning.cycles_worth_a_plan && summation.kc >= s.k &&
      !summation.gathers() && summation.complex_tiles == kIsComplex<T>) {
    if (summation.form == Form::kOuter) {
      if (!s.a.along_k && !thrashes_in_place(s))
        return {Path::kInPlace, summation, walk_in_place(s)};
    } else if (s.b.along_k) {
      if (s.a.along_k) return {Path::kInPlace, summation};
      if (p.m() * line_stride(p.k(), kBytes<T>) * kBytes<T> <= kStackBytes)
        return {Path::kCopyA, summation};
    }
  }
  return {Path::kBlocked, summation};
}

template <class T>
KERF_INLINE bool maps_points(const Product<T>& p, const Tuning& tuning) {
  if (p.k() > kMostCoordinates || !is_few_by_long<T>(tuning, p.m(), p.n())) return false;
  if (p.m() == 1 || p.m() > kMostCoordinates) return true;
  const bool parts_b = p.b.by_columns() && p.k() > 1;
  return p.m() <= tuning.parted_rows &&
         p.m() * kBytes<Real<T>> < (parts_b ? tuning.twice_parted_bytes : tuning.parted_bytes);
}

// If neither operand needs parting, the dot-product tiles do the same.
template <class T>
KERF_INLINE bool sums_points(const Product<T>& p, const Tuning& tuning) {
  return !kIsComplex<T> && max(p.m(), p.n()) <= kMostPairedCoordinates &&
         p.k() >= tuning.least_summed_points && (p.a.by_columns() || !p.b.by_columns());
}

template <class T>
KERF_INLINE bool is_rank_one_update(const Product<T>& p, const Tuning& tuning) {
  if (p.k() != 1) return false;
  // For a transposed A the reference applies alpha last, as the tiles do and the update does not.
  if (!p.a.by_columns() && p.alpha != T(1)) return false;
  const Index column = p.m() * kBytes<T>;
  // A few columns gain only by the update's aligned stores, and A must stay in L2 for them.
  if (p.n() <= kMostCoordinates)
    return p.beta == T(1) && p.a.by_columns() && column >= tuning.aligned_update_bytes &&
           column <= tuning.near_bytes;
  // A complex tile takes longer to finish than C does to scale. With a beta of 0 it has less to
  // finish, and only long columns gain.
  const Index least = p.beta == T(0) ? tuning.fresh_rank_one_bytes : tuning.rank_one_bytes;
  return column >= least && max(p.m(), p.n()) >= 2 * kTiny && (kIsComplex<T> || p.beta == T(1));
}

// C must be column-major. Strides only ever choose between paths that round alike.
template <class T>
KERF_INLINE Route route_of(const Product<T>& p, const Context& context) {
  if (p.only_scales()) return {Path::kScale};
  if (!p.is_general()) return route_of_structured(p, context);
  const Index m = p.m(), n = p.n(), k = p.k();
  // A real product with a tiny k is quicker in the direct kernels.
  if ((kIsComplex<T> || k >= kTiny) && (is_column(p) || is_column(p.transposed())))
    return {Path::kGemv};
  if (is_rank_one_update(p, context.tuning)) return {Path::kGer};
  if (maps_points(p, context.tuning)) return {Path::kPoints};
  if (takes_dots_on_stack(p, context)) {
    // The longer operand streams, as A.
    const bool swapped = n > m && n * k * kBytes<T> > context.tuning.l1_bytes;
    return {Path::kCopyA, {.form = Form::kDot, .swapped = swapped, .complex_tiles = kIsComplex<T>}};
  }
  if (sums_points(p, context.tuning)) return {Path::kSums};
  if (is_swapped_on_stack(p, context)) return {Path::kSwapped};

  // A small product has no time for the cost model, and goes by rules of thumb.
  if (is_small_or_shallow(p, context.tuning) && !outgrows_rules(p, context.tuning)) {
    const Tuning& tuning = context.tuning;
    const Index lanes = lanes_of<T>(context);
    const bool a_fits = (m * kBytes<T> + kCacheLine) * k <= kStackBytes;
    const Summation outer{.complex_tiles = kIsComplex<T>};
    if (!p.a.by_columns()) {
      // Dot products, if adding up their lanes costs less than transposing A or than idle lanes.
      if (a_fits && p.b.by_columns() && k >= lanes &&
          (k * min(kBytes<T>, 8) >= tuning.small_dot_bytes_per_column * n ||
           k * lanes >= tuning.small_dot_depth_per_square * m * m))
        return {Path::kInPlace, {.form = Form::kDot, .complex_tiles = kIsComplex<T>}};
      if (a_fits && !would_idle_lanes(p, tuning)) return {Path::kCopyA, outer};
    } else if (!would_idle_lanes(p, tuning)) {
      const bool thrashes = aliases(p.a.ld * kBytes<T>) && k > tuning.small_aliased_depth &&
                            n > tuning.small_aliased_columns;
      const bool c_is_near = m * n * kBytes<T> <= tuning.l1_bytes / 2;
      const Walk walk = c_is_near ? Walk::kAcross : walk_in_place(m, n, k, tuning);
      return {thrashes && a_fits ? Path::kCopyA : Path::kInPlace, outer, walk};
    }
  }
  return route_by_model(p, context);
}

}  // namespace kerf
