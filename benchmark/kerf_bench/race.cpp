// Checks each library's result, and then times them all in rounds. The clock is read in the
// library's process, around nothing but its calls.
#include "race.h"

#include <cstdio>
#include <memory>

#include "check.h"
#include "lapack/lapack.h"
#include "machine.h"
#include "rounds.h"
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

  std::optional<double> time_calls(std::size_t library, Index calls) {
    if (calls_since_fill_ >= kSteadyCalls) {
      fill(operands_, memory_, Purpose::kTiming);
      calls_since_fill_ = 0;
    }
    const Index warm_up = call_seconds_[library] < kNeedsNoWarmUp ? calls / 4 + 1 : 0;
    calls_since_fill_ += warm_up + calls;
    return turn(library, Purpose::kTiming, warm_up, calls);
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
      std::vector<Measurement*> entered;
      std::vector<Contestant> contestants;
      for (std::size_t library = 0; library < row_.measurements.size(); ++library) {
        Measurement& measurement = row_.measurements[library];
        if (!needs_trial(measurement, spent < seconds_ * double(running))) continue;
        entered.push_back(&measurement);
        contestants.push_back(
            {std::bind_front(&Race::time_calls, this, library), measurement.block});
      }
      if (entered.empty()) break;
      const std::vector<Block> blocks = run_round(contestants, block_seconds_);
      for (std::size_t at = 0; at < blocks.size(); ++at) {
        record(*entered[at], blocks[at].calls, blocks[at].seconds);
        spent += blocks[at].seconds;
      }
    }
    row_.yardstick_low = quantile(yardstick, 0.25);
    row_.yardstick_high = quantile(yardstick, 0.75);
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
  return Race(which, field, seconds).run();
}

}  // namespace kerf::bench
