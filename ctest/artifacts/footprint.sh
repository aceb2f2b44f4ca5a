#!/usr/bin/env bash
# What the built library needs, exports and weighs. Usage: footprint.sh libkerf.so libkerf.a
set -euo pipefail
shared=$1 static=$2
status=0
expect_none() { [ -z "$2" ] || { printf '%s:\n%s\n' "$1" "$2"; status=1; }; }

expect_none "needs more than libc and libm" \
  "$(readelf -d "$shared" | grep NEEDED | grep -v -E '\[lib[cm]\.so' || true)"
expect_none "exports C++ symbols" "$(nm -D --defined-only "$shared" | grep ' _Z' || true)"
readelf -lW "$shared" | grep -E 'GNU_STACK.* RW  ' >/dev/null || expect_none "the stack" "is executable"

stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$shared"
expect_none "is over 4 MB stripped" "$(find "$stripped" -size +4000000c -printf '%s bytes')"

# The linker keeps one copy of a weak symbol, so a set must define none outside its own namespace.
expect_none "kernel sets define symbols that others may share" "$(nm -A --defined-only "$static" |
  awk -F '[: ]' '$2 ~ /^avx[0-9]*\.cpp\.o$/ && $4 ~ /[WVu]/ {
    set = $2; sub(/\..*/, "", set); if (!index($5, "4kerf" length(set) set)) print $2, $5 }')"
exit $status
