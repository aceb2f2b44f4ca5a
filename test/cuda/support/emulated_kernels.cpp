// The kernels as they ship, for the host's compiler.
#include "kernel/cuda/dgemm.cu"  // NOLINT(bugprone-suspicious-include)
#include "kernel/cuda/sgemm.cu"  // NOLINT(bugprone-suspicious-include)
