// The neon set's kernels for points.
#include "kernel/arm/neon.h"

#include "kernel/generic/points/table.h"

namespace kerf::neon {

extern constinit const PointTables kPointTables = point_tables();

}  // namespace kerf::neon
