// A crew's loops, with random delays; and the routines that share one.
#include "driver/runtime/crew.h"

#include <latch>
#include <numeric>

#include "test/support/dawdle.h"
#include "test/support/lapack/trial.h"
#include "test/support/trial.h"

namespace kerf::test {
namespace {

constexpr Index kLongJob = 1'000'000'000;

void on_new_threads(void* /*pool*/, int count, void (*task)(void*, int), void* job) {
  std::vector<std::jthread> threads;
  while (count-- > 0) {
    threads.emplace_back([=] {
      dawdle();
      task(job, count);
    });
  }
}

// `pool` counts the calls.
void backwards_on_one_thread(void* pool, int count, void (*task)(void*, int), void* job) {
  ++*static_cast<int*>(pool);
  while (count-- > 0) task(job, count);
}

class Crew : public testing::Test {
 protected:
  void TearDown() override {
    kerf_lend_pool(nullptr, nullptr);
    kerf_set_num_threads(0);
    use_context(nullptr);
  }
};

// Adds 1 to each element, through loops of a random shape. The plain sums show TSan that a loop's
// tasks are over when it returns.
void add_one(std::span<int> all, unsigned seed, int depth = 0) {
  thread_local int frames = 0;
  EXPECT_LE(++frames, depth + 1) << "a waiting thread took a task from outside its own loop";
  dawdle();
  const int before = std::accumulate(all.begin(), all.end(), 0);
  const Index size = std::ssize(all), parts = min(size, 2 + seed % 5);
  const auto part = [&](Index index) {
    const Index first = size * index / parts, end = size * (index + 1) / parts;
    add_one(all.subspan(first, end - first), (seed + index) * 2654435761U >> 7, depth + 1);
  };
  if (parts == 1) {
    ++all[0];
  } else if (parts == 2) {
    both([&] { part(0); }, [&] { part(1); });
  } else {
    for_each_task(demand_for(kLongJob), parts, part, seed % 2 == 0);
  }
  EXPECT_EQ(std::accumulate(all.begin(), all.end(), 0), before + size);
  --frames;
}

TEST_F(Crew, NestedLoopsRunEachTaskOnceOnAnyThreads) {
  constexpr int kThreads[] = {1, 2, 3, 7, 16, 64};
  int regions = 0;
  for (unsigned round = 0; round < (is_light() ? 54 : 180) && !HasFailure(); ++round) {
    kerf_set_num_threads(kThreads[round % 6]);
    constexpr kerf_parallel_for kPools[] = {nullptr, on_new_threads, backwards_on_one_thread};
    kerf_lend_pool(kPools[round / 6 % 3], &regions);
    std::vector<int> runs(1 + round * 7 % 90);
    with_crew(kLongJob, [&] { add_one(runs, round); });
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1)) << "round " << round;
  }
}

void nest(int depth, std::atomic<int>& leaves) {
  if (depth > 0) both([&] { nest(depth - 1, leaves); }, [&] { ++leaves; });
}

TEST_F(Crew, MoreLoopsThanItHasPlacesStillRun) {
  kerf_set_num_threads(3);
  std::atomic<int> leaves{0};
  with_crew(kLongJob, [&] { nest(100, leaves); });
  EXPECT_EQ(leaves, 100);
}

// No task ends until four are under way, of which two are in each side's loop.
TEST_F(Crew, IdleThreadsJoinLoopsOnBothSides) {
  kerf_set_num_threads(4);
  std::latch all(4);
  const auto side = [&] { for_each_task({2, kLongJob}, 2, [&](Index) { all.arrive_and_wait(); }); };
  with_crew(kLongJob, [&] { both(side, side); });
}

TEST_F(Crew, TasksDivideTheThreadsAmongThem) {
  kerf_set_num_threads(8);
  for (const int count : {2, 4, 8, 20}) {
    with_crew(kLongJob, [&] {
      for_each_task(demand_for(kLongJob), count, [&](Index) {
        EXPECT_EQ(demand_for(kLongJob).threads, max(8 / count, 1)) << count << " tasks";
      });
    });
  }
}

// Which calls are long depends on the kernel set, so this takes the one that every CPU has.
TEST_F(Crew, ALongCallRecruitsOnce) {
  use_context(candidates().back().context);
  kerf_set_num_threads(16);
  int regions = 0, most = 0;
  kerf_lend_pool(backwards_on_one_thread, &regions);
  const auto counted = [&](const std::function<void()>& call) {
    regions = 0;
    call();
    most = std::max(most, regions);
  };
  for (const Family& family : all_families()) {
    if (family.level != 3 || family.name[0] != 'd') continue;
    most = 0;
    for (unsigned seed = 0; seed < 3; ++seed)
      family.run(
          {.size = 300, .others = 300, .seed = seed, .values = Values::kRough, .around = counted});
    EXPECT_LE(most, 1) << family.name;
  }
  for (const LapackFamily& family : lapack_families()) {
    most = 0;
    for (unsigned seed = 0; seed < (is_light() ? 1 : 3); ++seed)
      family.run(1, {.size = 350,
                     .others = 350,
                     .seed = seed,
                     .conditions = {{.threads = 16, .around = counted}}});
    EXPECT_LE(most, 1) << family.name;
  }
}

}  // namespace
}  // namespace kerf::test
