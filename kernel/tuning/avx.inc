// Where the avx set differs from the defaults in fields.inc. `make fit` rewrites this file.
.least_points_bytes = 1 << 30,
.least_summed_bytes = 1 << 30,
