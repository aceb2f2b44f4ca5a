// The one way to add a number of terms that a caller sets. In one running sum of a million floats,
// the last terms lose three digits. So terms are summed in short runs, the runs in groups of 16,
// those in groups of 16, and so on. The order depends on the length alone.
#pragma once

#include "kernel/index.h"
#include "kernel/unrolling.h"

namespace kerf {

// The terms that a run should give to each sum, or to each lane of one.
constexpr Index kTermsInARun = 128;

// For several sums side by side, of any type with a +. add(run) adds the terms of a run to `sums`,
// which it finds zero. At the end they hold the totals.
template <class V, int kCount, class Add>
KERF_INLINE void add_in_runs(Range all, Index longest, V (&sums)[kCount], Add add) {
  constexpr Index kGroup = 16;
  // Enough for any count of runs, or where the stack matters, for any that memory holds.
  constexpr Index kLevels = kCount == 1 ? 16 : 10;
  V unfinished[kLevels][kCount];
  for (Index runs = 0;; ++runs, all.begin += longest) {
    const bool is_last = all.size() <= longest;
    KERF_UNROLL
    for (V& sum : sums) sum = V{};
    add(Range{all.begin, is_last ? all.end : all.begin + longest});
    // A digit of the count tells how many terms its level holds. A full one is carried.
    V* level = unfinished[0];
    for (std::size_t digits = runs; digits != 0; digits /= kGroup, level += kCount) {
      if (digits % kGroup != 0) {
        KERF_UNROLL
        for (int s = 0; s < kCount; ++s) sums[s] = sums[s] + level[s];
      }
      if (!is_last && digits % kGroup != kGroup - 1) break;
    }
    if (is_last) [[likely]]
      return;
    KERF_UNROLL
    for (int s = 0; s < kCount; ++s) level[s] = sums[s];
  }
}

// For one sum, of which part(run) returns a run's share.
template <class Part>
KERF_INLINE auto sum_of_runs(Range all, Index longest, Part part) {
  decltype(part(all)) sum[1];
  add_in_runs(all, longest, sum, [&](Range run) { sum[0] = part(run); });
  return sum[0];
}

// The sum of term(i).
template <class Term>
KERF_INLINE auto sum_of_terms(Range all, Term term) {
  decltype(term(all.begin)) sum[1];
  add_in_runs(all, kTermsInARun, sum, [&](Range run) {
    for (Index i = run.begin; i < run.end; ++i) sum[0] = sum[0] + term(i);
  });
  return sum[0];
}

// The sums of a short vector, as one term of the above.
template <class T>
struct ShortVector {
  static constexpr Index kSize = 512 / kBytes<T>;
  T elements[kSize];

  KERF_INLINE friend ShortVector operator+(ShortVector x, const ShortVector& y) {
    for (Index i = 0; i < kSize; ++i) x.elements[i] = x.elements[i] + y.elements[i];
    return x;
  }
};

// Where the sums are too many to keep at several levels, their terms are cut into slices, which are
// summed apart and then added. This many keep both sums short: 1, or about the root of the terms.
KERF_INLINE constexpr Index slices_for_accuracy(Index terms) {
  Index slices = 1;
  while (terms > 4 * kTermsInARun * slices && terms > slices * slices) slices *= 2;
  return slices;
}

}  // namespace kerf
