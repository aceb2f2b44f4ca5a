// The avx512 set: Skylake-X, Zen 4 and later.
#define KERF_SET avx512

namespace kerf::avx512 {
constexpr int kVectorBytes = 64;
constexpr int kRegisters = 32;
}  // namespace kerf::avx512

#include "kernel/x86/simd.h"

#include "kernel/generic/table.h"

namespace kerf::avx512 {

extern "C" Microkernel<float> kerf_avx512_sgemm_packed, kerf_avx512_sgemm_strided;
extern "C" Microkernel<double> kerf_avx512_dgemm_packed, kerf_avx512_dgemm_strided;

// A kc × nr panel of B takes at most half of L1, leaving the rest to the stream of A.
extern const KernelSet kSet = {
    .name = "avx512",
    .s = make_kernels<float, 3, 8>(384, kerf_avx512_sgemm_packed, kerf_avx512_sgemm_strided),
    .d = make_kernels<double, 3, 8>(256, kerf_avx512_dgemm_packed, kerf_avx512_dgemm_strided),
};

}  // namespace kerf::avx512
