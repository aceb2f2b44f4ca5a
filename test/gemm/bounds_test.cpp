// Promise 1: no byte outside an operand's elements is read or written.
#include <sys/mman.h>

#include "driver/gemm/engine.h"
#include "test/support/plan_kinds.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(GemmBounds);

constexpr double kBetas[] = {1, 0, -2};

TEST_P(GemmBounds, EveryTailStaysInBounds) {
  for_real_types([]<class T>() {
    const int tallest = static_cast<int>(max(current_context().gemm<T>().blocking.mr, 32)) + 18;
    int turn = 0;
    for (int m = 1; m <= tallest; ++m) {
      for (int n = 1; n <= 18; ++n) {
        for (int form = 0; form < kForms; ++form) {
          for (const bool at_end : {true, false}) {
            ++turn;
            const GemmCall g{
                m, n, 1 + turn % 19, form, 1.0 + m % 2, kBetas[turn % 3], turn % 5 / 3, {at_end}};
            ASSERT_TRUE(!is_sampled(24) || is_right<T>(g));
          }
        }
      }
    }
  });
}

TEST_P(GemmBounds, EveryTailOfAComplexTileStaysInBounds) {
  for_complex_types([]<class T>() {
    int turn = 0;
    for (int m = 1; m <= 41; ++m) {
      for (int n = 1; n <= 9; ++n) {
        for (int form = 0; form < kForms; ++form) {
          ++turn;
          const GemmCall g{m,
                           n,
                           1 + turn % 67,
                           form,
                           2,
                           kBetas[turn % 3],
                           turn % 5 / 3,
                           {turn % 7 != 0},
                           turn % 11 < 5};
          ASSERT_TRUE(!is_sampled(24) || is_right<T>(g));
        }
      }
    }
  });
}

TEST_P(GemmBounds, EveryDepthStaysInBounds) {
  for_real_types([]<class T>() {
    for (int k = 1; k <= 70; ++k)
      for (const int m : {1, 2, 3, 7, 17})
        for (const int n : {1, 5, 16})
          for (int form = 0; form < 4; ++form)
            ASSERT_TRUE(!is_sampled(12) ||
                        is_right<T>({m, n, k, form, 1, kBetas[k % 3], k % 2, {(k + m) % 4 != 0}}));
  });
}

TEST_P(GemmBounds, EveryTailOfPackedPanelsStaysInBounds) {
  for_real_types([]<class T>() {
    for (int tail = 0; tail < 48; ++tail) {
      const GemmCall g{192 + tail, 168 + tail % 17,  20 + tail % 9, tail % kForms,
                       -1,         kBetas[tail % 3], tail % 2,      {tail % 5 != 0}};
      ASSERT_TRUE(!is_sampled(12) || is_right<T>(g));
    }
  });
}

// With no edge at all, it is the microkernel that meets the guard pages.
TEST_P(GemmBounds, WholeTilesStayInBounds) {
  for_real_types([]<class T>() {
    for (const double beta : kBetas)
      for (const bool at_end : {true, false})
        ASSERT_TRUE(is_right<T>({192, 168, 21, at_end ? 0 : 3, 1, beta, 0, {at_end}}));
  });
}

TEST_P(GemmBounds, EveryKindOfPlanStaysInBounds) {
  kerf_set_num_threads(kSweepThreads);
  for_all_types([]<class T>() {
    for (auto [kind, call] : call_of_each_kind<T>()) {
      if (kHasImaginary<T> && !is_sampled(3)) continue;
      const GemmData<T> data(call, Values::kExact);
      ASSERT_TRUE(is_right(call, data)) << kind;
      call.placement.at_end = false;
      call.beta = 0;
      call.conjugates = true;
      ASSERT_TRUE(is_light() || is_right(call, data)) << kind;
    }
  });
}

TEST_P(GemmBounds, AnyAlignmentWorks) {
  for_real_types([]<class T>() {
    for (std::size_t gap = 1; gap < 64 / sizeof(T); ++gap)
      for (const int size : {5, 32, 97})
        ASSERT_TRUE(
            !is_sampled(8) ||
            is_right<T>({size, size, size, static_cast<int>(gap) % kForms, 1, 1, 0, {false, gap}}));
  });
}

KERF_SUITE_ON_EVERY_SET(GemmLarge);

// The blocks come from this machine's plan for a huge product.
TEST_P(GemmLarge, SizesCrossEachBlockBoundary) {
  for_real_types([]<class T>() {
    const Shape huge{9000,
                     9000,
                     9000,
                     {false, 9000},
                     {false, 9000},
                     kBytes<T>,
                     current_context().gemm<T>().blocking,
                     &current_context().tuning};
    const Plan plan = plan_for(huge, choose_summation(huge), 1);
    const int mc = static_cast<int>(plan.mc), nc = static_cast<int>(plan.region_columns);
    const int kc = static_cast<int>(plan.summation.kc);
    int form = 0;
    for (const int threads : {1, 3}) {
      kerf_set_num_threads(threads);
      for (const int over : {-1, 0, 1}) {
        ASSERT_TRUE(is_right<T>({mc + over, 170, kc + over, ++form % 4, 2, -1}));
        ASSERT_TRUE(is_right<T>({2 * mc + over, 167, 2 * kc + over, ++form % 4, 1, 0}));
        ASSERT_TRUE(is_right<T>({81, nc + over, kc + 1, ++form % 4, 1, 2}));
      }
      ASSERT_TRUE(is_right<T>({nc / 3, nc + 7, kc + 3, 2, 1, 2}));
    }
  });
}

// Every argument fits an int, but the last lines lie more than 2^32 elements from the first.
TEST_P(GemmLarge, OffsetsPassTwoToThe32) {
  kerf_set_num_threads(2);
  for_real_types([]<class T>() {
    for (const int size : {5, 40, 170}) {
      const Index ld = (Index{1} << 32) / (size - 1) + 1, bytes = size * ld * kBytes<T>;
      void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      ASSERT_NE(memory, MAP_FAILED);
      madvise(memory, bytes, MADV_NOHUGEPAGE);
      for (int form = 0; form < kForms; ++form) {
        const GemmCall g{size, size, size, form, 2, -1};
        const GemmData<T> data(g, Values::kExact);
        const auto place = [&](const Dense<T>& x, Index index, bool by_columns) {
          const View<T> view{static_cast<T*>(memory) + index * size, by_columns ? 1 : ld,
                             by_columns ? ld : 1};
          for (Index j = 0; j < size; ++j)
            for (Index i = 0; i < size; ++i) view(i, j) = x(i, j);
          return view;
        };
        const View<T> a = place(data.a, 0, g.by_columns(g.transa())),
                      b = place(data.b, 1, g.by_columns(g.transb()));
        const View<T> c = place(data.c, 2, g.by_columns());
        const int stride = static_cast<int>(ld);
        CBLAS(gemm)
        (g.layout(), g.transa(), g.transb(), size, size, size, 2, a.data, stride, b.data, stride,
         -1, c.data, stride);
        Dense<T> got(size, size);
        for (Index j = 0; j < size; ++j)
          for (Index i = 0; i < size; ++i) got(i, j) = c(i, j);
        EXPECT_TRUE(same_values(got, data.answer(g))) << g;
      }
      munmap(memory, bytes);
    }
  });
}

// The sweeps above are worth only as much as their fences.
TEST(FenceDeathTest, CatchesAnOverReadAnUnderReadAndAWriteToAnInput) {
  if (Fence::is_exact()) GTEST_SKIP() << "the tool, not a guard page, reports stray accesses";
  const Dense<float> six(6, 1, 1);
  const Fenced<float> last(six, true, 0, {true}), first(six, true, 0, {false}), c(six, true, 0, {});
  const auto gemm = [&](int m, const float* a, float* result) {
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, 1, 1, 1, a, m, first.read_only(), 1,
                0, result, m);
  };
  gemm(6, last.read_only(), c.data());
  EXPECT_DEATH(gemm(6, last.read_only() + 1, c.data()), "");
  EXPECT_DEATH(gemm(6, first.read_only() - 1, c.data()), "");
  EXPECT_DEATH(gemm(6, first.read_only(), const_cast<float*>(c.read_only())), "");
}

}  // namespace
}  // namespace kerf::test
