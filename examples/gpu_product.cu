// Fills a matrix with a kernel of its own, squares it with Kerf, and copies the result to the host.
// All three steps are queued on one stream.
#include <algorithm>
#include <cstdio>
#include <kerf_cuda.hpp>
#include <stdexcept>

__global__ void fill(float* a, int count, float value) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) a[i] = value;
}

void throw_if_failed(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

bool square_of_twos_is_right(cudaStream_t stream) {
  constexpr int n = 1000, count = n * n;
  kerf::cuda::device_buffer<float> a(count, stream), c(count, stream);
  kerf::cuda::host_buffer<float> result(count, stream);

  fill<<<(count + 255) / 256, 256, 0, stream>>>(a.data(), count, 2);
  throw_if_failed(cudaGetLastError());

  const kerf_cuda_status status =
      kerf_cuda_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, a.data(),
                      n, 0, c.data(), n, stream);
  if (status.code != KERF_CUDA_SUCCESS) throw std::runtime_error(status.message);

  copy(result, c, stream);
  result.synchronize();  // The host may read the buffer only after this.
  std::printf("C[0] = %g\n", result[0]);
  return std::all_of(result.begin(), result.end(), [](float x) { return x == 4 * n; });
}

int main() try {
  cudaStream_t stream = nullptr;
  throw_if_failed(cudaStreamCreate(&stream));
  const bool is_right = square_of_twos_is_right(stream);
  throw_if_failed(cudaStreamDestroy(stream));  // A stream must outlive the buffers that use it.
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
