// Multiplies on the GPU, through the buffers of an installed kerf_cuda.hpp.
#include <cstdio>
#include <kerf_cuda.hpp>

int main() try {
  const int n = 1000;
  cudaStream_t stream = nullptr;  // Or any other.
  kerf::cuda::host_buffer<float> host(n * n, stream);
  kerf::cuda::device_buffer<float> a(n * n, stream), c(n * n, stream);
  std::fill(host.begin(), host.end(), 2);
  copy(a, host, stream);
  const kerf_cuda_status status =
      kerf_cuda_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, a.data(),
                      n, 0, c.data(), n, stream);
  if (status.code != KERF_CUDA_SUCCESS) throw std::runtime_error(status.message);
  copy(host, c, stream);
  host.synchronize();
  std::printf("%g\n", host[0]);
} catch (const std::exception& error) {
  std::printf("failed: %s\n", error.what());
}
