// On a real GPU: the cases that the emulator runs, larger ones, and what only hardware can show.
// Usage: gpu_results [--brief], where brief suits compute-sanitizer. Exits with 77 if there is no
// GPU.
#include <cmath>
#include <cstdio>
#include <random>

#include "driver/cuda/launch.h"
#include "driver/cuda/offload.h"
#include "test/cuda/support/cases.h"
#include "test/cuda/support/host_product.h"

namespace kerf::test {
namespace {

using cuda::detail::check;

int passed = 0, failed = 0;

void expect(bool holds, const std::string& otherwise) {
  ++(holds ? passed : failed);
  if (!holds) std::printf("FAILED: %s\n", otherwise.c_str());
}

template <class T>
void check_cases(bool brief, const cudaDeviceProp& gpu) {
  std::vector<Case> cases = random_cases(brief ? 20 : 300, brief ? 300 : 1200);
  for (int tile = 0; const cuda::TileKernels<T>& kernels : cuda::tile_kernels<T>()) {
    const bool fits = kernels.multiply[1][1].shared_bytes <= int(gpu.sharedMemPerBlockOptin);
    for (const Case& one : cases_for_tile(tile++, kernels.tiling))
      if (fits && (!brief || one.k > kernels.tiling.depth || one.m % 16 == 5)) cases.push_back(one);
  }
  if (!brief) {
    cases.push_back({.m = 2700, .n = 1700, .k = 600, .beta = 1});
    cases.push_back({.m = 33, .n = 20, .k = 100001, .transa = true});
    cases.push_back({.m = 3, .n = 4, .k = 5, .count = 70000, .multiple = 1});
  }
  for (const Case& one : cases) {
    const std::string wrong = run_case<T>(one);
    expect(wrong.empty(), one.describe() + ": " + wrong);
  }
  expect(keeps_every_bit<T>(), "a product loses the last bit");
}

// A sliced product of inexact numbers gives the same bits each time, on either of two streams, with
// its buffers going to and fro.
template <class T>
void check_streams(cudaStream_t first, cudaStream_t second) {
  constexpr int kOrder = 96, kDepth = 20000;
  cuda::host_buffer<T> a(kOrder * kDepth, first), c(kOrder * kOrder, first);
  std::minstd_rand random;
  for (T& element : a) element = std::generate_canonical<T, 64>(random) - 0.5;
  cuda::device_buffer<T> device_a(a.size(), second), device_c(c.size(), second);
  copy(device_a, a, first);
  const auto multiply = [&](cudaStream_t stream) {
    check(cudaMemsetAsync(device_c.data(), 0xff, c.size() * sizeof(T), stream));
    const kerf_cuda_status status = gpu_gemm<T>(
        CblasColMajor, CblasNoTrans, CblasTrans, kOrder, kOrder, kDepth, 1, device_a.data(), kOrder,
        device_a.data(), kOrder, 0, device_c.data(), kOrder, stream);
    expect(status.code == KERF_CUDA_SUCCESS, status.message);
  };
  const auto result = [&] {
    copy(c, device_c, first);
    c.reserve(c.capacity() + 1, second);
    c.synchronize();
    return std::vector<T>(c.begin(), c.end());
  };
  std::vector<T> reference;
  for (int turn = 0; turn < 6; ++turn) {
    cudaStream_t stream = turn % 2 == 0 ? second : first;
    device_a.reserve(device_a.capacity() + 1, stream);
    device_c.set_stream(stream);
    multiply(stream);
    if (turn == 0) reference = result();
    expect(result() == reference, "the bits differ from call to call");
  }
  expect(std::abs(reference[0] * 12 / kDepth - 1) < 0.05, "the sum of squares is far off");
}

// It comes first, so that Kerf's pool is made during the capture.
void check_graph(cudaStream_t stream) {
  constexpr int kDepth = 100000;
  const std::vector<float> ones(kDepth, 1);
  float *memory = nullptr, sum = 0;
  check(cudaMalloc(reinterpret_cast<void**>(&memory), (kDepth + 1) * sizeof(float)));
  check(cudaMemcpy(memory + 1, ones.data(), kDepth * sizeof(float), cudaMemcpyDefault));
  check(cudaMemset(memory, 0, sizeof(float)));
  check(cudaDeviceSynchronize());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const kerf_cuda_status status =
      kerf_cuda_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, 1, 1, kDepth, 1, memory + 1, kDepth,
                      memory + 1, kDepth, 1, memory, 1, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&replay, graph, 0));
  for (int turn = 0; turn < 3; ++turn) check(cudaGraphLaunch(replay, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaMemcpy(&sum, memory, sizeof sum, cudaMemcpyDefault));
  expect(sum == 3 * kDepth, std::string("a graph's replays are wrong, after: ") + status.message);
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaFree(memory));
}

void check_offload_across_a_reset() {
  const cuda::Host<double> host{[](const View<const double>& from, Index rows, Index columns,
                                   double beta, const View<double>& to) {
                                  for (Index j = 0; j < columns; ++j)
                                    for (Index i = 0; i < rows; ++i)
                                      to(i, j) = from(i, j) + (beta == 0 ? 0 : beta * to(i, j));
                                },
                                [](const Product<double>& /*rest*/) {}};
  for (int turn = 0; turn < 2; ++turn) {
    const HostProduct<double> product(100, 90, 5000, false, true, 0.5);
    const char* complaint = kerf_cuda_offloader()->d(product.p, host);
    expect(complaint == nullptr && product.is_right(),
           complaint != nullptr ? complaint : "a product in host memory is wrong");
    cuda::default_host_allocator().trim();
    check(cudaDeviceReset());
  }
}

// Offsets beyond 2^32 elements, by the leading dimension and by the batch's stride.
void check_far_offsets() {
  constexpr int kLd = INT32_MAX - 3;
  constexpr Index kLast = 3 * Index{kLd};
  cuda::device_buffer<float> far(kLast + 4, nullptr);
  cuda::host_buffer<float> host(4, nullptr);
  const auto put = [&](Index at, std::array<float, 4> values) {
    std::ranges::copy(values, host.begin());
    copy(far, at, host, 0, 4, nullptr);
    host.synchronize();
  };
  for (int j = 0; j < 4; ++j) put(j * Index{kLd}, {j + 1.F, 10, 0, 0});
  float* const x = far.data();
  kerf_cuda_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 4, 1, 1, x + 1, 1, x, kLd, 0, x + 2,
                  kLd, nullptr);
  kerf_cuda_sgemm_batch_strided(CblasColMajor, CblasNoTrans, CblasTrans, 1, 1, 2, 1, x, kLd,
                                2 * Index{kLd}, x + 2, kLd, 2 * Index{kLd}, 0, x + kLd + 3, 1,
                                2 * Index{kLd}, 2, nullptr);
  copy(host, 0, far, kLast, 4, nullptr);
  host.synchronize();
  expect(host[2] == 40 && host[3] == 3 * 30 + 4 * 40, "an offset overflows");
}

int run(bool brief) {
  cudaDeviceProp gpu{};
  cudaError_t code = cudaGetDeviceProperties(&gpu, 0);
  if (code == cudaSuccess && gpu.major < 8) code = cudaErrorNoKernelImageForDevice;
  if (const kerf_cuda_status status = cuda::status_of(code); status.code == KERF_CUDA_NO_GPU) {
    std::printf("Skipped: %s\n", status.message);
    return 77;
  }
  check(code);
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams)
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check_graph(streams[0]);
  check_cases<float>(brief, gpu);
  check_cases<double>(brief, gpu);
  check_streams<float>(streams[0], streams[1]);
  check_streams<double>(streams[0], streams[1]);
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < std::size_t{30} << 30) {
    std::puts("Offsets beyond 32 bits are not checked: that takes 30 GiB.");
  } else if (!brief) {
    check_far_offsets();
  }
  check_offload_across_a_reset();
  std::printf("%s: %d checks passed, %d failed\n", gpu.name, passed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace kerf::test

int main(int count, char** arguments) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return kerf::test::run(count > 1 && arguments[1] == std::string("--brief"));
} catch (const std::exception& failure) {
  std::printf("FAILED: %s\n", failure.what());
  return 1;
}
