// Every LAPACK routine in every type: against its definition, within fences, and bit for bit.
#include <cmath>

#include "cblas.h"
#include "kerf_lapack.h"
#include "test/support/environment.h"
#include "test/support/lapack/trial.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

struct Sweep {
  std::vector<Index> sizes;
  Index others;
  int calls;         // For each routine, type, size and tuning.
  int light_one_in;  // How far KERF_TEST_LIGHT thins them out.
  std::string only;  // The families, if not all.
  bool shrinks = true;
};

std::vector<Index> up_to(Index last) {
  std::vector<Index> sizes;
  for (Index size = 0; size <= last; ++size) sizes.push_back(size);
  return sizes;
}

// `adjust` changes each setup from the ordinary.
void run(const Sweep& sweep, const std::function<void(LapackSetup&)>& adjust = {}) {
  const Context &own = current_context(), small = shrunk(own);
  unsigned seed = 0;
  for (const Index size : sweep.sizes) {
    for (int turn = 0; turn < sweep.calls * (sweep.shrinks ? 2 : 1); ++turn) {
      SCOPED_TRACE(turn < sweep.calls ? "the set's tuning" : "the shrunk tuning");
      use_context(turn < sweep.calls ? &own : &small);
      for (const LapackFamily& family : lapack_families()) {
        const bool is_listed =
            (' ' + sweep.only + ' ').find(' ' + family.name + ' ') != std::string::npos;
        if (!sweep.only.empty() && !is_listed) continue;
        for (int type = 0; type < 4 && !testing::Test::HasFailure(); ++type) {
          LapackSetup setup{size, sweep.others, ++seed};
          if (!is_sampled(sweep.light_one_in)) continue;
          const unsigned bits = seed * 2654435761U >> 16;
          setup.conditions[0] = {.spare = bits % 3,
                                 .placement = {bits / 3 % 3 != 0},
                                 .queries_lwork = bits / 9 % 4 == 0,
                                 .wide_integers = bits / 36 % 4 == 0};
          if (adjust) adjust(setup);
          family.run(type, setup);
        }
      }
    }
  }
  use_context(&own);
}

constexpr char kSpectral[] = "syev syevd syevr sygvd gesvd gesdd gelsd";
const std::string kIndefinite = "sytrf hetrf sysv hesv sytrs hetrs sytri hetri ";
const std::string kEstimates = "gecon pocon trcon sycon hecon ";

const std::vector<Index> kAssorted = {1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 24, 33, 50, 70};

KERF_SUITE_ON_EVERY_SET(LapackTails);

TEST_P(LapackTails, EverySmallSizeIsRightAndInBounds) {
  run({up_to(12), 5, 3, 8});
  run({up_to(36), 36, 2, 16});
}

KERF_SUITE_ON_EVERY_SET(LapackBlocks);

TEST_P(LapackBlocks, LargeSizesAreRightAndInBounds) {
  const auto on_threads = [](LapackSetup& setup) {
    setup.conditions[0].threads = 1 + setup.seed % 3;
  };
  run({{48, 63, 64, 65, 97, 130}, 100, 1, 8}, on_threads);
  run({{271}, 271, 1, 12, "", false}, on_threads);
  run({{3, 21},
       4500,
       1,
       8,
       "geqrf gelqf orgqr orglq gebrd lange gesvd gesdd gelsd geqp3 gelsy",
       false},
      on_threads);
}

// Panels have 16 or 32 columns. Special data have a pivot of order 2 across each edge, or up to it.
TEST_P(LapackBlocks, PivotsOfOrder2MayStraddlePanels) {
  const std::vector<Index> sizes = {2,  3,  15, 16, 17, 18, 31, 32, 33,
                                    34, 35, 49, 64, 65, 66, 67, 99, 201};
  for (const Index right_hand_sides : {4, 24})
    run({sizes, right_hand_sides, 1, 24, kIndefinite + "sycon hecon"},
        [](LapackSetup& setup) { setup.data = Data::kSpecial; });
}

TEST_P(LapackBlocks, AnyTuningWithinTheRangesIsRight) {
  const Context& own = current_context();
  Context context = own;
  std::minstd_rand random;
  run({{37, 101, 150}, 150, 1, 24, "", false}, [&](LapackSetup& setup) {
    context = tuned_at_random(own, random);
    use_context(&context);
    setup.conditions[0].threads = 1 + setup.seed % 3;
  });
}

KERF_SUITE_ON_EVERY_SET(LapackValues);

TEST_P(LapackValues, TheFirstOfEqualPivotsWins) {
  run({kAssorted, 70, 4, 8, "getrf gesv"}, [](LapackSetup& setup) { setup.data = Data::kSpecial; });
}

TEST_P(LapackValues, AReducedColumnGetsNoReflector) {
  run({kAssorted, 40, 3, 8, "geqrf gelqf sytrd gebrd geqp3"},
      [](LapackSetup& setup) { setup.data = Data::kSpecial; });
}

TEST_P(LapackValues, ClustersGluedGradedAndDeficientSpectraAreFound) {
  run({{2, 3, 5, 12, 22, 26, 42, 63}, 63, 6, 12, kSpectral},
      [](LapackSetup& setup) { setup.data = Data::kSpecial; });
}

TEST_P(LapackValues, InfoTellsOfTheFirstBadPivot) {
  run({kAssorted, 20, 2, 8, "getrf gesv getri potrf posv potri trtri trtrs gels sygvd"},
      [](LapackSetup& setup) { setup.data = Data::kSingular; });
}

TEST_P(LapackValues, SingularMatricesGetTheirInfoPivotsOrZeroRcond) {
  run({kAssorted, 20, 2, 16, "sytrf hetrf sysv hesv sytri hetri geqp3 " + kEstimates},
      [](LapackSetup& setup) { setup.data = Data::kSingular; });
}

TEST_P(LapackValues, AHeavyRowTellsTheNormsOfAnEstimateApart) {
  run({kAssorted, 0, 2, 16, "gecon pocon trcon"},
      [](LapackSetup& setup) { setup.data = Data::kSpecial; });
}

TEST_P(LapackValues, TinyAndHugeEntriesLoseNoAccuracy) {
  const std::string families =
      "getrf gesv getrs potrf posv potrs trtrs geqrf gelqf gels sytrd gebrd lange lanhe geqp3 "
      "gelsy " +
      kIndefinite + kEstimates + kSpectral;
  for (const Scale scale : {Scale::kSubnormal, Scale::kSmall, Scale::kLarge, Scale::kHuge})
    run({{1, 2, 3, 6, 17, 45}, 30, 1, 8, families},
        [=](LapackSetup& setup) { setup.scale = scale; });
}

#ifdef __x86_64__
// As JAX and TensorFlow run it. No step may scale ordinary numbers down to the subnormals.
TEST_P(LapackValues, FlushingToZeroCostsOrdinaryDataNoAccuracy) {
  run({{3, 17, 40, 70}, 70, 2, 8}, [](LapackSetup& setup) {
    setup.conditions[0].around = [](const std::function<void()>& call) {
      constexpr unsigned kFlushToZero = 0x8000, kSubnormalsAreZero = 0x40;
      const unsigned usual = __builtin_ia32_stmxcsr();
      __builtin_ia32_ldmxcsr(usual | kFlushToZero | kSubnormalsAreZero);
      call();
      __builtin_ia32_ldmxcsr(usual);
    };
  });
}
#endif

TEST_P(LapackValues, NanPropagatesAndNoPivotLeavesTheMatrix) {
  for (const Data data : {Data::kNan, Data::kInfinite})
    run({{1, 2, 3, 5, 9, 18, 41}, 30, 1, 8}, [=](LapackSetup& setup) { setup.data = data; });
}

KERF_SUITE_ON_EVERY_SET(LapackArguments);

TEST_P(LapackArguments, TheFirstBadOneIsReportedAndNothingIsWritten) {
  run({{0, 1, 3}, 4, 2, 8, "", false}, [](LapackSetup& setup) { setup.with_mistakes = true; });
}

KERF_SUITE_ON_EVERY_SET(LapackBits);

TEST_P(LapackBits, AnyLayoutWorkspaceOrSizeOfInteger) {
  run({{2, 7, 19, 40, 75}, 50, 1, 8}, [](LapackSetup& setup) {
    setup.conditions = {{},
                        {.spare = 1 + setup.seed % 8,
                         .placement = {false, setup.seed % 13},
                         .queries_lwork = true,
                         .wide_integers = true,
                         .lower_case = true}};
  });
}

TEST_P(LapackBits, AnyThreadCount) {
  const auto on_threads = [](LapackSetup& setup) {
    setup.conditions = {{}, {.threads = many_threads(setup.seed)}};
  };
  run({{290}, 290, 1, 12}, on_threads);
  run({{450},
       450,
       1,
       24,
       "getrf potrf geqrf gelqf sytrd gebrd syevd gesdd sytrf hetrf geqp3",
       false},
      on_threads);
}

// Each of these has sums so long that they are added in several levels.
TEST_P(LapackBits, VeryTallOrWideOnAnyThreadCount) {
  if (is_light()) GTEST_SKIP() << "too long for a light run";
  constexpr int kLong = 1'200'000, kShort = 6, kHalf = 3, kOne = 1;
  const auto results = [&](int threads) {
    kerf_set_num_threads(threads);
    std::vector<float> a(kLong * kShort), work(kLong), small(64);
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<float>(i * i % 1009) / 1009;
    float *const c = a.data() + kLong * kHalf, *const s = small.data();
    int info = 0;
    cblas_sgemv(CblasColMajor, CblasTrans, kLong, kShort, 1e-6F, a.data(), kLong, c, kOne, 0, s, 1);
    slarfb_("L", "T", "F", "C", &kLong, &kHalf, &kHalf, a.data(), &kLong, s, &kHalf, c, &kLong,
            work.data(), &kHalf);
    sgeqrf_(&kLong, &kShort, a.data(), &kLong, s + 8, work.data(), &kLong, &info);
    sgebrd_(&kShort, &kLong, a.data(), &kShort, s + 16, s + 24, s + 32, s + 40, work.data(), &kLong,
            &info);
    a.insert(a.end(), small.begin(), small.end());
    return a;
  };
  const std::vector<float> alone = results(1);
  for (const int threads : {2, 7, 64})
    EXPECT_TRUE(results(threads) == alone) << threads << " threads";
}

}  // namespace
}  // namespace kerf::test
