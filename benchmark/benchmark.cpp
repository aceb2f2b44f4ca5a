// Times Kerf's products, counting a flop as an item, and with --peer=LIBRARY the same calls of
// another BLAS beside them. Unlike kerf-bench, it can call from several threads at once.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#include "kerf_bench/ready_call.h"
#include "kerf_bench/text.h"

namespace kerf::bench {
namespace {

struct Loaded {
  const char* name;
  void* handle;
};

// Each keeps its names to itself, so that none can stand in for another's.
Loaded load_library(const char* name, const char* path) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return {name, handle};
  std::fprintf(stderr, "cannot load the %s library: %s\n", name, dlerror());
  std::exit(2);
}

struct Sizes {
  int m, n, k, batch_size = 1, callers = 1;
};

void add(const std::vector<Loaded>& field, const std::string& name, const Case& which, Sizes s) {
  for (const Loaded& library : field) {
    const auto run = [=](benchmark::State& state) {
      ReadyCall ready(library.handle, which);
      if (!ready.is_found()) return state.SkipWithError("the library lacks this routine");
      // Many callers are timed from when all are ready until the last has finished.
      while (state.KeepRunningBatch(state.max_iterations)) ready.time(state.max_iterations);
      state.SetItemsProcessed(state.iterations() * Index(which.call.flops()));
    };
    const std::string title = format("%s/%dx%dx%d/%s", name.c_str(), s.m, s.n, s.k, library.name);
    benchmark::RegisterBenchmark(title.c_str(), run)->Threads(s.callers)->UseRealTime();
  }
}

Case product(const std::string& routine, const char* flags, Sizes s) {
  return case_of(format("%s %s %d×%d×%d beta=0 batch_size=%d", routine.c_str(), flags, s.m, s.n,
                        s.k, s.batch_size));
}

void add_all(const std::vector<Loaded>& field, const std::string& gemm) {
  for (const int n : {4, 16, 64, 256, 2000, 8000})
    add(field, gemm, product(gemm, "NN", {n, n, n}), {n, n, n});
  for (const Sizes s : {Sizes{3000, 4, 1000}, {8, 8, 100000}, {2000, 2000, 16}})
    add(field, gemm, product(gemm, "NN", s), s);
  for (const Sizes s : {Sizes{200, 200, 200, 1, 8}, {500, 500, 500, 1, 8}})
    add(field, gemm + "_callers", product(gemm, "NN", s), s);
  for (const Sizes s : {Sizes{4, 4, 4, 10000},
                        {16, 16, 16, 1000},
                        {23, 9, 35, 500},
                        {64, 64, 64, 100},
                        {200, 200, 200, 8}}) {
    add(field, gemm + "_batch_strided", product(gemm + "_batch_strided", "NN", s), s);
    add(field, gemm + "_batch", product(gemm + "_batch_group", "NN", s), s);
  }
  // Row-major activations against packed weights are the transpose of this product.
  for (const int size : {1024, 4096})
    for (const int rows : {1, 2, 4, 8, 16, 32, 64})
      add(field, gemm + "_compute", product(gemm + "_compute", "PN", {size, rows, size}),
          {rows, size, size});
}

template <class Result>
Result ask(const Loaded& library, const char* function) {
  return reinterpret_cast<Result (*)()>(dlsym(library.handle, function))();
}

}  // namespace
}  // namespace kerf::bench

int main(int argc, char** argv) {
  using namespace kerf::bench;
  benchmark::Initialize(&argc, argv, [] {
    benchmark::PrintDefaultHelp();
    std::puts("          [--peer=<the path of another BLAS>]");
  });
  std::vector<Loaded> field{load_library("kerf", KERF_LIBRARY)};
  for (int i = 1; i < argc; ++i) {
    constexpr std::string_view kPeer = "--peer=";
    if (!std::string_view(argv[i]).starts_with(kPeer) || argv[i] == kPeer) {
      std::fprintf(stderr, "unknown option %s: try --peer=LIBRARY or --help\n", argv[i]);
      return 2;
    }
    field.push_back(load_library("peer", argv[i] + kPeer.size()));
  }
  benchmark::AddCustomContext("kerf_library", KERF_LIBRARY);
  benchmark::AddCustomContext("kerf_arch", ask<const char*>(field[0], "kerf_arch"));
  benchmark::AddCustomContext("kerf_threads",
                              std::to_string(ask<int>(field[0], "kerf_get_num_threads")));
  add_all(field, "sgemm");
  add_all(field, "dgemm");
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
