// The avx2 set's kernels for points.
#include "kernel/x86/avx2.h"

#include "kernel/generic/points/table.h"

namespace kerf::avx2 {

extern constinit const PointTables kPointTables = point_tables();

}  // namespace kerf::avx2
