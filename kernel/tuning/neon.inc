// Where the neon set differs from the defaults in fields.inc. `make fit` rewrites this file.
