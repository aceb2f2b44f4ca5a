// A tile that ptxas 12.4 to 13.2 compile wrongly for sm_90, for the check of the machine code to
// find: with one mma in a step, the loop's first does not wait for its last.
#include "kernel/cuda/block.h"

namespace kerf::cuda {

constexpr Tiling kTiling{16, 16, 16, 3, 1, 2, 1, 14};

template <bool kAAlongK, bool kBAlongK>
KERF_KERNEL(kThreadsOf<kTiling>, kTiling.residents)
void multiply_unwaited(const Job<double> job) {
  Block<double, kTiling, kAAlongK, kBAlongK>::run(job);
}

template __global__ void multiply_unwaited<false, false>(Job<double>);
template __global__ void multiply_unwaited<false, true>(Job<double>);
template __global__ void multiply_unwaited<true, false>(Job<double>);
template __global__ void multiply_unwaited<true, true>(Job<double>);

}  // namespace kerf::cuda
