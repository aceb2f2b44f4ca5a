// Every routine in every type: against its definition, within fences, and bit for bit.
#include "test/support/trial.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(RoutineTails);

TEST_P(RoutineTails, EverySmallSizeIsRightAndInBounds) {
  unsigned seed = 0;
  for (const Family& family : all_families()) {
    for (int size = 1; size <= (family.level == 1 ? 280 : 70); ++size) {
      for (int turn = 0; turn < (family.level == 1 ? 3 : 12) && !HasFailure(); ++turn) {
        ++seed;
        if (is_sampled(size <= 20 ? 8 : 60))
          family.run({size, turn % 2 == 0 ? 9 : 40, seed, Values::kExact, {turn % 3 != 0}});
      }
    }
  }
}

KERF_SUITE_ON_EVERY_SET(RoutineBlocks);

// Past the sizes at which the drivers copy, slice, halve, pack and start threads.
TEST_P(RoutineBlocks, LargeSizesAreRightAndInBounds) {
  struct Sweep {
    int level, size, others, calls;
  };
  constexpr Sweep kSweeps[] = {{1, 4099, 4099, 6}, {1, 40'009, 40'009, 4}, {1, 300'007, 300'007, 2},
                               {2, 211, 211, 16},  {2, 801, 801, 8},       {3, 131, 131, 24},
                               {3, 277, 277, 6},   {3, 701, 30, 8},        {2, 521, 9, 8}};
  unsigned seed = 0;
  for (const Family& family : all_families()) {
    for (const auto& [level, size, others, calls] : kSweeps) {
      for (int turn = 0; level == family.level && turn < calls && !HasFailure(); ++turn) {
        kerf_set_num_threads(1 + turn % 3);
        if (++seed; is_sampled(12))
          family.run({size, others, seed, Values::kExact, {turn % 4 != 3}});
      }
    }
  }
}

// A band's width chooses among three kernels, and its length is cut into chunks.
TEST_P(RoutineBlocks, BandsOfEveryWidthAreRightAndInBounds) {
  for (const Family& family : all_families())
    for (unsigned seed = 0; family.name.find("mv") != std::string::npos && seed < 150; ++seed)
      if (is_sampled(30) && !HasFailure()) family.run({270 + static_cast<int>(seed % 9), 36, seed});
}

TEST_P(RoutineBlocks, AnyTuningWithinTheRangesIsRight) {
  const Context& own = current_context();
  std::minstd_rand random;
  for (const Family& family : all_families()) {
    for (unsigned seed = 0; family.level == 3 && seed < 12 && !HasFailure(); ++seed) {
      const Context context = tuned_at_random(own, random);
      use_context(&context);
      kerf_set_num_threads(1 + static_cast<int>(seed % 3));
      if (is_sampled(12)) family.run({seed % 2 == 0 ? 601 : 211, seed % 2 == 0 ? 40 : 150, seed});
    }
  }
}

KERF_SUITE_ON_EVERY_SET(RoutineLarge);

// Level 2's longest blocks are fewest elements in complex double.
TEST_P(RoutineLarge, Level2CrossesItsLongestBlocks) {
  kerf_set_num_threads(3);
  for (const Family& family : all_families()) {
    if (family.level != 2 || family.name[0] != 'z') continue;
    for (unsigned seed = 0; seed < (family.name.starts_with("zsymv") ? 6 : 2); ++seed)
      family.run({2111, 300, seed});
  }
}

TEST_P(RoutineLarge, Level3HasLongDepthsAndTeams) {
  kerf_set_num_threads(3);
  for (const Family& family : all_families()) {
    if (family.level != 3 || family.name.ends_with("copy") || family.name[0] == 'z') continue;
    for (unsigned seed = 0; seed < 3; ++seed) family.run({600, 500, seed});
    for (unsigned seed = 0; seed < 12 && family.name.find("rk") != std::string::npos; ++seed)
      if (Trial<float>({1500, 40, seed}).k == 1500) family.run({1500, 40, seed});
  }
}

KERF_SUITE_ON_EVERY_SET(RoutineBits);

TEST_P(RoutineBits, AnyThreadCountOrAddress) {
  for (const Family& family : all_families()) {
    for (unsigned seed = 0; seed < 5 && !HasFailure(); ++seed) {
      if (!is_sampled(6)) continue;
      TrialSetup setup = threaded_setup(family, seed, Values::kRough);
      kerf_set_num_threads(1);
      const std::string alone = family.run(setup);
      for (const int threads : {2 + static_cast<int>(seed), 64}) {
        kerf_set_num_threads(threads);
        setup.placement = {false, static_cast<std::size_t>(threads % 13)};
        EXPECT_TRUE(family.run(setup) == alone)
            << family.name << ", seed " << seed << ", " << threads << " threads";
      }
    }
  }
}

// Long columns are loaded in other ways when they are not aligned.
TEST_P(RoutineBits, Level2AtEveryAlignment) {
  for (const Family& family : all_families()) {
    for (unsigned seed = 0; family.level == 2 && seed < 6 && !HasFailure(); ++seed) {
      if (!is_sampled(12)) continue;
      TrialSetup setup{seed % 2 == 0 ? 272 : 301, 48, seed, Values::kRough, {false}};
      const std::string aligned = family.run(setup);
      for (const std::size_t gap : {1, 2, 7, 15}) {
        setup.placement.gap = gap;
        EXPECT_TRUE(family.run(setup) == aligned)
            << family.name << ", seed " << seed << ", gap " << gap;
      }
    }
  }
}

// A long dot or asum aligns its loads, and must still add each term in the same lane.
TEST_P(RoutineBits, SumsAtEveryAlignment) {
  for (const Family& family : all_families()) {
    if (family.name.find("dot") == std::string::npos && !family.name.starts_with("asum")) continue;
    for (unsigned seed = 0; seed < 12 && !HasFailure(); ++seed) {
      TrialSetup setup{seed % 2 == 0 ? 1024 : 1500, 1, seed, Values::kRough, {false}};
      const std::string aligned = family.run(setup);
      for (setup.placement.gap = 1; setup.placement.gap < 16; ++setup.placement.gap) {
        if (!is_sampled(3)) continue;
        EXPECT_TRUE(family.run(setup) == aligned)
            << family.name << ", seed " << seed << ", gap " << setup.placement.gap;
      }
    }
  }
}

// With few columns, or a long y, threads share out the rows.
TEST_P(RoutineBits, GemvHoweverFewRowsEachThreadGets) {
  constexpr int kColumns = 120, kMostRows = 9000;
  std::minstd_rand random;
  std::vector<double> a(std::size_t{kMostRows} * kColumns);
  for (double& element : a) element = std::uniform_real_distribution()(random);
  for (int m = 33; m <= kMostRows; m += m / (is_light() ? 1 : 12)) {
    const auto product = [&](int threads) {
      kerf_set_num_threads(threads);
      std::vector<double> y(2 * static_cast<std::size_t>(m));
      cblas_dgemv(CblasColMajor, CblasNoTrans, m, kColumns, 1, a.data(), m, a.data(), 1, 0,
                  y.data(), 2);
      return y;
    };
    ASSERT_EQ(product(64), product(1)) << m << " rows";
  }
}

}  // namespace
}  // namespace kerf::test
