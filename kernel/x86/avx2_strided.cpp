// The avx2 set's kernels for strided vectors, which avx512 borrows.
#include "kernel/x86/avx2.h"

#include "kernel/generic/vector/strided_table.h"

namespace kerf::avx2 {

extern constinit const StridedTables kStridedTables = strided_tables();

}  // namespace kerf::avx2
