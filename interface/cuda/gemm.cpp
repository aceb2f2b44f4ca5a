// The functions of kerf_cuda.h.
#pragma GCC visibility push(default)
#include "kerf_cuda.h"
#pragma GCC visibility pop

#include "driver/cuda/launch.h"
#include "interface/blas/gemm.h"

namespace kerf::cuda {
namespace {

// The signatures in kerf_cuda.h, which number a bad argument.
template <class T>
constexpr auto& kSingle = kNamesOf<LayoutFlag, TransAFlag, TransBFlag, M, N, K, Alpha<T>, ArrayA<T>,
                                   Lda, ArrayB<T>, Ldb, Beta<T>, ArrayC<T>, Ldc>;
template <class T>
constexpr auto& kBatch =
    kNamesOf<LayoutFlag, TransAFlag, TransBFlag, M, N, K, Alpha<T>, ArrayA<T>, Lda, StrideA,
             ArrayB<T>, Ldb, StrideB, Beta<T>, ArrayC<T>, Ldc, StrideC, BatchSize>;

// On a GPU such a pointer would cost the program its whole context.
template <class Array>
Fault check_address(Array array) {
  const auto address = reinterpret_cast<std::uintptr_t>(array.value);
  KERF_REQUIRE(address != 0 && address % sizeof *array.value == 0, array, "is null or misaligned");
  return nullptr;
}

template <class T>
Fault checked_gemm(Layout layout, Trans transa, Trans transb, int m, int n, int k, T alpha,
                   const T* a, int lda, Index stridea, const T* b, int ldb, Index strideb, T beta,
                   T* c, int ldc, Index stridec, int batch_size, cudaStream_t stream) {
  const Product<T> given =
      product_of(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  KERF_CHECK(LayoutFlag{layout}, TransAFlag{transa}, TransBFlag{transb}, M{m}, N{n}, K{k},
             check_leading_dimensions(given));
  KERF_CHECK(check_batch(given.c, {stridea}, {strideb}, {stridec}, {batch_size}));
  if (batch_size == 0 || given.c.empty()) return nullptr;
  if (!given.only_scales()) {
    KERF_CHECK(check_address(ArrayA<T>{a}), check_address(ArrayB<T>{b}));
  }
  KERF_CHECK(check_address(ArrayC<T>{c}));
  Products<T> p = products_of(given.by_columns());
  if (layout == Layout::kRowMajor) std::swap(stridea, strideb);
  p.count = batch_size;
  p.a.batch_stride = stridea;
  p.b.batch_stride = strideb;
  p.c.batch_stride = stridec;
  multiply(p, stream);
  return nullptr;
}

template <class... Rest>
kerf_cuda_status serve(std::span<const char> parameters, int layout, int transa, int transb,
                       Rest... rest) {
  try {
    const Fault fault = checked_gemm(Layout{layout}, Trans{transa}, Trans{transb}, rest...);
    if (fault == nullptr) return {KERF_CUDA_SUCCESS, 0, "success"};
    return {KERF_CUDA_BAD_ARGUMENT, position_of(parameters.data(), fault), fault->sentence};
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
    return kerf::cuda::serve(kerf::cuda::kSingle<T>, layout, transa, transb, m, n, k, alpha, a,    \
                             lda, 0, b, ldb, 0, beta, c, ldc, 0, 1, stream);                       \
  }                                                                                                \
  kerf_cuda_status name##_batch_strided(                                                           \
      CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n, int k,    \
      T alpha, const T* a, int lda, int64_t stridea, const T* b, int ldb, int64_t strideb, T beta, \
      T* c, int ldc, int64_t stridec, int batch_size, cudaStream_t stream) {                       \
    return kerf::cuda::serve(kerf::cuda::kBatch<T>, layout, transa, transb, m, n, k, alpha, a,     \
                             lda, stridea, b, ldb, strideb, beta, c, ldc, stridec, batch_size,     \
                             stream);                                                              \
  }
KERF_CUDA_GEMM(kerf_cuda_sgemm, float)
KERF_CUDA_GEMM(kerf_cuda_dgemm, double)
