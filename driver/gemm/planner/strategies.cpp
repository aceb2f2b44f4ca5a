#include "driver/gemm/planner/strategies.h"

namespace kerf {
namespace {

// A block that is reused takes half of its cache, and leaves the rest to what streams past it. One
// that shares the cache with another takes a quarter.
class Strategies {
 public:
  Strategies(const Shape& shape, const Summation& summation, const Caches& caches)
      : s_(shape),
        tuning_(*shape.tuning),
        summation_(summation),
        l1_(caches.l1),
        l2_(caches.l2),
        line_bytes_(summation.kc * shape.element_bytes) {}

  Plan choose() const {
    const bool is_dot = summation_.form == Form::kDot;
    if (s_.widening != 0) return is_dot ? narrow_dots() : narrow_panels();
    if (is_dot) return dots();
    if (summation_.complex_tiles) return complex_tiles();
    if (fits_in_l2()) return {.walk = walk_in_place(s_)};
    if (has_few_rows(s_)) return few_rows();
    if (streams_a(s_) && !(summation_.kc > tuning_.least_streaming_depth && thrashes_in_place(s_)))
      return streaming_a();
    if (is_mostly_packing()) return a_in_l1();
    return panels();
  }

 private:
  Index tiles_across(Index count) const { return count * s_.blocking.nr; }
  Index stride_bytes(const Storage& storage) const { return storage.stride * s_.element_bytes; }
  bool is_beyond_l2(Index rows) const { return bytes_of(s_, rows) > l2_ / 2; }
  Index rows_of_a_in_l2() const { return l2_ / 16 * tuning_.block_l2_sixteenths / line_bytes_; }
  Index rows_ahead() const {
    const Index bytes = tuning_.a_bytes_ahead * (bytes_of(s_, s_.m) > 2 * l2_ ? 2 : 1);
    return min(kDirectRowVectors * s_.blocking.lanes, bytes / s_.element_bytes);
  }
  // If C is passed over more than once, a region of it stays in so many bytes.
  Index rows_of_c_in(Index bytes) const {
    return summation_.kc < s_.k ? bytes / (s_.n * s_.element_bytes) : kUncut;
  }

  // A triangle of C is computed a few columns at a time, and each group reads all of A again.
  bool rereads_a() const {
    return s_.triangular() && s_.k > tuning_.reread_depth &&
           s_.n >= tiles_across(tuning_.reread_tiles);
  }

  // Whether both operands stay in L2, and A is reused too little for packing to pay.
  bool fits_in_l2() const {
    const bool aligned = s_.a.stride % s_.blocking.lanes == 0;
    return !rereads_a() && s_.a.has_columns() &&
           s_.n <= (aligned ? tuning_.columns_worth_packing : tuning_.columns_worth_aligning) &&
           bytes_of(s_, s_.m + s_.n) <= l2_ / 16 * tuning_.in_place_l2_sixteenths &&
           s_.m * s_.n * s_.element_bytes <= l2_ / 2 && !thrashes_in_place(s_);
  }

  bool is_mostly_packing() const {
    return !s_.a.has_columns() && !s_.a.prepacked &&
           s_.n <= tiles_across(tuning_.tiles_for_a_in_l1) && bytes_of(s_, s_.n) <= l1_ / 4;
  }

  // Operands whose rows are not contiguous are made so.
  Plan dots() const {
    return {.a = s_.a.along_k ? Packing::kNone : Packing::kLines,
            .b = s_.b.along_k ? Packing::kNone : Packing::kLines,
            .region_columns = max(tuning_.least_dot_columns, l2_ / 2 / line_bytes_),
            .mc = s_.a.along_k ? kUncut : l1_ / 2 / line_bytes_};
  }

  // A is read once, in place, a few columns at a time, while a piece of C stays in the cache.
  Plan streaming_a() const {
    const bool one_tile_across = s_.n <= s_.blocking.nr, shallow = s_.k <= kDepthUnit;
    return {.region_rows = rows_of_c_in(2 * l2_),
            .mc = shallow && !one_tile_across ? l2_ / 4 / line_bytes_ : kUncut,
            .walk = shallow || one_tile_across ? Walk::kDown : Walk::kAcross,
            .rows_ahead = s_.m * line_bytes_ > l1_ && is_beyond_l2(s_.m) ? rows_ahead() : 0};
  }

  // All of A's block stays in the cache while B streams past once.
  Plan few_rows() const {
    const Index vectors = s_.vectors(s_.m), tile = s_.vectors(s_.blocking.mr);
    const Index worth_packing =
        is_beyond_l2(s_.m) ? tuning_.tiles_worth_far_a : tuning_.tiles_worth_near_a;
    const bool reused = s_.n > tiles_across(worth_packing) || rereads_a();
    const bool in_panels = reused && fills_panels(s_) && s_.k > kDepthUnit;
    const bool ragged =
        s_.a.stride != round_up(s_.m, s_.blocking.lanes) && s_.m > s_.blocking.lanes;
    const bool copies_a = !s_.a.has_columns() || (reused && ragged);

    // A row-major B is read as kc streams at once.
    const bool streams_collide = in_panels && aliases(stride_bytes(s_.b)) && vectors > tile;
    const bool streams_are_far = vectors > 1 && s_.k > kDepthUnit &&
                                 bytes_of(s_, s_.n) > tuning_.b_bytes_from_memory &&
                                 stride_bytes(s_.b) > tuning_.one_stream_bytes;
    const bool packs_b = !s_.b.along_k && !s_.b.prepacked && (streams_collide || streams_are_far);

    // Walking across, each row of tiles makes its own pass over B and C, which must then fit in L2.
    const bool passes_miss =
        vectors > tile + 1 && s_.n * (s_.m * s_.element_bytes + line_bytes_) > l2_ / 2;
    const Packing copy_of_a = copies_a ? Packing::kOnePanel : Packing::kNone;
    return {.a = in_panels ? Packing::kPanels : copy_of_a,
            .b = packs_b ? Packing::kPanels : Packing::kNone,
            .region_columns = packs_b ? l2_ / 4 / line_bytes_ : kUncut,
            .walk = in_panels || passes_miss ? Walk::kDown : Walk::kAcross};
  }

  // Packing A is much of the work, and is quickest into L1.
  Plan a_in_l1() const { return {.a = Packing::kOnePanel, .mc = l1_ / 2 / bytes_of(s_, 1)}; }

  // Only an A that the tiles cannot read is copied. To the shape it is twice its true size.
  Plan complex_tiles() const {
    const bool copies_a = s_.a.along_k || (s_.n > s_.blocking.nr && aliases(stride_bytes(s_.a)));
    const Index mc = copies_a ? l1_ / line_bytes_ : kUncut;
    // A tall A serves few columns, and is read once for them all.
    const Index column_bytes = line_bytes_ + min(s_.m, mc) * s_.element_bytes;
    return {.a = copies_a ? Packing::kOnePanel : Packing::kNone,
            .region_rows = rows_of_c_in(l2_),
            .region_columns = max(tuning_.complex_tile_columns, l2_ / 2 / column_bytes),
            .mc = mc,
            .rows_ahead = !copies_a && bytes_of(s_, s_.m) > l2_ ? rows_ahead() : 0};
  }

  // The microkernel reads B in place nearly as fast, so it takes so many tiles down to pay.
  Index tiles_worth_packing_b() const {
    const bool scattered =
        s_.b.along_k ? stride_bytes(s_.b) % kPageBytes == 0 : summation_.kc > kDepthUnit;
    if (!scattered) return tuning_.blocks_worth_b * rows_of_a_in_l2() / s_.blocking.mr;
    return is_beyond_l2(s_.n) && !s_.b.along_k ? tuning_.tiles_worth_far_b
                                               : tuning_.tiles_worth_scattered_b;
  }

  // Goto's algorithm.
  Plan panels() const {
    // Against weights, a last panel of few columns would wait on its own sums. B in place is cut evenly.
    const bool is_cut_evenly = s_.a.prepacked && s_.b.along_k && s_.n < tiles_across(2);
    const bool packs_b =
        !s_.b.prepacked && !is_cut_evenly && s_.m / s_.blocking.mr >= tiles_worth_packing_b();
    const Packing b = packs_b ? Packing::kPanels : Packing::kNone;
    const Index nc = most_columns(s_, summation_);
    // Weights come from memory. With few columns, each panel serves them all while the next
    // arrives.
    if (s_.a.prepacked && s_.n <= tiles_across(tuning_.streamed_weights_tiles))
      return {.a = Packing::kPanels, .b = b, .region_columns = nc};
    // The block that is prefetched is in L2 beside this one, and so is each one's source.
    const bool prefetches =
        s_.a.has_columns() && s_.n <= tuning_.columns_to_prefetch_a && is_beyond_l2(s_.m);
    return {.a = Packing::kPanels,
            .b = b,
            .region_columns = nc,
            .mc = prefetches ? l2_ / 8 / line_bytes_ : rows_of_a_in_l2(),
            .walk = Walk::kDown,
            .prefetch_next_a = prefetches};
  }

  Plan narrow_dots() const { return {.b = s_.b.along_k ? Packing::kNone : Packing::kLines}; }

  // Outer products of words need both operands packed. A B with contiguous columns stays that way.
  Plan narrow_panels() const {
    const Index mc = rows_of_a_in_l2();
    const bool in_lines = s_.b.along_k && s_.m < tuning_.blocks_worth_b * mc;
    const Packing b = in_lines ? Packing::kLines : Packing::kPanels;
    // With one block of A, B is read once, and need get no further than L2.
    const Index nc = s_.m <= mc ? l2_ / 4 / line_bytes_ : most_columns(s_, summation_);
    const bool keeps_a_narrow =
        s_.n <= tuning_.narrow_panel_columns * (s_.a.prepacked ? tuning_.narrow_weights_factor : 1);
    return {.a = Packing::kPanels,
            .b = s_.b.prepacked ? Packing::kOnePanel : b,
            .region_columns = s_.b.prepacked ? s_.blocking.mr : nc,
            .mc = keeps_a_narrow ? rows_of_narrow_a() : mc,
            .walk = Walk::kDown,
            .keeps_a_narrow = keeps_a_narrow};
  }

  // Rows are packed into L1. Columns keep the taller block, for long runs of memory.
  Index rows_of_narrow_a() const {
    if (s_.a.prepacked) return kUncut;
    return s_.a.along_k ? l1_ / 2 * s_.widening / line_bytes_ : rows_of_a_in_l2();
  }

  const Shape& s_;
  const Tuning& tuning_;
  const Summation& summation_;
  const Index l1_, l2_;
  const Index line_bytes_;  // Of kc elements.
};

}  // namespace

Plan plan_by_strategy(const Shape& shape, const Summation& summation, const Caches& caches) {
  return Strategies(shape, summation, caches).choose();
}

}  // namespace kerf
