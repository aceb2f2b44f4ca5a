#!/usr/bin/env bash
# A program with raised privileges ignores Kerf's variables. Usage: set_id.sh STATIC_PROGRAM
set -euo pipefail
folder=$(mktemp -d -p "$PWD")
trap 'rm -rf "$folder"' EXIT
cp "$1" "$(command -v id)" "$folder"
program=$folder/$(basename "$1")
complaints() { KERF_VERBOSE=1 KERF_ARCH=none KERF_NUM_THREADS=many "$program" 2>&1 | grep -c '^kerf: ' || true; }

[ "$(complaints)" = 3 ]
if ! chgrp 65534 "$folder"/* 2>/dev/null || ! chmod g+s "$folder"/* || [ "$("$folder/id" -g)" = "$(id -g)" ]; then
  echo "skipped: cannot make a set-gid program here"
  exit 77
fi
[ "$(complaints)" = 0 ]
