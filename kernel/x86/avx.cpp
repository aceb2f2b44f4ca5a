// The avx set: Sandy Bridge and Ivy Bridge, with neither FMA nor AVX2.
#define KERF_SET avx

namespace kerf::avx {
constexpr int kVectorBytes = 32;
constexpr int kRegisters = 16;
}  // namespace kerf::avx

#include "kernel/x86/simd.h"

#include "kernel/generic/table.h"

namespace kerf::avx {

extern "C" Microkernel<float> kerf_avx_sgemm_packed, kerf_avx_sgemm_strided;
extern "C" Microkernel<double> kerf_avx_dgemm_packed, kerf_avx_dgemm_strided;

// A kc × nr panel of B takes under half of L1, leaving the rest to the stream of A.
extern const KernelSet kSet = {
    .name = "avx",
    .s = make_kernels<float, 2, 6>(384, kerf_avx_sgemm_packed, kerf_avx_sgemm_strided),
    .d = make_kernels<double, 2, 6>(256, kerf_avx_dgemm_packed, kerf_avx_dgemm_strided),
};

}  // namespace kerf::avx
