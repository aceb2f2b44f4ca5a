// Where the avx2 set differs from the defaults in fields.inc. `make fit` rewrites this file.
.narrow_panel_columns = 32,
.in_place_l2_sixteenths = 6,
.columns_to_prefetch_a = 100,
.tiles_worth_far_b = 8,
