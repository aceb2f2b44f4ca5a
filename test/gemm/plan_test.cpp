// The planner, without multiplying anything.
#include <cmath>
#include <set>

#include "driver/gemm/threading.h"
#include "driver/runtime/scratch.h"
#include "test/support/plan_kinds.h"

namespace kerf::test {
namespace {

TEST(Partition, CoversTheRangeInNearlyEqualParts) {
  for (Index size = 1; size < 200; ++size) {
    for (const auto& [most, unit] : {std::pair{48, 16}, {50, 16}, {7, 1}, {3, 8}}) {
      const Partition split = Partition::by({5, 5 + size}, most, unit);
      Index next = 5;
      for (const Range part : split) {
        ASSERT_EQ(part.begin, next);
        ASSERT_EQ((part.begin - 5) % min(most, unit), 0);
        ASSERT_GT(part.size(), max(0, split[0].size() - 2 * unit));
        ASSERT_LE(part.size(), most);
        next = part.end;
      }
      ASSERT_EQ(next, 5 + size);
    }
  }
}

// Planning needs no CPU feature, so every set's numbers are tried everywhere.
template <class Check>
void for_random_shapes(Check check) {
  std::mt19937 random(3);
  for (int turn = 0; turn < (is_light() ? 2000 : 200'000) && !testing::Test::HasFailure(); ++turn) {
    const auto size = [&] {
      return static_cast<Index>(std::exp2(random() % 1000 / (turn % 9 == 0 ? 32.3 : 65.0)));
    };
    const KernelSet& set = *candidates()[random() % candidates().size()].set;
    const bool single = random() % 2 == 0;
    Shape s{
        size(), size(), size(), {}, {}, single ? 4 : 8, single ? set.s.blocking : set.d.blocking};
    s.a = {random() % 2 == 0, random() % 2 == 0 ? 4096 : size(), random() % 16 == 0};
    s.b = {random() % 2 == 0, random() % 2 == 0 ? 4096 : size(), random() % 16 == 0};
    for (Storage* x : {&s.a, &s.b})
      if (x->prepacked) *x = {false, 0, true};
    const Resources resources{{16 << 10 << random() % 4, 128 << 10 << random() % 5},
                              1 << random() % 8,
                              1 + static_cast<int>(random() % 8)};
    SCOPED_TRACE(testing::Message() << s.m << " × " << s.n << " × " << s.k << ", turn " << turn);
    check(s, resources);
  }
}

TEST(Plan, FitsTheWorkspaceAndCanShrinkToTheStack) {
  for_random_shapes([](const Shape& given, const Resources& resources) {
    const Plan plan = make_plan(given, choose_summation(given), resources);
    const Shape s = plan.summation.swapped ? given.swapped() : given;
    ASSERT_GT(min(plan.mc, min(plan.region_rows, plan.region_columns)), 0);
    ASSERT_LE(footprint_of(plan, s).total() * s.element_bytes, Scratch::kBytes);
    const Plan small = fit_on_stack(plan, s);
    ASSERT_GT(min(small.mc, small.region_columns), 0);
    ASSERT_LE(footprint_of(small, s).total() * s.element_bytes, kStackBytes);
    for (int team = 0; team < plan.teams; ++team) {
      ASSERT_LE(share_of_team(s, plan, team).tasks(), kMostTeamTasks);
      ASSERT_LE(footprint_of(plan, s).b * s.element_bytes, kTeamBufferBytes);
    }
  });
}

TEST(Plan, RoundingNeverDependsOnStrides) {
  for_random_shapes([](Shape s, const Resources&) {
    const Summation before = choose_summation(s);
    s.a.stride += 3;
    s.b.stride += 5;
    const Summation after = choose_summation(s);
    ASSERT_EQ(std::tie(before.form, before.swapped, before.kc, before.slices),
              std::tie(after.form, after.swapped, after.kc, after.slices));
  });
}

TEST(Plan, OneCallNeverForgoesAThread) {
  kerf_set_num_threads(64);
  for_random_shapes([](const Shape& s, const Resources&) {
    const Summation summation = choose_summation(s);
    ASSERT_FALSE(is_one_call(s, summation) && demand_for(summation.cycles).threads > 1);
  });
  kerf_set_num_threads(0);
}

TEST(Plan, ThreadsComeOnlyWithWork) {
  kerf_set_num_threads(64);
  EXPECT_EQ(demand_for(5'000).threads, 1);
  EXPECT_GT(demand_for(100'000).threads, 1);
  EXPECT_LT(demand_for(100'000).threads, 8);
  EXPECT_EQ(demand_for(100'000'000).threads, 64);
  kerf_set_num_threads(0);
}

KERF_SUITE_ON_EVERY_SET(Sweeps);

// Random calls, drawn without regard to the sweeps' own sizes, find no path that those miss.
TEST_P(Sweeps, ReachEveryKindOfPlan) {
  if (is_light()) GTEST_SKIP() << "light sweeps leave out the costliest kinds";
  for_real_types([]<class T>() {
    const auto path_of = [](const std::string& kind) {
      return kind.substr(0, kind.find(' ', kind.find("B:")));
    };
    std::set<std::string> paths;
    std::string all;
    for (const auto& [kind, call] : call_of_each_kind<T>()) {
      paths.insert(path_of(kind));
      all += kind + "\n";
    }
    for (const char* feature :
         {"small", "one call outer", "one call dot swapped", "A copied", "dot A", "dot swapped",
          "outer A", "outer swapped", "A:none", "A:panels", "A:one-panel", "B:none", "B:panels",
          "B:lines", "sliced", "teams", "down", "prefetched"})
      EXPECT_NE(all.find(feature), std::string::npos) << feature << " is missing from\n" << all;
    std::mt19937 random(4);
    const auto size = [&] { return static_cast<int>(std::exp2(random() % 1000 / 80.0)); };
    for (int turn = 0; turn < 20'000; ++turn) {
      const GemmCall call{size(), size(), size(), turn % 4};
      ASSERT_TRUE(paths.contains(path_of(kind_of<T>(call)))) << kind_of<T>(call) << ": " << call;
    }
  });
}

}  // namespace
}  // namespace kerf::test
