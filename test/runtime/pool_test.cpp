// The pool and what threads share, with delays injected so that rare orders come about.
#include "driver/runtime/pool.h"

#include <cfenv>
#include <latch>
#include <thread>

#include "driver/gemm/engine.h"
#include "driver/runtime/crew.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/ordered_tasks.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/thread_count.h"
#include "test/support/dawdle.h"
#include "test/support/packed_weights.h"

namespace kerf::test {
namespace {

constexpr Index kLongJob = 1'000'000'000;
constexpr int kRounds = 1000;

class Pool : public testing::Test {
 protected:
  void SetUp() override { sched_getaffinity(0, sizeof all_cpus_, &all_cpus_); }
  void TearDown() override {
    sched_setaffinity(0, sizeof all_cpus_, &all_cpus_);
    kerf_set_num_threads(0);
    use_context(nullptr);
  }

  // Another thread count each round, and now and then a single CPU.
  void vary(int round) {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, round % 5 == 4 ? &one : &all_cpus_);
    kerf_set_num_threads(2 + round % 7);
  }

  // The kernel set in use, with delays in packing and multiplying.
  static const Context& dawdling_context() {
    static const Context& real = current_context();
    static Context slow = real;
    std::get<CopyKernels<float>>(slow.copy_tables).pack =
        [](const View<const float>& from, Index rows, Index depth, Index width, float* to) {
          dawdle();
          real.copies<float>().pack(from, rows, depth, width, to);
        };
    auto& kernels = std::get<GemmKernels<float>>(slow.gemm_tables);
    kernels.packed_b = [](const Strip<float>& strip) {
      dawdle();
      real.gemm<float>().packed_b(strip);
    };
    kernels.outer = [](const DirectGemm<float>& p) {
      dawdle();
      real.gemm<float>().outer(p);
    };
    return slow;
  }

 private:
  cpu_set_t all_cpus_{};
};

TEST_F(Pool, EveryTaskRunsOnceForEachOfSeveralCallers) {
  const auto run_tasks = [](int round) {
    std::vector<int> runs(1 + round % 50);
    for_each_task(
        {1 + round % 9, round % 2 == 0 ? kLongJob : 0}, static_cast<Index>(runs.size()),
        [&](Index task) {
          dawdle();
          ++runs[task];
        },
        round % 3 == 0);
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
  };
  for (int round = 0; round < kRounds; ++round) {
    vary(round);
    const std::jthread other(run_tasks, round * 7);
    run_tasks(round);
  }
}

// Pascal's triangle, a task for each entry: each waits for the row above it.
TEST_F(Pool, OrderedTasksFinishOnAnyNumberOfThreads) {
  constexpr Index kRows = 12;
  for (int round = 0; round < kRounds / 4; ++round) {
    vary(round);
    int table[kRows][kRows] = {{1}};
    Progress rows[kRows];
    OrderedTasks tasks(kRows * kRows);
    run_together({1 + round % 9, kLongJob}, [&](int, int) {
      tasks.work([&](Index number) {
        const Index i = number / kRows, j = number % kRows;
        if (i > 0) {
          rows[i - 1].wait_for(kRows);
          dawdle();
          table[i][j] = table[i - 1][j] + (j > 0 ? table[i - 1][j - 1] : 0);
        }
        rows[i].advance();
      });
    });
    ASSERT_EQ(table[11][5], 462) << "round " << round;
  }
}

TEST_F(Pool, ScratchHasItsStatedSizeAndOneBorrower) {
  for (const Index bytes :
       {Index{1}, Scratch::kLeastBytes + 1, 3 * Scratch::kLeastBytes, Index{100}}) {
    const Scratch first(bytes), second(bytes);
    std::memset(first.data<char>(), 1, bytes);
    std::memset(second.data<char>(), 2, bytes);
    EXPECT_EQ(std::count(first.data<char>(), first.data<char>() + bytes, 1), bytes);
  }
  EXPECT_EQ(Scratch(Index{1} << 60).data<char>(), nullptr);
  EXPECT_NE(Scratch(1).data<char>(), nullptr);
}

// Small blocks give a small product many stages, pieces and tasks.
TEST_F(Pool, TeamsShareTheirPanelsInOrder) {
  const GemmCall g{50, 37, 70, 2, 0.7, -1.3};
  const GemmData<float> data(g, Values::kRough);
  const Context& context = dawdling_context();
  const GemmKernels<float>& kernels = context.gemm<float>();
  Plan plan{.summation = {Form::kOuter, false, 16, 1, kLongJob},
            .a = Packing::kPanels,
            .b = Packing::kPanels,
            .region_rows = g.m,
            .region_columns = 3 * kernels.blocking.nr,
            .mc = kernels.blocking.mr,
            .walk = Walk::kDown};
  const auto multiply = [&] {
    const GemmOperands<float> x(g, data);
    execute(context, x.product(g), plan);
    return x.c.result();
  };
  const Dense<float> alone = multiply();
  for (int round = 0; round < kRounds; ++round) {
    vary(round);
    plan.demand = {kerf_get_num_threads(), kLongJob};
    plan.teams = 1 + round % 2;
    ASSERT_TRUE(same_bits(multiply(), alone)) << "round " << round;
  }
}

TEST_F(Pool, CallersShareOnePackedOperand) {
  use_context(&dawdling_context());
  const GemmCall g{9, 200, 240, 4};
  const GemmData<float> data(g, Values::kExact);
  const PackedWeights<float> packed(g, CblasBMatrix, data.b, 1);
  const Dense<float> answer = data.answer(g), rows = data.a;
  const auto multiply = [&](int m) {
    std::vector<float> c(m * g.n);
    cblas_sgemm_compute(CblasRowMajor, CblasTrans, CblasPacked, m, g.n, g.k, rows.elements.data(),
                        g.m, packed.data(), 0, 0, c.data(), g.n);
    for (int j = 0; j < g.n; ++j)
      ASSERT_EQ(c[(m - 1) * g.n + j], answer(m - 1, j) - data.c(m - 1, j));
  };
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    vary(round);
    const std::jthread other(multiply, 1 + round % 3);
    multiply(g.m);
  }
}

TEST_F(Pool, CallersCountAgainstTheLimit) {
  kerf_set_num_threads(3);
  std::latch inside(3), leave(1);
  std::jthread first([&] {
    run_together({3, kLongJob}, [&](int, int) {
      inside.count_down();
      leave.wait();
    });
  });
  inside.wait();
  std::atomic<int> seats{0};
  run_together({3, kLongJob}, [&](int, int) {
    ++seats;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  leave.count_down();
  EXPECT_EQ(seats, 1);
}

// Each caller stays inside its job until all sixteen threads are inside one.
TEST_F(Pool, LocalCountsDoNotStarveOneAnother) {
  kerf_set_num_threads(16);
  std::atomic<int> inside{0};
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      kerf_set_num_threads_local(4);
      run_together(demand_for(kLongJob), [&](int, int) {
        for (++inside; inside < 16 && std::chrono::steady_clock::now() < deadline;)
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
      });
    });
  }
  callers.clear();
  EXPECT_EQ(inside, 16);
}

TEST_F(Pool, ATreeOfWorkersFillsEverySeatOnce) {
  for (const int threads : {8, 9, 23, 64}) {
    kerf_set_num_threads(threads);
    std::latch all(threads);
    std::vector<int> seated(threads);
    std::feclearexcept(FE_ALL_EXCEPT);
    run_together({threads, kLongJob}, [&](int seat, int seats) {
      ++seated[seat];
      if (seat == seats - 1) std::feraiseexcept(FE_DIVBYZERO);
      all.arrive_and_wait();
    });
    EXPECT_EQ(seated, std::vector<int>(threads, 1));
    EXPECT_NE(std::fetestexcept(FE_DIVBYZERO), 0) << "the flags of a leaf reach the caller";
  }
}

TEST_F(Pool, ACallTakesFewMoreThreadsThanThereAreCpus) {
  kerf_set_num_threads(1024);
  const int before = threads_always_allowed.exchange(8);
  EXPECT_EQ(demand_for(1000 * kLongJob).threads, max(8, cpu_counts().cpus));
  EXPECT_EQ(kerf_get_num_threads(), 1024);
  threads_always_allowed = before;
}

TEST_F(Pool, ALocalCountBindsOnlyItsOwnThread) {
  kerf_set_num_threads(3);
  kerf_set_num_threads_local(5);
  std::jthread([] { EXPECT_EQ(kerf_get_num_threads(), 3); }).join();
  EXPECT_EQ(kerf_get_num_threads(), 5);
  EXPECT_EQ(kerf_set_num_threads_local(-1), 5);
  EXPECT_EQ(kerf_get_num_threads(), 3);
}

// Runs `work` on a worker, and on it alone.
template <class Work>
void on_a_worker(Work work) {
  kerf_set_num_threads(2);
  std::latch done(1);
  run_together({2, kLongJob}, [&](int seat, int) {
    if (seat == 0) return done.wait();
    work();
    done.count_down();
  });
}

TEST_F(Pool, WorkersTakeTheCallersModesAndReturnTheirFlags) {
  static volatile float one = 1, tiny = 0x1p-100F, huge = 0x1p100F, result;
  for (const int mode : {FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    std::feclearexcept(FE_ALL_EXCEPT);
    on_a_worker([] { result = one + tiny; });
    EXPECT_EQ(result > 1, mode == FE_UPWARD);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_INEXACT);
  }
  on_a_worker([] { result = huge * huge; });
  EXPECT_NE(std::fetestexcept(FE_OVERFLOW), 0);
#ifdef __x86_64__
  const unsigned usual = __builtin_ia32_stmxcsr();
  EXPECT_NE(usual & FE_OVERFLOW, 0) << "where arithmetic would have left it";
  for (const unsigned flush_to_zero : {0x8000, 0}) {
    __builtin_ia32_ldmxcsr(usual | flush_to_zero);
    on_a_worker([] { result = tiny * 0x1p-30F; });
    EXPECT_EQ(result == 0, flush_to_zero != 0);
  }
#elif defined __aarch64__
  for (const std::uint64_t flush_to_zero : {1 << 24, 0}) {
    asm volatile("msr fpcr, %0" : : "r"(flush_to_zero) : "memory");
    on_a_worker([] { result = tiny * 0x1p-30F; });
    EXPECT_EQ(result == 0, flush_to_zero != 0);
  }
#endif
}

}  // namespace
}  // namespace kerf::test
