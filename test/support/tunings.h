// Tunings other than a kernel set's own.
#pragma once

#include "kernel/context.h"
#include "kernel/limits.h"

namespace kerf::test {

// Thresholds at which small matrices reach every branch of level 3 and of LAPACK.
inline Context shrunk(Context context) {
  Tuning& tuning = context.tuning;
  tuning.triangle_panel = 4;
  tuning.triangle_panel_for_few_rows = 2;
  tuning.least_parted_points = tuning.least_summed_points = 16;
  tuning.least_points_bytes = tuning.least_summed_bytes = 256;
  tuning.parted_rows = 4;
  tuning.parted_bytes = tuning.twice_parted_bytes = 128;
  tuning.three_products_order = 3;
  tuning.three_products_b_bytes = 64 << 10;
  tuning.lu_panel = 2;
  tuning.lu_panel_bytes = 256;
  tuning.cholesky_panel = 6;
  tuning.inverse_panel = 4;
  tuning.look_ahead_order = 12;
  tuning.tall_panel_bytes = 256;
  tuning.narrowest_panel = 4;
  tuning.widest_panel = 8;
  tuning.reflector_block = 8;
  tuning.reflector_block_order = 10;
  tuning.reduction_slice_bytes = 512;
  tuning.reduction_sums_bytes = 512;
  tuning.indefinite_by_elements = tuning.indefinite_panel = 4;
  tuning.indefinite_column_bytes = 256;
  tuning.iterated_order = tuning.iterated_eigenvalues = tuning.iterated_singular_values = 4;
  tuning.compressed_aspect_tenths = 11;
  tuning.shared_halves_order = 8;
  tuning.merged_columns = 16;
  tuning.deferred_rotations_order = 4;
  tuning.deferred_sweeps = 2;
  tuning.order_per_bisected_value = 3;
  tuning.wide_reflector_block = 32;
  tuning.columns_per_reflector = 1;
  tuning.one_block_aspect = 2;
  tuning.one_block_columns = 3;
  return context;
}

// Each number is at one end of its range, or anywhere between.
template <class Random>
Context tuned_at_random(Context context, Random& random) {
  const auto within = [&](Index least, Index most) {
    const Index choices[] = {least, most,
                             least + static_cast<Index>(random() % (most - least + 1))};
    return choices[random() % 3];
  };
#define KERF_TUNED(name, usual, calls, least, most) context.tuning.name = within(least, most);
#include "kernel/tuning/fields.inc"
#undef KERF_TUNED
  return context;
}

}  // namespace kerf::test
