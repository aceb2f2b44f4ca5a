// The functions of kerf_cuda.h.
#pragma GCC visibility push(default)
#include "kerf_cuda.h"
#pragma GCC visibility pop

#include "driver/cuda/launch.h"
#include "interface/blas/gemm.h"

namespace kerf::cuda {
namespace {

constexpr Routine kSingle{"",
                          "layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc"};
constexpr Routine kBatch{"",
                         "layout, transa, transb, m, n, k, alpha, a, lda, stridea, b, ldb, "
                         "strideb, beta, c, ldc, stridec, batch_size"};

// On a GPU such a pointer would cost the program its whole context.
template <class T>
bool is_usable(const T* pointer) {
  return pointer != nullptr && reinterpret_cast<std::uintptr_t>(pointer) % sizeof(T) == 0;
}

template <class T>
Fault checked_gemm(Layout layout, Trans transa, Trans transb, int m, int n, int k, T alpha,
                   const T* a, int lda, Index stridea, const T* b, int ldb, Index strideb, T beta,
                   T* c, int ldc, Index stridec, int batch_size, cudaStream_t stream) {
  KERF_CHECK_ALL(check_gemm(layout, transa, transb, m, n, k, lda, ldb, ldc));
  KERF_CHECK_ALL(check_strides(layout, m, n, ldc, stridea, strideb, stridec, batch_size));
  const bool has_result = m > 0 && n > 0 && batch_size > 0;
  const bool has_factors = has_result && k > 0 && alpha != 0;
  KERF_REQUIRE(!has_factors || is_usable(a), "a is null or misaligned");
  KERF_REQUIRE(!has_factors || is_usable(b), "b is null or misaligned");
  KERF_REQUIRE(!has_result || is_usable(c), "c is null or misaligned");
  Products<T> p =
      products_of(fold(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
  if (layout == Layout::kRowMajor) std::swap(stridea, strideb);
  p.count = batch_size;
  p.a.batch_stride = stridea;
  p.b.batch_stride = strideb;
  p.c.batch_stride = stridec;
  multiply(p, stream);
  return {};
}

template <class... Rest>
kerf_cuda_status serve(const Routine& routine, int layout, int transa, int transb, Rest... rest) {
  try {
    const Fault fault = checked_gemm(Layout{layout}, Trans{transa}, Trans{transb}, rest...);
    if (fault.sentence == nullptr) return {KERF_CUDA_SUCCESS, 0, "success"};
    return {KERF_CUDA_BAD_ARGUMENT, position_of(routine, fault), fault.sentence};
  } catch (const error& failure) {
    return status_of(failure.code());
  } catch (const std::bad_alloc&) {
    return status_of(cudaErrorMemoryAllocation);
  }
}

}  // namespace
}  // namespace kerf::cuda

#define KERF_CUDA_GEMM(name, T)                                                                    \
  kerf_cuda_status name(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,       \
                        int m, int n, int k, T alpha, const T* a, int lda, const T* b, int ldb,    \
                        T beta, T* c, int ldc, cudaStream_t stream) {                              \
    return kerf::cuda::serve(kerf::cuda::kSingle, layout, transa, transb, m, n, k, alpha, a, lda,  \
                             0, b, ldb, 0, beta, c, ldc, 0, 1, stream);                            \
  }                                                                                                \
  kerf_cuda_status name##_batch_strided(                                                           \
      CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n, int k,    \
      T alpha, const T* a, int lda, int64_t stridea, const T* b, int ldb, int64_t strideb, T beta, \
      T* c, int ldc, int64_t stridec, int batch_size, cudaStream_t stream) {                       \
    return kerf::cuda::serve(kerf::cuda::kBatch, layout, transa, transb, m, n, k, alpha, a, lda,   \
                             stridea, b, ldb, strideb, beta, c, ldc, stridec, batch_size, stream); \
  }
KERF_CUDA_GEMM(kerf_cuda_sgemm, float)
KERF_CUDA_GEMM(kerf_cuda_dgemm, double)
