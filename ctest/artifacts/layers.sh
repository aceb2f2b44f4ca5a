#!/usr/bin/env bash
# The source keeps the design of docs/architecture.md. Usage: layers.sh SOURCE_FOLDER
set -euo pipefail
cd "$1"
status=0

# may_include FOLDER PATTERN: the project's headers that FOLDER includes all match PATTERN.
may_include() {
  local includes
  includes=$(grep -rE '^#include "(interface|driver|kernel)/' "$1")
  if grep -vE "#include \"($2)" <<<"$includes"; then status=1; fi
}

below_level2='kernel/|driver/(runtime/|level1/|[a-z_]+\.h)'
may_include kernel 'kernel/'
may_include driver 'kernel/|driver/'
may_include driver/runtime 'kernel/index\.h|driver/runtime/'
may_include driver/level1 "$below_level2"
may_include driver/level2 "$below_level2|driver/level2/"
may_include driver/gemm "$below_level2|driver/(level2|gemm)/"
may_include driver/level3 "$below_level2|driver/(level2|gemm|level3)/"
may_include driver/lapack "$below_level2|driver/(level2|gemm|level3|lapack)/"
may_include driver/solvers "$below_level2|driver/(level2|gemm|level3|lapack|solvers)/"

find interface driver kernel -type f -printf '%h\n' | sort | uniq -c |
  awk '$1 > 25 { print $2 " holds " $1 " files"; crowded = 1 } END { exit crowded }' || status=1
exit $status
