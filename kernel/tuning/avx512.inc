// Where the avx512 set differs from the defaults in fields.inc. `make fit` rewrites this file.
.wide_vector_cost = 1,
.near_packing_cost = 24,
.far_packing_cost = 40,
.complex_packed_depth = 1,
.narrow_panel_columns = 16,
.prefetched_b_sixteenths = 16,
.prefetched_c_sixteenths = 1,
.columns_to_prefetch_a = 160,
