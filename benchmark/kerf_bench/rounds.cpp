#include "rounds.h"

#include <benchmark/benchmark.h>

namespace kerf::bench {
namespace {

// Each benchmark is named by its position.
struct RoundReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      blocks[std::stoul(run.run_name.function_name)] = {run.iterations, run.real_accumulated_time};
  }

  std::vector<Block> blocks;
};

// Explicit flags also override the BENCHMARK_ variables that a user may have set.
bool configure_google_benchmark() {
  static std::string flags[] = {"kerf-bench", "--benchmark_enable_random_interleaving=true",
                                "--benchmark_list_tests=false",
                                "--benchmark_out=", "--benchmark_min_warmup_time=0"};
  std::vector<char*> arguments;
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int count = int(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  return true;
}

void time_block(benchmark::State& state, const Timer& timer) {
  const std::optional<double> seconds = timer(state.max_iterations);
  if (!seconds) return state.SkipWithError("the library failed");
  while (state.KeepRunningBatch(state.max_iterations)) state.SetIterationTime(*seconds);
}

}  // namespace

std::vector<Block> run_round(const std::vector<Contestant>& contestants, double seconds) {
  [[maybe_unused]] static const bool configured = configure_google_benchmark();
  RoundReporter round;
  benchmark::ClearRegisteredBenchmarks();
  for (const Contestant& one : contestants) {
    const std::string name = std::to_string(round.blocks.size());
    auto* trial = benchmark::RegisterBenchmark(name.c_str(), time_block, one.timer);
    trial->UseManualTime()->Repetitions(1);
    one.calls == 0 ? trial->MinTime(seconds) : trial->Iterations(one.calls);
    round.blocks.emplace_back();
  }
  benchmark::RunSpecifiedBenchmarks(&round, ".");
  return round.blocks;
}

}  // namespace kerf::bench
