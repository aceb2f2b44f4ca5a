// The planner, without multiplying anything.
#include <cmath>
#include <set>

#include "driver/gemm/dispatch.h"
#include "driver/gemm/planner/route.h"
#include "driver/gemm/planner/threading.h"
#include "driver/runtime/scratch.h"
#include "interface/blas/gemm.h"
#include "test/support/plan_kinds.h"
#include "test/support/tunings.h"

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

// A call of gemm or one of its relatives, without its leading dimensions.
struct RandomCall {
  Layout layout;
  Trans transa, transb;
  Index m, n, k;
  Structure a = Structure::kGeneral, b = Structure::kGeneral;
  Uplo uplo = Uplo::kAll;

  RandomCall(std::mt19937& random, bool may_be_prepacked) {
    const double scale = random() % 9 == 0 ? 32.3 : 65.0;
    for (Index* size : {&m, &n, &k})
      *size = random() % 8 == 0 ? 1 : static_cast<Index>(std::exp2(random() % 1000 / scale));
    layout = Layout(101 + random() % 2);
    transa = Trans(111 + random() % 3);
    transb = Trans(111 + random() % 3);
    const unsigned kind = random() % 16;
    if (kind == 0) {
      a = Structure::kSymmetric;
      k = m;
    }
    if (kind == 1) {
      b = Structure::kSymmetric;
      k = n;
    }
    if (kind == 2 || kind == 3) {
      uplo = Uplo(119 + kind);
      m = n;
    }
    if ((kind == 4 || kind == 6) && may_be_prepacked) a = Structure::kPrepacked;
    if ((kind == 5 || kind == 6) && may_be_prepacked) b = Structure::kPrepacked;
  }

  // As the interface folds it. Each leading dimension is the least multiple of `unit` that will do.
  template <class T>
  Product<T> product(Index unit) const {
    const auto ld = [&](Trans trans, Index rows, Index columns) {
      return round_up((layout == Layout::kColumnMajor) == (trans == Trans::kNo) ? rows : columns,
                      unit);
    };
    Product<T> p = product_of<T>(layout, transa, transb, m, n, k, 1, nullptr, ld(transa, m, k),
                                 nullptr, ld(transb, k, n), 1, nullptr, ld(Trans::kNo, m, n));
    p.a.structure = a, p.b.structure = b, p.uplo = uplo;
    return p.by_columns();
  }
};

// Calls check<T>(call, context). Planning needs no CPU feature, so every set is tried everywhere:
// with its own tuning, and with any that a fit could give it.
template <class Check>
void for_random_calls(Check check) {
  std::mt19937 random(3);
  for_types<float, double, Complex<float>, Complex<double>>([&]<class T>() {
    for (int turn = 0; turn < (is_light() ? 1000 : 80'000) && !testing::Test::HasFailure();
         ++turn) {
      const Context& own = *candidates()[random() % candidates().size()].context;
      const Context context = turn % 2 == 0 ? own : tuned_at_random(own, random);
      const RandomCall call(random, !kIsComplex<T>);
      SCOPED_TRACE(testing::Message()
                   << call.m << " × " << call.n << " × " << call.k << " of " << sizeof(T)
                   << " bytes on " << context.name << ", turn " << turn);
      check.template operator()<T>(call, context);
    }
  });
}

TEST(Plan, FitsItsScratchAndCanShrinkToTheStack) {
  std::mt19937 random(5);
  int must_pack_a = 0, must_pack_b = 0, triangles = 0, teams = 0;
  for_random_calls([&]<class T>(const RandomCall& call, const Context& context) {
    const Shape given = shape_of(call.product<T>(random() % 2 == 0 ? 1 : 1024), context);
    const Resources resources{{16 << 10 << random() % 4, 128 << 10 << random() % 5},
                              1 << random() % 8,
                              1 + static_cast<int>(random() % 8)};
    const Plan plan = make_plan(given, choose_summation(given), resources);
    const Shape s = plan.summation.swapped ? given.swapped() : given;
    must_pack_a += s.a.must_pack;
    must_pack_b += s.b.must_pack;
    triangles += s.triangular();
    teams += plan.teams;
    const Plan small = fit_on_stack(plan, s);
    for (const auto& [one, room] : {std::pair{plan, Scratch::kLeastBytes}, {small, kStackBytes}}) {
      ASSERT_GT(min(one.mc, min(one.region_rows, one.region_columns)), 0);
      ASSERT_LE(footprint_of(one, s).total() * s.element_bytes, room);
      if (plan.summation.complex_tiles) {
        const Packing across =
            plan.summation.form == Form::kDot ? Packing::kLines : Packing::kOnePanel;
        ASSERT_TRUE(one.a == across ||
                    (one.a == Packing::kNone && s.a.along_k == (across == Packing::kLines)));
        ASSERT_NE(one.b, Packing::kPanels);
        continue;
      }
      ASSERT_FALSE(s.a.must_pack && (one.a == Packing::kNone || one.a == Packing::kLines));
      ASSERT_FALSE(s.b.must_pack && (one.b == Packing::kNone || one.b == Packing::kLines));
    }
    // The engine merges a swapped product without a mask, and packs only A in A's format.
    ASSERT_FALSE(s.triangular() && plan.summation.swapped && plan.summation.form == Form::kOuter);
    ASSERT_FALSE((s.a.must_pack || s.b.must_pack) && plan.summation.swapped);
    ASSERT_FALSE(plan.teams != 0 && footprint_of(plan, s).b * s.element_bytes > kBlockOfBBytes);
  });
  EXPECT_GT(min(min(must_pack_a, must_pack_b), min(triangles, teams)), 0);
}

// What decides a result's bits. The paths that differ only in what they copy count as one.
auto rounding_of(const Route& route, Index k) {
  const Summation& s = route.summation;
  const bool direct = route.path == Path::kInPlace || route.path == Path::kCopyA;
  return std::tuple(direct ? Path::kBlocked : route.path, s.form, s.swapped, s.kc == 0 ? k : s.kc,
                    s.slices, s.complex_tiles);
}

TEST(Route, RoundingNeverDependsOnStrides) {
  int strides_of_one = 0;
  for_random_calls([&]<class T>(const RandomCall& call, const Context& context) {
    const Product<T> tight = call.product<T>(1);
    strides_of_one += tight.a.ld == 1 || tight.b.ld == 1;
    for (const Index unit : {7, 1024}) {
      ASSERT_EQ(rounding_of(route_of(tight, context), tight.real_k()),
                rounding_of(route_of(call.product<T>(unit), context), tight.real_k()));
    }
  });
  EXPECT_GT(strides_of_one, 0);
}

TEST(Route, TheShortcutThatStridesCanCloseRoundsAsTheRoute) {
  int closed = 0;
  for_random_calls([&]<class T>(const RandomCall& call, const Context& context) {
    const Product<T> tight = call.product<T>(1), aliased = call.product<T>(1024);
    if (takes_shortcut(tight) == takes_shortcut(aliased)) return;
    ++closed;
    const Route shortcut{Path::kInPlace, {.complex_tiles = kIsComplex<T>}};
    ASSERT_EQ(rounding_of(route_of(aliased, context), tight.real_k()),
              rounding_of(shortcut, tight.real_k()));
  });
  EXPECT_GT(closed, 0);
}

// A small product's route has no estimate, so this asks the model itself.
TEST(Route, WhatDeservesManyThreadsGetsAPlan) {
  kerf_set_num_threads(64);
  int unplanned = 0, deserving = 0;
  for_random_calls([&]<class T>(const RandomCall& call, const Context& context) {
    const Product<T> p = call.product<T>(1);
    const Route route = route_of(p, context);
    // These pass their work on.
    for (const Path path : {Path::kGemv, Path::kGer, Path::kSums, Path::kPoints, Path::kSquare,
                            Path::kStrips, Path::kHalves})
      if (route.path == path) return;
    const int threads = demand_for(choose_summation(shape_of(p, context)).cycles).threads;
    unplanned += route.path != Path::kBlocked;
    deserving += threads == 64;
    if (route.path == Path::kBlocked) return;
    const bool is_by_the_model = route.summation.kc != 0;
    ASSERT_LE(threads, is_by_the_model ? 1 : 32);
  });
  EXPECT_GT(min(unplanned, deserving), 0);
  kerf_set_num_threads(0);
}

// docs/architecture.md says the same.
TEST(Route, EachPathHasItsProducts) {
  const auto path = []<class T>(T alpha, Index m, Index n, Index k, Trans transa = Trans::kNo,
                                Uplo uplo = Uplo::kAll) {
    Product<T> p = product_of<T>(Layout::kColumnMajor, transa, Trans::kYes, m, n, k, alpha, nullptr,
                                 max(m, k), nullptr, n, 1, nullptr, m);
    p.uplo = uplo;
    return route_of(p, current_context()).path;
  };
  const Complex<double> complex = 1;
  EXPECT_EQ(path(0.0, 50, 50, 50), Path::kScale);
  EXPECT_EQ(path(1.0, 50, 50, 0), Path::kScale);
  EXPECT_EQ(path(1.0, 50, 1, 16), Path::kGemv);
  EXPECT_EQ(path(1.0, 1, 50, 16), Path::kGemv);
  EXPECT_EQ(path(1.0, 50, 1, 15), Path::kInPlace);
  EXPECT_EQ(path(complex, 50, 1, 15), Path::kGemv);
  EXPECT_EQ(path(1.0, 50, 50, 1), Path::kGer);
  EXPECT_EQ(path(1.0, 3, 4, 500), Path::kSums);
  EXPECT_EQ(path(1.0, 3, 500, 7), Path::kPoints);
  EXPECT_EQ(path(complex, 500, 7, 7, Trans::kYes), Path::kPoints);
  EXPECT_EQ(path(1.0, 1, 100, 10), Path::kSwapped);
  EXPECT_EQ(path(1.0, 20, 8, 100, Trans::kYes), Path::kSwapped);
  EXPECT_EQ(path(1.0, 50, 50, 50), Path::kInPlace);
  EXPECT_EQ(path(1.0, 50, 50, 50, Trans::kYes), Path::kCopyA);
  EXPECT_EQ(path(1.0, 16, 16, 500, Trans::kNo, Uplo::kLower), Path::kSquare);
  EXPECT_EQ(path(1.0, 25, 25, 50, Trans::kNo, Uplo::kLower), Path::kOnStack);
  EXPECT_EQ(path(complex, 20, 20, 20), Path::kInPlace);
  EXPECT_EQ(path(complex, 40, 20, 20, Trans::kYes), Path::kCopyA);
  EXPECT_EQ(path(complex, 16, 16, 20, Trans::kNo, Uplo::kLower), Path::kSquare);
  EXPECT_EQ(path(complex, 20, 20, 20, Trans::kNo, Uplo::kLower), Path::kStrips);
  EXPECT_EQ(path(complex, 20, 20, 20, Trans::kYes, Uplo::kLower), Path::kOnStack);
  EXPECT_EQ(path(1.0, 12, 400, 2, Trans::kYes), Path::kCopyA);
  EXPECT_EQ(path(complex, 1, 50, 100, Trans::kConjugate), Path::kGemv);
  EXPECT_EQ(path(1.0, 500, 500, 500), Path::kBlocked);
  EXPECT_EQ(path(complex, 100, 100, 100), Path::kBlocked);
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
    for (const char* feature : {"gemv m",
                                "gemv n",
                                "points",
                                "sums",
                                "small outer, A copied",
                                "small dot",
                                "one call outer",
                                "one call dot swapped",
                                "swapped, A copied",
                                "dot A",
                                "dot swapped",
                                "outer A",
                                "outer swapped",
                                "A:none",
                                "A:panels",
                                "A:one-panel",
                                "B:none",
                                "B:panels",
                                "B:lines",
                                "sliced",
                                "teams",
                                "down",
                                "prefetched"})
      EXPECT_NE(all.find(feature), std::string::npos) << feature << " is missing from\n" << all;
    // With the widest vectors, no small product deserves a second thread.
    if (cycles_for<T>(current_context(), 64, 64, 512 / sizeof(T)) >= kCyclesWorthSharing) {
      EXPECT_NE(all.find("on threads"), std::string::npos) << all;
    }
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
