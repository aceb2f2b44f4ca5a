// The neon set's kernels for points and strided vectors.
#include "kernel/arm/neon.h"

#include "kernel/generic/points/table.h"
#include "kernel/generic/vector/strided_table.h"

namespace kerf::neon {

extern constinit const PointTables kPointTables = point_tables();
extern constinit const StridedTables kStridedTables = strided_tables();

}  // namespace kerf::neon
