// The avx2 set's kernels for points, which avx512 borrows.
#include "kernel/x86/avx2.h"

#include "kernel/generic/points/table.h"

namespace kerf::avx2 {

extern constinit const PointTables kPointTables = point_tables();

}  // namespace kerf::avx2
