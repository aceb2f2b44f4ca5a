// The portable set's kernels for points, which avx borrows.
#include "kernel/portable/portable.h"

#include "kernel/generic/points/table.h"

namespace kerf::portable {

extern constinit const PointTables kPointTables = point_tables();

}  // namespace kerf::portable
