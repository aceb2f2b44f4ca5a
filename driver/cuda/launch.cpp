#include "driver/cuda/launch.h"

namespace kerf::cuda {
namespace {

using detail::check;

int attribute(cudaDeviceAttr which) {
  int device = 0, value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

Gpu current_gpu() {
  return {.sms = attribute(cudaDevAttrMultiProcessorCount),
          .shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          .has_memory_pools = attribute(cudaDevAttrMemoryPoolsSupported) != 0};
}

template <class T>
void start(const Kernel<T>& kernel, int blocks, Job<T>& job, cudaStream_t stream) {
  constexpr int kSharedWithoutAsking = 48 << 10;
  const void* function = reinterpret_cast<const void*>(kernel.function);
  // Every time, since the setting belongs to a context, and contexts come and go.
  if (kernel.shared_bytes > kSharedWithoutAsking)
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               kernel.shared_bytes));
  void* arguments[] = {&job};
  check(cudaLaunchKernel(function, blocks, kernel.threads, arguments, kernel.shared_bytes, stream));
}

template <class T>
Operand<T> operand_of(const Matrix<const T>& x) {
  return {x.data, 0, static_cast<int>(x.ld), !x.by_columns()};
}

}  // namespace

template <class T>
Products<T> products_of(const Product<T>& p) {
  return {static_cast<int>(p.m()),
          static_cast<int>(p.n()),
          static_cast<int>(p.k()),
          1,
          p.alpha,
          p.beta,
          operand_of(p.a),
          operand_of(p.b.transposed()),
          {p.c.data, 0, static_cast<int>(p.c.ld), false}};
}

template <class T>
void launch(const Products<T>& p, const Plan<T>& plan, cudaStream_t stream) {
  const TileKernels<T>& kernels = *plan.kernels;
  const Grid& grid = plan.grid;
  const int sliced_elements = grid.sliced_tiles * kernels.tiling.rows * kernels.tiling.columns;
  device_buffer<T> slice_sums(Index{sliced_elements} * grid.slices, stream);
  Job<T> job{plan.transposed ? transpose(p) : p, grid, slice_sums.data()};
  start(kernels.multiply[job.a.along_k][job.b.along_k],
        grid.whole_tiles + grid.sliced_tiles * grid.slices, job, stream);
  if (grid.sliced_tiles > 0)
    start(kernels.add_slices, sliced_elements / kernels.add_slices.threads, job, stream);
}

template <class T>
void multiply(Products<T> p, cudaStream_t stream) {
  if (p.m == 0 || p.n == 0 || p.count == 0) return;
  if (p.k == 0 || p.alpha == 0) {
    if (p.beta == 1) return;
    // An empty sum is +0. Adding -0 changes nothing, not even the sign of a zero.
    p.k = 0;
    p.alpha = p.beta == 0 ? T(0) : -T(0);
  }
  const Plan<T> plan = plan_for(p, current_gpu());
  if (plan.kernels == nullptr) throw error(cudaErrorInvalidConfiguration);
  launch(p, plan, stream);
}

double peak_double_flops() {
  // An A100 has half these lanes for floats, and its tensor cores make up for that in doubles.
  constexpr double kFloatLanes = 128;
  return 2e3 * kFloatLanes * attribute(cudaDevAttrMultiProcessorCount) *
         attribute(cudaDevAttrClockRate) / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
}

kerf_cuda_status status_of(cudaError_t code) {
  switch (code) {
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
      return {KERF_CUDA_NO_GPU, code,
              "no GPU: there is no CUDA driver, or it is older than the toolkit that built Kerf"};
    case cudaErrorNoDevice:
      return {KERF_CUDA_NO_GPU, code, "no GPU: the CUDA driver finds none"};
    case cudaErrorNoKernelImageForDevice:
      return {KERF_CUDA_NO_GPU, code, "no GPU of compute capability 8.0 or later"};
    default:
      return {KERF_CUDA_ERROR, code, cudaGetErrorString(code)};
  }
}

#define KERF_INSTANTIATE(T)                                               \
  template Products<T> products_of(const Product<T>&);                    \
  template void launch(const Products<T>&, const Plan<T>&, cudaStream_t); \
  template void multiply(Products<T>, cudaStream_t);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf::cuda
