// The portable set's kernels for points and strided vectors, which avx borrows.
#include "kernel/portable/portable.h"

#include "kernel/generic/points/table.h"
#include "kernel/generic/vector/strided_table.h"

namespace kerf::portable {

extern constinit const PointTables kPointTables = point_tables();
extern constinit const StridedTables kStridedTables = strided_tables();

}  // namespace kerf::portable
