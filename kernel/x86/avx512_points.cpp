// The avx512 set's kernels for points.
#include "kernel/x86/avx512.h"

#include "kernel/generic/points/table.h"

namespace kerf::avx512 {

extern constinit const PointTables kPointTables = point_tables();

}  // namespace kerf::avx512
