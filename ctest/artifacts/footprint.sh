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
if [ "$(uname -m)" = x86_64 ]; then
  expect_none "assembly objects lack the note for control-flow protection" "$(readelf -n "$static" |
    awk '/^File: / { if (name) print name; name = /asm\.o/ ? $2 : "" } /IBT, SHSTK/ { name = "" } END { if (name) print name }')"
fi

stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$shared"
expect_none "is over 6.8 MB stripped" "$(find "$stripped" -size +6800000c -printf '%s bytes')"

# The linker keeps one copy of a weak symbol, so a kernel set must define none outside its own
# namespace. A set's object is one that defines its tables, whatever its file is called.
symbols=$(nm -A --defined-only "$static" | sed "s|^$static:||; s|:| |")
sets=$(sed -nE 's/^([^ ]+) .* _ZN(4kerf[0-9]+\w+)(8kContext|13kNarrowTables|12kPointTables|14kStridedTables|16kSpectralKernels)E$/\1 \2/p' <<<"$symbols")
[ -n "$sets" ] || expect_none "no kernel set" "was found"
while read -r object namespace; do
  expect_none "$object defines symbols that others may share" "$(awk -v object="$object" \
    -v own="$namespace" '$1 == object && $3 ~ /[WVu]/ && !index($4, own) { print $4 }' <<<"$symbols")"
done <<<"$sets"
exit $status
