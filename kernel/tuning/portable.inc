// Where the portable set differs from the defaults in fields.inc. `make fit` rewrites this file.
