// The fitter. Its search runs against made-up speeds, so that nothing here depends on a clock.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <random>

#include "benchmark/fit/stopwatch.h"
#include "benchmark/fit/workloads.h"
#include "driver/context.h"

namespace kerf::fit {
namespace {

const Number kDepth{"depth", &Tuning::streaming_depth, Calls::kThin, 32, 256};
const Number kColumns{"columns", &Tuning::streaming_columns, Calls::kThin, 16, 160};

// Fifty calls, whose timings are a few percent off.
Race race_with(const std::function<double(const Tuning&)>& speed) {
  return [speed, random = std::mt19937(1)](const Tuning& from, const Tuning& to) mutable {
    Speedups speedups(50);
    for (double& speedup : speedups)
      speedup = speed(to) / speed(from) * std::lognormal_distribution(0.0, 0.02)(random);
    return speedups;
  };
}

TEST(Search, FindsThePeakOfEachNumberWithinItsRange) {
  const Race race = race_with([](const Tuning& tuning) {
    const double depth = double(tuning.streaming_depth);
    return std::min(depth / 160, 160 / depth) * double(tuning.streaming_columns);
  });
  const Tuning found =
      descend({.streaming_columns = 16, .streaming_depth = 32}, {kDepth, kColumns}, race, race);
  EXPECT_EQ(found.streaming_depth, 160);
  EXPECT_EQ(found.streaming_columns, kColumns.most);
}

TEST(Search, AGainThatOtherCallsDoNotShareMovesNothing) {
  const Race fitted =
      race_with([](const Tuning& tuning) { return double(tuning.streaming_depth); });
  const Race noise = race_with([](const Tuning&) { return 1.0; });
  EXPECT_EQ(descend({.streaming_depth = 64}, {kDepth}, fitted, noise).streaming_depth, 64);
  EXPECT_EQ(descend({.streaming_depth = 64}, {kDepth}, noise, noise).streaming_depth, 64);
}

TEST(Search, AGainNeedsManyCallsAndMustOutweighTwiceTheLosses) {
  Speedups speedups(100, 1.1);
  EXPECT_NEAR(gain_of(speedups), 100 * std::log(1.1), 1e-9);
  speedups.resize(160, 1 / 1.1);
  EXPECT_EQ(gain_of(speedups), 0);
  EXPECT_EQ(gain_of({3, 3}), 0);
  EXPECT_EQ(gain_of({}), 0);
}

TEST(Numbers, TheSetInUseHasTheFileThatTheFitterWouldWrite) {
  const Context& context = current_context();
  std::ifstream file(std::string(TUNINGS "/") + context.name + ".inc");
  EXPECT_EQ(std::string(std::istreambuf_iterator(file), {}),
            table_of(context.name, context.tuning));
  for (const Number& number : all_numbers()) {
    EXPECT_GE(context.tuning.*number.member, number.least) << number.name;
    EXPECT_LE(context.tuning.*number.member, number.most) << number.name;
    EXPECT_EQ(std::ranges::count(kWorkloads, number.calls, &Workload::calls), 1) << number.name;
  }
}

TEST(Workloads, CallsAreValidAndFollowTheSeed) {
  for (Workload workload : kWorkloads) {
    workload.count = 20;
    const auto cases = workload.draw(1);
    for (const bench::Case& drawn : cases) EXPECT_EQ(obstacle_to(drawn.call), "") << drawn.label();
    EXPECT_EQ(cases.back().label(), workload.draw(1).back().label());
    EXPECT_NE(cases.back().label(), workload.draw(2).back().label());
  }
}

TEST(Stopwatch, TimesOnlyTheProductsThatATuningChanges) {
  const Context& context = current_context();
  Tuning packed = context.tuning, direct = context.tuning;
  packed.complex_tile_rows = packed.complex_tile_columns = 8;
  direct.complex_tile_rows = direct.complex_tile_columns = 128;
  Stopwatch stopwatch({bench::case_of("zgemm NN 40×40×300"), bench::case_of("dgemm NN 40×40×300")});
  EXPECT_EQ(stopwatch.race(packed, direct).size(), 1U);
  EXPECT_EQ(stopwatch.race(packed, packed).size(), 0U);
  EXPECT_EQ(&current_context(), &context);
}

}  // namespace
}  // namespace kerf::fit
