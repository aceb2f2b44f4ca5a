// Google Benchmark finds each library's block size, and runs each round of trials in a random
// order. The clock is read in the library's process, around nothing but its calls.
#include "race.h"

#include <benchmark/benchmark.h>

#include <cstdio>
#include <memory>

#include "check.h"
#include "lapack/lapack.h"
#include "machine.h"
#include "statistics.h"

namespace kerf::bench {
namespace {

// Some 100,000 readings of the clock, yet short enough for most trials to see no interruption.
constexpr double kBlockSeconds = 2e-3;
// A call this long warms the caches and wakes the threads in a negligible part of its own time.
constexpr double kNeedsNoWarmUp = 0.05;
constexpr std::size_t kLeastTrials = 9;
// A library that has overrun its time so many times over gets by with fewer trials.
constexpr double kOverrun = 30;
constexpr std::size_t kLeastSlowTrials = 3;
constexpr int kMostAttempts = 3;

// Collects a round: for each benchmark in the order of registration, its calls and their time.
struct RoundReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      blocks[std::stoul(run.run_name.function_name)] = {run.iterations, run.real_accumulated_time};
  }

  std::map<std::size_t, std::pair<Index, double>> blocks;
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

double worst_spread(const Row& row) {
  double worst = 0;
  for (const Measurement& one : row.measurements)
    if (one.ok()) worst = std::max(worst, Summary(one.seconds).spread());
  return worst;
}

class Race {
 public:
  Race(const Case& which, Field& field, double seconds)
      : field_(field),
        operands_(which.call, which.misalignment),
        memory_(field.memory.at_least(operands_.bytes)),
        seconds_(seconds),
        block_seconds_(std::min(kBlockSeconds, seconds / kLeastTrials)),
        row_(which.empty_row()),
        call_seconds_(field.workers.size()) {
    row_.measurements.resize(field.workers.size());
    std::snprintf(request_.call, sizeof request_.call, "%s", row_.call.c_str());
    request_.misalignment = which.misalignment;
  }

  Row run() {
    operands_.call.routine->is_lapack ? check_residuals() : check();
    measure();
    Row calmest = row_;
    for (int attempt = 1; attempt < kMostAttempts && worst_spread(calmest) > kNoisySpread;
         ++attempt) {
      measure();
      if (worst_spread(row_) < worst_spread(calmest)) calmest = row_;
    }
    // A failure stands, whichever attempt it came in.
    for (std::size_t library = 0; library < row_.measurements.size(); ++library)
      if (!row_.measurements[library].ok())
        calmest.measurements[library] = row_.measurements[library];
    return calmest;
  }

 private:
  void disqualify(std::size_t library, Status status, const std::string& detail) {
    row_.measurements[library] = {status, detail};
  }

  // The seconds that the timed calls took, unless the library fails.
  std::optional<double> turn(std::size_t library, Purpose purpose, Index warm_up, Index calls) {
    request_.purpose = purpose;
    request_.warm_up_calls = warm_up;
    request_.timed_calls = calls;
    const Worker::Answer answer = field_.workers[library].ask(request_, row_.flops);
    if (answer.status != Status::kOk) {
      disqualify(library, answer.status, answer.detail);
      calls_since_fill_ = kSteadyCalls;
      return std::nullopt;
    }
    call_seconds_[library] = answer.seconds / double(calls);
    return answer.seconds;
  }

  // A sample of each result is judged by the formula, and so is the element where it differs most
  // from the first sound result. That covers every element, and says which library is at fault.
  void check() {
    std::unique_ptr<Outcome> sound;
    std::size_t sound_library = 0;
    for (std::size_t library = 0; library < field_.workers.size(); ++library) {
      if (!row_.measurements[library].ok()) continue;
      fill(operands_, memory_, Purpose::kCheck);
      if (!turn(library, Purpose::kCheck, 0, 1)) continue;
      auto outcome = std::make_unique<Outcome>(operands_, memory_);
      std::string fault = outcome->fault_in_sample();
      if (fault.empty() && sound != nullptr) {
        const Outcome::Place place = outcome->furthest_from(*sound);
        fault = outcome->fault_at(place);
        if (const std::string earlier = sound->fault_at(place); !earlier.empty()) {
          disqualify(sound_library, Status::kWrong, earlier);
          return check();  // Those that agreed with it may be wrong too.
        }
      }
      if (!fault.empty()) {
        disqualify(library, Status::kWrong, fault);
      } else if (sound == nullptr) {
        sound = std::move(outcome);
        sound_library = library;
      }
    }
  }

  // Two sound factorizations may differ, so each stands alone.
  void check_residuals() {
    for (std::size_t library = 0; library < field_.workers.size(); ++library) {
      fill(operands_, memory_, Purpose::kCheck);
      if (!turn(library, Purpose::kCheck, 0, 1)) continue;
      if (const std::string fault = fault_in_lapack(operands_, memory_); !fault.empty())
        disqualify(library, Status::kWrong, fault);
    }
  }

  void time_block(std::size_t library, benchmark::State& state) {
    const Index calls = state.max_iterations;
    if (calls_since_fill_ >= kSteadyCalls) {
      fill(operands_, memory_, Purpose::kTiming);
      calls_since_fill_ = 0;
    }
    const Index warm_up = call_seconds_[library] < kNeedsNoWarmUp ? calls / 4 + 1 : 0;
    calls_since_fill_ += warm_up + calls;
    const std::optional<double> seconds = turn(library, Purpose::kTiming, warm_up, calls);
    if (!seconds) return state.SkipWithError("the library failed");
    while (state.KeepRunningBatch(calls)) state.SetIterationTime(*seconds);
  }

  bool needs_trial(const Measurement& measurement, bool time_is_left) const {
    double spent = 0;
    for (const double seconds : measurement.seconds) spent += seconds * double(measurement.block);
    const std::size_t trials = measurement.seconds.size();
    if (!measurement.ok() || (trials >= kLeastSlowTrials && spent > kOverrun * seconds_))
      return false;
    return trials < kLeastTrials || time_is_left;
  }

  // All take part in every round, so that each sees the same changes in the machine.
  void measure() {
    for (Measurement& measurement : row_.measurements) measurement.seconds.clear();
    std::vector<double> yardstick;
    for (double spent = 0;;) {
      yardstick.push_back(time_yardstick());
      const auto running = std::ranges::count_if(row_.measurements, &Measurement::ok);
      benchmark::ClearRegisteredBenchmarks();
      bool any = false;
      for (std::size_t library = 0; library < row_.measurements.size(); ++library)
        if (needs_trial(row_.measurements[library], spent < seconds_ * double(running)))
          any = true, register_trial(library);
      if (!any) break;
      RoundReporter round;
      benchmark::RunSpecifiedBenchmarks(&round, ".");
      for (const auto& [library, block] : round.blocks) {
        record(row_.measurements[library], block.first, block.second);
        spent += block.second;
      }
    }
    row_.yardstick_low = quantile(yardstick, 0.25);
    row_.yardstick_high = quantile(yardstick, 0.75);
  }

  void register_trial(std::size_t library) {
    auto* trial = benchmark::RegisterBenchmark(
        std::to_string(library).c_str(),
        [this, library](benchmark::State& state) { time_block(library, state); });
    trial->UseManualTime()->Repetitions(1);
    const Index block = row_.measurements[library].block;
    block == 0 ? trial->MinTime(block_seconds_) : trial->Iterations(block);
  }

  void record(Measurement& measurement, Index calls, double seconds) const {
    if (!measurement.ok()) return;
    // An interruption while the block size was being found leaves it too small.
    if (seconds < block_seconds_ / 4) {
      measurement = {.block = 4 * calls};
    } else {
      measurement.block = calls;
      measurement.seconds.push_back(seconds / double(calls));
    }
  }

  Field& field_;
  const Operands operands_;
  std::byte* const memory_;
  const double seconds_, block_seconds_;
  Row row_;
  Request request_{};
  std::vector<double> call_seconds_;  // The latest, for each library.
  Index calls_since_fill_ = kSteadyCalls;
};

}  // namespace

Row race(const Case& which, Field& field, double seconds) {
  [[maybe_unused]] static const bool configured = configure_google_benchmark();
  return Race(which, field, seconds).run();
}

}  // namespace kerf::bench
