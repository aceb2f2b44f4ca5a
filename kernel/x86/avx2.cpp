// The avx2 set: Haswell, Zen and later.
#define KERF_SET avx2

namespace kerf::avx2 {
constexpr int kVectorBytes = 32;
constexpr int kRegisters = 16;
}  // namespace kerf::avx2

#include "kernel/x86/simd.h"

#include "kernel/generic/table.h"

namespace kerf::avx2 {

extern "C" Microkernel<float> kerf_avx2_sgemm_packed, kerf_avx2_sgemm_strided;
extern "C" Microkernel<double> kerf_avx2_dgemm_packed, kerf_avx2_dgemm_strided;

// A kc × nr panel of B takes under half of L1, leaving the rest to the stream of A.
extern const KernelSet kSet = {
    .name = "avx2",
    .s = make_kernels<float, 2, 6>(384, kerf_avx2_sgemm_packed, kerf_avx2_sgemm_strided),
    .d = make_kernels<double, 2, 6>(256, kerf_avx2_dgemm_packed, kerf_avx2_dgemm_strided),
};

}  // namespace kerf::avx2
