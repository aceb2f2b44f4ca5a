// Kerf beside cuBLAS, on the same device memory. Usage: gpu_speed [SEED], for the random shapes.
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "kerf_cuda.hpp"

namespace {

using kerf::cuda::device_buffer;
using kerf::cuda::detail::check;

constexpr std::size_t kMostElements = std::size_t{1} << 27;

struct Shape {
  std::string transpositions;
  int m, n, k, count = 1;
};

struct Group {
  const char* name;
  std::vector<Shape> shapes;
};

std::vector<Shape> random_shapes(unsigned seed) {
  std::mt19937 random(seed);
  const auto size = [&] {
    const int any = std::exp2(std::uniform_real_distribution(3.0, 14.0)(random));
    return random() % 4 == 0 ? any : (any + 7) / 8 * 8;
  };
  std::vector<Shape> shapes;
  while (shapes.size() < 40) {
    const Shape s{{"NT"[random() % 2], "NT"[random() % 2]}, size(), size(), size()};
    const double largest = std::max({1.0 * s.m * s.n, 1.0 * s.m * s.k, 1.0 * s.k * s.n});
    if (largest <= kMostElements && 1.0 * s.m * s.n * s.k > 1e7) shapes.push_back(s);
  }
  return shapes;
}

std::vector<Group> groups(unsigned seed) {
  // clang-format off
  return {
      {"large", {{"NN", 2048, 2048, 2048}, {"NN", 4096, 4096, 4096}, {"NT", 4096, 4096, 4096},
                 {"TN", 4096, 4096, 4096}, {"TT", 4096, 4096, 4096}, {"NN", 4097, 4097, 4097},
                 {"NN", 6000, 6000, 6000}, {"NN", 8192, 8192, 8192}}},
      {"small", {{"NN", 128, 128, 128}, {"NN", 256, 256, 256}, {"NN", 512, 512, 512},
                 {"NN", 1024, 1024, 1024}}},
      {"filling the SMs badly",
                {{"NN", 1536, 1536, 1536}, {"NN", 2176, 2176, 2176}, {"NN", 3072, 3072, 3072},
                 {"NN", 640, 640, 16384}, {"TN", 200, 200, 50000}, {"TN", 64, 64, 500000},
                 {"NT", 16, 16, 1000000}}},
      {"skinny", {{"NN", 8192, 1, 8192}, {"NN", 8192, 16, 8192}, {"TN", 8192, 16, 8192},
                  {"NN", 32, 8192, 8192}, {"NN", 8192, 64, 4096}, {"NN", 1000000, 32, 32},
                  {"NT", 8192, 8192, 32}, {"NT", 8192, 8192, 256}}},
      {"batched", {{"NN", 8, 8, 8, 50000}, {"NN", 16, 16, 16, 20000}, {"NN", 32, 32, 32, 10000},
                   {"NN", 64, 64, 64, 2000}, {"NN", 128, 128, 128, 500}, {"TN", 512, 512, 64, 96},
                   {"NN", 1000, 1000, 1000, 10}}},
      {"random", random_shapes(seed)}};
  // clang-format on
}

// The GPU's time for one call, in microseconds, from a run of them.
template <class Call>
double time_of(Call call, int calls) {
  cudaEvent_t start = nullptr, end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  for (int i = 0; i < calls; ++i) call();
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return 1e3 * milliseconds / calls;
}

// The medians of turns that alternate, so that both meet the same clock rate and heat.
template <class Ours, class Theirs>
std::pair<double, double> race(Ours ours, Theirs theirs) {
  constexpr int kTurns = 7;
  constexpr double kMicrosecondsPerTurn = 3000;
  time_of(ours, 1);
  time_of(theirs, 1);
  const int calls = std::ceil(kMicrosecondsPerTurn / time_of(theirs, 1));
  double times[2][kTurns];
  for (int turn = 0; turn < kTurns; ++turn) {
    times[0][turn] = time_of(ours, calls);
    times[1][turn] = time_of(theirs, calls);
  }
  for (auto& own : times) std::ranges::sort(own);
  return {times[0][kTurns / 2], times[1][kTurns / 2]};
}

template <class T>
void compare(char letter, auto kerf_batch, auto cublas_single, auto cublas_batch,
             cublasHandle_t cublas, unsigned seed) {
  // Zeros would draw less power, and run faster than real data does.
  kerf::cuda::host_buffer<T> noise(1000003, nullptr);
  std::minstd_rand random;
  for (T& element : noise) element = std::uniform_real_distribution<T>(-1, 1)(random);
  device_buffer<T> factors(2 * kMostElements, nullptr), c(kMostElements, nullptr);
  for (std::size_t i = 0; i < factors.size(); i += noise.size())
    copy(factors, i, noise, 0, std::min(noise.size(), factors.size() - i), nullptr);
  const T *a = factors.data(), *b = a + kMostElements, one = 1, zero = 0;

  for (const auto& [name, shapes] : groups(seed)) {
    double logs = 0, worst = INFINITY;
    for (const Shape& s : shapes) {
      const bool ta = s.transpositions[0] == 'T', tb = s.transpositions[1] == 'T';
      const int m = s.m, n = s.n, k = s.k, lda = ta ? k : m, ldb = tb ? n : k;
      const auto ours = [&] {
        const kerf_cuda_status status = kerf_batch(
            CblasColMajor, ta ? CblasTrans : CblasNoTrans, tb ? CblasTrans : CblasNoTrans, m, n, k,
            1, a, lda, m * k, b, ldb, k * n, 0, c.data(), m, m * n, s.count, nullptr);
        if (status.code != KERF_CUDA_SUCCESS) throw std::runtime_error(status.message);
      };
      const auto theirs = [&] {
        const auto opa = ta ? CUBLAS_OP_T : CUBLAS_OP_N, opb = tb ? CUBLAS_OP_T : CUBLAS_OP_N;
        if ((s.count == 1
                 ? cublas_single(cublas, opa, opb, m, n, k, &one, a, lda, b, ldb, &zero, c.data(),
                                 m)
                 : cublas_batch(cublas, opa, opb, m, n, k, &one, a, lda, m * k, b, ldb, k * n,
                                &zero, c.data(), m, m * n, s.count)) != CUBLAS_STATUS_SUCCESS)
          throw std::runtime_error("cuBLAS failed");
      };
      const auto [kerf, peer] = race(ours, theirs);
      const double work = 2e-6 * m * n * k * s.count;
      std::printf("%cgemm %s %7d %7d %7d %6d %10.1f %7.2f %7.2f %6.2f\n", letter,
                  s.transpositions.c_str(), m, n, k, s.count, kerf, work / kerf, work / peer,
                  peer / kerf);
      logs += std::log(peer / kerf);
      worst = std::min(worst, peer / kerf);
    }
    std::printf("== %cgemm, %s: %.2f of cuBLAS, and %.2f at worst\n", letter, name,
                std::exp(logs / shapes.size()), worst);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const unsigned seed = count > 1 ? std::stoul(arguments[1]) : 1;
  // The default mode is true FP32. This forbids TF32 whatever the environment says.
  setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
  cublasHandle_t cublas = nullptr;
  if (cublasCreate(&cublas) != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS cannot start");
  std::printf("%8s %7s %7s %7s %6s %10s %7s %7s %6s\n", "", "m", "n", "k", "batch", "us", "TFLOP/s",
              "cuBLAS", "ratio");
  compare<float>('s', kerf_cuda_sgemm_batch_strided, cublasSgemm, cublasSgemmStridedBatched, cublas,
                 seed);
  compare<double>('d', kerf_cuda_dgemm_batch_strided, cublasDgemm, cublasDgemmStridedBatched,
                  cublas, seed);
  cublasDestroy(cublas);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "gpu_speed: %s\n", failure.what());
  return 1;
}
