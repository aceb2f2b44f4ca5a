// What kerf-bench makes of its timings: statistics, regressions, and the sampling of a long trace.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>

#include "kerf_bench/cases.h"
#include "kerf_bench/files.h"
#include "kerf_bench/report.h"
#include "kerf_bench/statistics.h"
#include "kerf_bench/text.h"

namespace kerf::bench {
namespace {

TEST(Summary, IgnoresAnOutlierAndMarksAWideSpread) {
  const Summary calm({101, 99, 5000, 100, 102});
  EXPECT_EQ(calm.low, 100);
  EXPECT_EQ(calm.median, 101);
  EXPECT_EQ(calm.high, 102);
  EXPECT_FALSE(calm.is_noisy());
  EXPECT_TRUE(Summary({80, 90, 100, 110, 120}).is_noisy());
}

TEST(Significant, StopsAtTheFirstDoubtfulDigit) {
  EXPECT_EQ(significant(123.456, 0), "123.5");
  EXPECT_EQ(significant(123.456, 0.02), "123");
  EXPECT_EQ(significant(123.456, 0.2), "120");
  EXPECT_EQ(significant(123.456, 50), "100");
  EXPECT_EQ(duration(1.23456e-6, 0.02), "1.23 us");
  EXPECT_EQ(duration(75, 0.02), "75 s");
}

// Five trials about a median, whose quartiles are `spread` apart.
Measurement around(double median, double spread = 0.01) {
  Measurement made;
  for (const double step : {-1.0, -0.5, 0.0, 0.5, 1.0})
    made.seconds.push_back(median * (1 + step * spread));
  return made;
}

// Twenty quiet cases set the noise floor, and one more has the given times.
int regressions(const Measurement& kerf, const Measurement& twin, const Measurement& before,
                double floor = 0) {
  Results results;
  for (int row = 0; row < 20; ++row)
    results.rows.push_back(
        {.label = std::to_string(row), .measurements = {around(1), around(1 + floor), around(1)}});
  results.rows.push_back({.label = "last", .measurements = {kerf, twin, before}});
  return compare(results, kFirstPeer, results, 0.05).regressions;
}

TEST(Compare, ListsOnlyASlowdownThatNoiseCannotExplain) {
  EXPECT_EQ(regressions(around(1.1), around(1.1), around(1)), 1);
  EXPECT_EQ(regressions(around(1.04), around(1.04), around(1)), 0) << "within the tolerance";
  EXPECT_EQ(regressions(around(1.1, 0.3), around(1.1), around(1)), 0) << "the quartiles overlap";
  EXPECT_EQ(regressions(around(1.1), around(1), around(1)), 0) << "the twin disagrees";
  EXPECT_EQ(regressions(around(1.1), around(1.1), around(1), 0.2), 0) << "below the noise floor";
  EXPECT_EQ(regressions(around(0.5), around(0.5), around(1)), 0) << "faster";
}

TEST(Compare, CountsALostRoutineButNotANewOne) {
  EXPECT_EQ(regressions({Status::kMissing}, {Status::kMissing}, around(1)), 1);
  EXPECT_EQ(regressions(around(1), around(1), {Status::kMissing}), 0);
}

TEST(Trace, AFewCallsStandForThousands) {
  // A library whose speed is nothing like the estimate of cost.
  const auto seconds_for = [](double flops) { return 100 + std::pow(flops, 0.8); };
  std::string text;
  double exact = 0, estimate = 0;
  for (int n = 1; n <= 2000; ++n) {
    text += format("kerf: dger_ m=%d n=%d alpha=-1 incx=1 incy=2000 lda=2000\n", n, n);
    for (int alpha : {2, n + 2}) text += format("kerf: dscal_ n=%d alpha=%d incx=1\n", n, alpha);
    exact += seconds_for(2.0 * n * n) + 2 * seconds_for(n);
  }
  const std::string path = format("%skerf-bench-%d.trace", testing::TempDir().c_str(), getpid());
  write_whole(path, text);
  const Trace trace = read_trace(path, "");
  std::remove(path.c_str());
  EXPECT_EQ(trace.coverage.calls, 6000);
  EXPECT_EQ(trace.coverage.distinct, 4000);
  EXPECT_LT(trace.cases.size(), 300);
  EXPECT_LT(trace.coverage.measured_share, 0.3);
  for (const Case& one : trace.cases) estimate += one.weight * seconds_for(one.call.flops());
  EXPECT_NEAR(estimate / exact, 1, 0.03);
}

}  // namespace
}  // namespace kerf::bench
