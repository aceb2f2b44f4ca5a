// Checks and times CBLAS calls with KERF_DEVICE=cuda, and with the CPU alone beside them. If there
// is no GPU it checks that Kerf says so once, with the right results, and exits with 77.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "cblas.h"
#include "kerf.h"
#include "test/cuda/support/host_product.h"

namespace {

// Prints the best speed of a few calls, after one that is checked.
template <class T>
bool is_right(const char* device, int m, int n, int k, bool transa, int timed_calls) {
  const kerf::test::HostProduct<T> product(m, n, k, transa, false, transa ? 0.5 : 0);
  const kerf::Product<T>& p = product.p;
  const auto multiply = [&](auto gemm) {
    const auto start = std::chrono::steady_clock::now();
    gemm(CblasColMajor, transa ? CblasTrans : CblasNoTrans, CblasNoTrans, m, n, k, p.alpha,
         p.a.data, (transa ? k : m) + 1, p.b.data, k + 1, p.beta, p.c.data, m + 1);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto seconds = [&] {
    if constexpr (sizeof(T) == sizeof(float))
      return multiply(cblas_sgemm);
    else
      return multiply(cblas_dgemm);
  };
  seconds();
  const bool right = product.is_right();
  double least = INFINITY;
  for (int call = 0; call < timed_calls; ++call) least = std::min(least, seconds());
  if (timed_calls > 0 || !right)
    std::printf("%-4s %cgemm %cN %5d %5d %5d, %d threads: %6.2f TFLOP/s%s\n", device,
                sizeof(T) == sizeof(float) ? 's' : 'd', transa ? 'T' : 'N', m, n, k,
                kerf_get_num_threads(), 2e-12 * m * n * k / least, right ? "" : "  WRONG");
  return right;
}

bool squares_are_right(const char* device) {
  bool right = true;
  for (const int n : {1000, 2000, 4000, 8000}) {
    const int calls = n < 4000 ? 5 : 1;
    right &= is_right<float>(device, n, n, n, false, calls);
    right &= is_right<double>(device, n, n, n, false, calls);
  }
  return right;
}

// Runs the body in a process of its own, since Kerf reads the variable once.
template <class Body>
bool in_child(const char* device, std::string& complaints, Body body) {
  std::FILE* log = std::tmpfile();
  std::fflush(stdout);
  if (fork() == 0) {
    setenv("KERF_DEVICE", device, 1);
    dup2(fileno(log), STDERR_FILENO);
    std::exit(body() ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  std::fseek(log, 0, SEEK_SET);
  for (int letter = 0; (letter = std::fgetc(log)) != EOF;) complaints += static_cast<char>(letter);
  std::fclose(log);
  return status == 0;
}

}  // namespace

int main() {
  std::string complaints;
  bool right = in_child("cuda", complaints, [] {
    return is_right<float>("cuda", 1001, 1002, 1003, true, 0) &&
           is_right<double>("cuda", 1001, 1002, 1003, true, 0);
  });
  if (right && complaints.starts_with("kerf: KERF_DEVICE=cuda: no GPU") &&
      complaints.find('\n') == complaints.size() - 1) {
    std::printf("Skipped: %s", complaints.c_str());
    return 77;
  }
  const std::string slow =
      "kerf: KERF_DEVICE=cuda: this GPU is slower than the CPU at dgemm; using the CPU\n";
  const auto is_content = [&] { return complaints.empty() || complaints == slow; };
  if (complaints == slow) complaints.clear();
  right = right && is_content() && in_child("cuda", complaints, [] {
            // More than one tile of C, each way.
            return squares_are_right("cuda") && is_right<float>("cuda", 16501, 16400, 500, true, 1);
          });
  right = right && in_child("cpu", complaints, [] { return squares_are_right("cpu"); });
  std::fputs(complaints.c_str(), stderr);
  return right && is_content() ? 0 : 1;
}
