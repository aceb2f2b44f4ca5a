// Times Kerf's products, counting a flop as an item, and with --peer=LIBRARY the same calls of
// another BLAS beside them.
#include <benchmark/benchmark.h>
#include <cblas.h>
#include <dlfcn.h>
#include <kerf.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace {

void* peer = nullptr;

// Aligned to a cache line, and filled with values that neither grow nor vanish.
template <class T>
std::shared_ptr<T> array(std::size_t count) {
  std::shared_ptr<T> data(
      static_cast<T*>(std::aligned_alloc(64, (count * sizeof(T) / 64 + 1) * 64)), std::free);
  for (std::size_t i = 0; i < count; ++i)
    data.get()[i] = T(static_cast<int>(i * 7919 % 1001) - 500) / 512;
  return data;
}

// One library's routines for one type. Those that it lacks are null.
template <class T>
struct Routines {
  std::string library;
  void (*gemm)(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int, int, int, T, const T*, int,
               const T*, int, T, T*, int);
  void (*batch)(CBLAS_LAYOUT, const CBLAS_TRANSPOSE*, const CBLAS_TRANSPOSE*, const int*,
                const int*, const int*, const T*, const T**, const int*, const T**, const int*,
                const T*, T**, const int*, int, const int*);
  void (*strided)(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int, int, int, T, const T*, int,
                  int, const T*, int, int, T, T*, int, int, int);
  std::size_t (*packed_size)(CBLAS_IDENTIFIER, int, int, int);
  void (*pack)(CBLAS_LAYOUT, CBLAS_IDENTIFIER, CBLAS_TRANSPOSE, int, int, int, T, const T*, int,
               T*);
  void (*compute)(CBLAS_LAYOUT, int, int, int, int, int, const T*, int, const T*, int, T, T*, int);
};

template <class T>
constexpr const char* kLetter = sizeof(T) == 4 ? "s" : "d";

template <class T>
Routines<T> routines_of_peer() {
  Routines<T> r{"peer"};
  const auto find = [](auto& function, const char* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(
        dlsym(peer, (std::string("cblas_") + kLetter<T> + name).c_str()));
  };
  find(r.gemm, "gemm");
  find(r.batch, "gemm_batch");
  find(r.strided, "gemm_batch_strided");
  find(r.packed_size, "gemm_pack_get_size");
  find(r.pack, "gemm_pack");
  find(r.compute, "gemm_compute");
  return r;
}

struct Sizes {
  int m, n, k, count = 1, callers = 1;
};

// `prepare` makes the operands and returns the call to time.
template <class T>
void add(const Routines<T>& r, const std::string& kind, Sizes s,
         const std::function<std::function<void()>()>& prepare) {
  const std::string name = kLetter<T> + kind + "/" + std::to_string(s.m) + "x" +
                           std::to_string(s.n) + "x" + std::to_string(s.k) + "/" + r.library;
  benchmark::RegisterBenchmark(
      name.c_str(),
      [=](benchmark::State& state) {
        const std::function<void()> call = prepare();
        while (state.KeepRunning()) call();
        state.SetItemsProcessed(state.iterations() * 2 * s.m * s.n * s.k * s.count);
      })
      ->Threads(s.callers)
      ->UseRealTime();
}

template <class T>
struct Operands {
  std::shared_ptr<T> a, b, c;

  explicit Operands(Sizes s)
      : a(array<T>(std::size_t{1} * s.m * s.k * s.count)),
        b(array<T>(std::size_t{1} * s.k * s.n * s.count)),
        c(array<T>(std::size_t{1} * s.m * s.n * s.count)) {}
};

template <class T>
void add_gemm(const Routines<T>& r, Sizes s) {
  add(r, s.callers > 1 ? "gemm_callers" : "gemm", s, [=] {
    return [=, x = Operands<T>(s)] {
      r.gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, x.a.get(), s.m, x.b.get(),
             s.k, 0, x.c.get(), s.m);
    };
  });
}

template <class T>
void add_batches(const Routines<T>& r, Sizes s) {
  add(r, "gemm_batch_strided", s, [=] {
    return [=, x = Operands<T>(s)] {
      r.strided(CblasColMajor, CblasNoTrans, CblasNoTrans, s.m, s.n, s.k, 1, x.a.get(), s.m,
                s.m * s.k, x.b.get(), s.k, s.k * s.n, 0, x.c.get(), s.m, s.m * s.n, s.count);
    };
  });
  add(r, "gemm_batch", s, [=] {
    const Operands<T> x(s);
    std::vector<const T*> a(s.count), b(s.count);
    std::vector<T*> c(s.count);
    for (int i = 0; i < s.count; ++i) {
      a[i] = x.a.get() + i * s.m * s.k;
      b[i] = x.b.get() + i * s.k * s.n;
      c[i] = x.c.get() + i * s.m * s.n;
    }
    return [=, owner = x]() mutable {
      const CBLAS_TRANSPOSE plain = CblasNoTrans;
      const T alpha = 1, beta = 0;
      r.batch(CblasColMajor, &plain, &plain, &s.m, &s.n, &s.k, &alpha, a.data(), &s.m, b.data(),
              &s.k, &beta, c.data(), &s.m, 1, &s.count);
    };
  });
}

// m rows of activations against k × n weights, row-major as in inference.
template <class T>
void add_packed(const Routines<T>& r, Sizes s) {
  add(r, "gemm_compute", s, [=] {
    const Operands<T> x(s);
    const auto packed = array<T>(r.packed_size(CblasBMatrix, s.m, s.n, s.k) / sizeof(T) + 1);
    r.pack(CblasRowMajor, CblasBMatrix, CblasNoTrans, s.m, s.n, s.k, 1, x.b.get(), s.n,
           packed.get());
    return [=] {
      r.compute(CblasRowMajor, CblasNoTrans, CblasPacked, s.m, s.n, s.k, x.a.get(), s.k,
                packed.get(), s.n, 0, x.c.get(), s.n);
    };
  });
}

template <class T>
void add_all(const Routines<T>& own) {
  std::vector<Routines<T>> field{own};
  if (peer != nullptr) field.push_back(routines_of_peer<T>());
  for (const Sizes s : {Sizes{4, 4, 4},
                        {16, 16, 16},
                        {64, 64, 64},
                        {256, 256, 256},
                        {2000, 2000, 2000},
                        {8000, 8000, 8000},
                        {3000, 4, 1000},
                        {8, 8, 100000},
                        {2000, 2000, 16},
                        {200, 200, 200, 1, 8},
                        {500, 500, 500, 1, 8}})
    for (const Routines<T>& r : field)
      if (r.gemm != nullptr) add_gemm(r, s);
  for (const Sizes s : {Sizes{4, 4, 4, 10000},
                        {16, 16, 16, 1000},
                        {23, 9, 35, 500},
                        {64, 64, 64, 100},
                        {200, 200, 200, 8}})
    for (const Routines<T>& r : field)
      if (r.batch != nullptr && r.strided != nullptr) add_batches(r, s);
  for (const int size : {1024, 4096})
    for (const int rows : {1, 2, 4, 8, 16, 32, 64})
      for (const Routines<T>& r : field)
        if (r.compute != nullptr) add_packed(r, {rows, size, size});
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    constexpr std::string_view kPeer = "--peer=";
    if (!std::string_view(argv[i]).starts_with(kPeer)) {
      std::fprintf(stderr, "unknown option %s: try --peer=LIBRARY or --help\n", argv[i]);
      return 2;
    }
    peer = dlopen(argv[i] + kPeer.size(), RTLD_NOW);
    if (peer == nullptr) {
      std::fprintf(stderr, "cannot load the peer: %s\n", dlerror());
      return 2;
    }
  }
  benchmark::AddCustomContext("kerf_arch", kerf_arch());
  benchmark::AddCustomContext("kerf_threads", std::to_string(kerf_get_num_threads()));
  add_all<float>({"kerf", cblas_sgemm, cblas_sgemm_batch, cblas_sgemm_batch_strided,
                  cblas_sgemm_pack_get_size, cblas_sgemm_pack, cblas_sgemm_compute});
  add_all<double>({"kerf", cblas_dgemm, cblas_dgemm_batch, cblas_dgemm_batch_strided,
                   cblas_dgemm_pack_get_size, cblas_dgemm_pack, cblas_dgemm_compute});
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
