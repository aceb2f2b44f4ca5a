// Promises 3 and 4, in processes that fork, exit, run short of things and take signals.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <latch>
#include <thread>

#include "driver/runtime/crew.h"
#include "driver/runtime/host/loader.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/scratch.h"
#include "test/support/child.h"
#include "test/support/gemm_call.h"
#include "test/support/lapack/trial.h"
#include "test/support/narrow_call.h"
#include "test/support/trial.h"
#include "test/support/tunings.h"

namespace {

// How many more threads may be created.
std::atomic<int> allowance{INT32_MAX};

}  // namespace

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Stands in for the C library's, since no limit on threads binds root.
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*start)(void*), void* argument) noexcept {
  static const auto create =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return allowance-- > 0 ? create(thread, attributes, start, argument) : EAGAIN;
}
#endif

namespace kerf::test {
namespace {

using namespace std::chrono_literals;

// Worth several threads, and a team.
constexpr GemmCall kThreaded{300, 290, 280, 2};

class Process : public testing::Test {
 protected:
  void SetUp() override { kerf_set_num_threads(4); }
  void TearDown() override { kerf_set_num_threads(0); }
};

// Keeps another thread inside checked calls for as long as it lives.
std::jthread busy_caller() {
  return std::jthread([](const std::stop_token& stop) {
    const GemmData<double> data(kThreaded, Values::kExact);
    const Dense<double> answer = data.answer(kThreaded);
    Dense<double> c = answer;
    while (!stop.stop_requested()) {
      c.elements = data.c.elements;
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, kThreaded.m, kThreaded.n, kThreaded.k,
                  1, data.a.elements.data(), kThreaded.m, data.b.elements.data(), kThreaded.k, 1,
                  c.elements.data(), kThreaded.m);
      EXPECT_TRUE(same_values(c, answer));
    }
  });
}

void expect_every_family_right(const decltype(TrialSetup::around)& around, unsigned seeds) {
  for (const Family& family : all_families()) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
      TrialSetup setup = threaded_setup(family, seed);
      setup.around = around;
      family.run(setup);
    }
  }
}

enum class Memory { kFree, kNone };

// Each LAPACK routine gives the same bits inside `around` as outside it. One that may not is right.
void expect_lapack_unmoved(const decltype(Conditions::around)& around,
                           std::initializer_list<Index> sizes, Memory memory = Memory::kFree,
                           const std::vector<LapackFamily>& families = lapack_families()) {
  unsigned seed = 0;
  for (const LapackFamily& family : families) {
    for (const Index size : sizes) {
      for (int type = 0; type < 4; ++type) {
        LapackSetup setup{size, size, ++seed};
        setup.conditions = {{.threads = 4, .around = around}, {.threads = 4}};
        if (memory == Memory::kNone && family.needs_memory_for_its_bits)
          setup.conditions.pop_back();
        family.run(type, setup);
      }
    }
  }
}

TEST_F(Process, ForksAtAnyMomentFromAnyThread) {
  const std::jthread busy = busy_caller();
  const auto fork_often = [] {
    for (int round = 0; round < 10; ++round) {
      std::this_thread::sleep_for(round * 370us);
      EXPECT_TRUE(passes_in_child([] {
        EXPECT_TRUE(is_right<float>(kThreaded));
        EXPECT_EQ(own_status("Threads:"), 4) << "the child gets workers of its own";
        EXPECT_TRUE(passes_in_child([] { EXPECT_TRUE(is_right<float>(kThreaded)); }));
      }));
    }
  };
  const std::jthread other(fork_often);
  fork_often();
}

TEST_F(Process, ExitsDuringACall) {
  for (int round = 0; round < 10; ++round) {
    EXPECT_TRUE(passes_in_child([round] {
      const std::jthread busy = busy_caller();
      std::this_thread::sleep_for(30ms + round * 430us);
      std::exit(0);
    }));
  }
}

TEST_F(Process, EndsWithItsLastOwnThread) {
  // The child's only thread is a copy of this one, and returns.
  std::jthread([] {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
      if (!is_right<float>(kThreaded)) _exit(1);
      return;
    }
    int status = -1;
    for (int wait = 0; wait < 3000 && waitpid(child, &status, WNOHANG) == 0; ++wait)
      std::this_thread::sleep_for(10ms);
    if (status == -1) kill(child, SIGKILL);
    EXPECT_EQ(status, 0);
  }).join();
}

TEST_F(Process, WorkersThatHaveEndedComeBack) {
  EXPECT_TRUE(passes_in_child([] {
    EXPECT_TRUE(is_right<float>(kThreaded));
    while (own_status("Threads:") > 1) std::this_thread::sleep_for(50ms);
    EXPECT_TRUE(is_right<float>(kThreaded));
    EXPECT_EQ(own_status("Threads:"), 4);
  }));
}

TEST_F(Process, APinnedCallerDoesNotPinTheWorkers) {
  EXPECT_TRUE(passes_in_child([] {
    std::jthread([] {
      cpu_set_t one{};
      CPU_SET(sched_getcpu(), &one);
      sched_setaffinity(0, sizeof one, &one);
      EXPECT_TRUE(is_right<float>(kThreaded));
      cpu_set_t mains, its;
      sched_getaffinity(getpid(), sizeof mains, &mains);
      for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        const pid_t id = std::stoi(task.path().filename());
        sched_getaffinity(id, sizeof its, &its);
        EXPECT_TRUE(CPU_EQUAL(&its, id == gettid() ? &one : &mains));
      }
    }).join();
  }));
}

TEST_F(Process, WorkersHaveThePriorityOfTheCallerThatTheyServe) {
  EXPECT_TRUE(passes_in_child([] {
    const auto priority = [] {
      return std::pair(sched_getscheduler(0), getpriority(PRIO_PROCESS, 0));
    };
    const auto call = [&] {
      std::latch all(4);
      run_together({4, 1'000'000'000}, [&, wanted = priority()](int, int) {
        EXPECT_EQ(priority(), wanted);
        all.arrive_and_wait();
      });
    };
    for (int round = 0; round < 2; ++round) {
      std::jthread([&] {
        setpriority(PRIO_PROCESS, 0, 19);
        call();
      }).join();
      std::jthread([&] {
        const sched_param none{};
        sched_setscheduler(0, SCHED_BATCH, &none);
        call();
      }).join();
      call();
    }
  }));
}

TEST_F(Process, ScratchGoesBackWhenItHasLainIdle) {
  EXPECT_TRUE(passes_in_child([] {
    Scratch::release_idle();
    const auto buffers = [before = own_status("VmSize:")] {
      return (own_status("VmSize:") - before) * 1024 / Scratch::kLeastBytes;
    };
    const Index kept = 12 + 2 * Index{cpu_counts().cpus};
    const auto crowd = [&] {
      std::deque<Scratch> all;
      while (std::ssize(all) < kept + 50) all.emplace_back(1);
      EXPECT_EQ(buffers(), kept + 50);
    };
    crowd();
    EXPECT_EQ(buffers(), kept) << "the last to leave gives back the surplus";
    std::this_thread::sleep_for(1100ms);
    EXPECT_NE(Scratch(1).data<char>(), nullptr);
    EXPECT_EQ(buffers(), 1) << "a later borrower gives back the rest";
    crowd();
    run_together({2, 1'000'000'000}, [](int, int) {});
    while (own_status("Threads:") > 1) std::this_thread::sleep_for(50ms);
    EXPECT_EQ(buffers(), 0) << "and so does a worker that retires";
  }));
}

TEST_F(Process, TheThreadCountChangesDuringCalls) {
  const std::jthread first = busy_caller(), second = busy_caller();
  for (int turn = 0; turn < 1000; ++turn) {
    kerf_set_num_threads(turn * 3 % 8);
    std::this_thread::sleep_for(100us);
  }
}

TEST_F(Process, CallsGoOnWithoutTheThreadsThatAreRefused) {
  for (const int allowed : {0, 1}) {
    EXPECT_TRUE(passes_in_child([allowed] {
      allowance = allowed;
      expect_every_family_right(TrialSetup{}.around, 1);
      EXPECT_LE(own_status("Threads:"), 1 + allowed);
      allowance = 100;
      EXPECT_TRUE(is_right<float>(kThreaded));
      EXPECT_EQ(own_status("Threads:"), 4);
    }));
  }
}

void call_without_memory(const std::function<void()>& call) {
  Scratch::release_idle();
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlimit none{0, limit.rlim_max};
  setrlimit(RLIMIT_AS, &none);
  // What the heap already has is used up too.
  void* hoard = nullptr;
  for (const std::size_t size : {1 << 20, 1 << 14, 1 << 8})
    while (void* block = std::malloc(size)) hoard = static_cast<void*>(new (block) void*(hoard));
  EXPECT_EQ(Scratch(1).data<char>(), nullptr);
  call();
  setrlimit(RLIMIT_AS, &limit);
  while (hoard != nullptr) std::free(std::exchange(hoard, *static_cast<void**>(hoard)));
}

TEST_F(Process, NoMemoryLeftGivesTheSameBits) {
  EXPECT_TRUE(passes_in_child([] {
    for (const Family& family : all_families()) {
      for (unsigned seed = 0; seed < 3; ++seed) {
        TrialSetup setup = threaded_setup(family, seed, Values::kRough), starved = setup;
        starved.around = call_without_memory;
        EXPECT_TRUE(family.run(starved) == family.run(setup)) << family.name << ", seed " << seed;
      }
    }
    expect_lapack_unmoved(call_without_memory, {290}, Memory::kNone);
    const Context small = shrunk(current_context());
    use_context(&small);
    expect_lapack_unmoved(call_without_memory, {150}, Memory::kNone);
    // Among these, gemm3m now takes three products.
    for (const Family& family : all_families()) {
      for (unsigned seed = 0; family.name.starts_with("zgemm") && seed < 24; ++seed) {
        TrialSetup setup{70, 70, seed, Values::kRough}, starved = setup;
        starved.around = call_without_memory;
        EXPECT_TRUE(family.run(starved) == family.run(setup)) << "seed " << seed;
      }
    }
  }));
}

TEST_F(Process, EveryJobOfTheSpectralDriversIsRightWithNoMemory) {
  EXPECT_TRUE(passes_in_child([] {
    for (const LapackFamily& family : lapack::spectral_families()) {
      for (unsigned seed = 0; seed < 96; ++seed) {
        LapackSetup setup{seed % 3 == 0 ? 64 : 33, 130, seed};
        setup.data = seed / 4 % 2 == 0 ? Data::kOrdinary : Data::kSpecial;
        setup.conditions[0].around = call_without_memory;
        family.run(static_cast<int>(seed % 4), setup);
      }
    }
  }));
}

TEST_F(Process, EveryRoutineFitsAStackOf64KiB) {
  const auto on_small_stack = [](const std::function<void()>& call) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::max<long>(64 << 10, PTHREAD_STACK_MIN));
    pthread_attr_setguardsize(&attributes, 1 << 20);  // Too wide for a large frame to step over.
    pthread_t thread;
    const auto run = [](void* function) -> void* {
      volatile char callers_own[4096]{};
      (*static_cast<std::function<void()>*>(function))();
      return callers_own[0] == 0 ? nullptr : function;
    };
    ASSERT_EQ(pthread_create(&thread, &attributes, run, const_cast<std::function<void()>*>(&call)),
              0);
    pthread_join(thread, nullptr);
  };
  EXPECT_TRUE(passes_in_child([&] { expect_every_family_right(on_small_stack, 4); }));
  // A small syr2k keeps a square on the stack, beside gemm's buffer.
  EXPECT_TRUE(passes_in_child([&] {
    for (const std::array<int, 2> sizes :
         {std::array{28, 16}, {28, 900}, {40, 900}, {80, 300}, {340, 1}}) {
      const int n = sizes[0], k = sizes[1];
      const std::vector<double> a(2 * n * k, 1);
      for (const CBLAS_TRANSPOSE trans : {CblasNoTrans, CblasConjTrans}) {
        const int ld = trans == CblasNoTrans ? n : k;
        std::vector<double> c(n * n), z(2 * n * n);
        const auto call = [&] {
          cblas_dsyr2k(CblasColMajor, CblasLower, trans, n, k, 1, a.data(), ld, a.data(), ld, 1,
                       c.data(), n);
          const double one[] = {1, 0};
          cblas_zher2k(CblasColMajor, CblasLower, trans, n, k, one, a.data(), ld, a.data(), ld, 1,
                       z.data(), n);
        };
        on_small_stack([&] { call_without_memory(call); });
        EXPECT_EQ(c[n - 1], 2 * k);
        EXPECT_EQ(z[2 * n - 2], 4 * k);
      }
    }
  }));
  // Narrow types, with no memory and so with the same bits too.
  EXPECT_TRUE(passes_in_child([&] {
    std::minstd_rand random;
    for (int turn = 0; turn < 200; ++turn) {
      NarrowCall g = random_narrow_call(130, turn % 2 == 0 ? 3 : 101, 1700, random);
      const NarrowData data(g, Values::kRough);
      const Dense<double> at_ease = run(g, data);
      g.around = [&](const auto& call) { on_small_stack([&] { call_without_memory(call); }); };
      ASSERT_TRUE(same_bits(run(g, data), at_ease)) << g;
    }
  }));
  // LAPACK's deepest calls are those that find no memory, and put their buffers on the stack too.
  const auto starved = [&](const auto& call) {
    on_small_stack([&] { call_without_memory(call); });
  };
  EXPECT_TRUE(passes_in_child([&] { expect_lapack_unmoved(on_small_stack, {30, 60, 120, 420}); }));
  EXPECT_TRUE(passes_in_child([&] { expect_lapack_unmoved(starved, {290}, Memory::kNone); }));
  // These keep panels on the stack, and take other ways for each triangle and rank.
  for (const auto families : {lapack::indefinite_families, lapack::pivoted_families})
    EXPECT_TRUE(passes_in_child([&] {
      expect_lapack_unmoved(starved, {70, 110, 150, 190}, Memory::kNone, families());
    }));
}

TEST_F(Process, ATracersBreakpointsWorkWhileKerfHoldsTheLoader) {
  Loader::hold([](const Loader&) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGTRAP), 0);
    EXPECT_EQ(sigismember(&blocked, SIGINT), 1);
  });
}

TEST_F(Process, WorkersBlockEverySignal) {
  EXPECT_TRUE(passes_in_child([] {
    static std::atomic<int> elsewhere{0}, here{0};
    std::signal(SIGPROF, [](int) { ++(gettid() == getpid() ? here : elsewhere); });
    const itimerval often{{0, 200}, {0, 200}};
    setitimer(ITIMER_PROF, &often, nullptr);
    while (here < 50) EXPECT_TRUE(is_right<float>(kThreaded));
    EXPECT_EQ(elsewhere, 0);
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::stringstream status;
      status << std::ifstream(task.path() / "status").rdbuf();
      const bool is_caller = task.path().filename() == std::to_string(getpid());
      EXPECT_NE(
          status.str().find(is_caller ? "SigBlk:\t0000000000000000" : "SigBlk:\tfffffffe7ffbfeff"),
          std::string::npos);
    }
  }));
}

TEST_F(Process, CallsLeaveErrnoAndAffinityAlone) {
  EXPECT_TRUE(passes_in_child([] {
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    const auto keeps_errno = [](const std::function<void()>& call) {
      errno = EDOM;
      call();
      EXPECT_EQ(errno, EDOM);
    };
    expect_every_family_right(keeps_errno, 1);
    expect_lapack_unmoved(keeps_errno, {200});
    sched_getaffinity(0, sizeof after, &after);
    EXPECT_TRUE(CPU_EQUAL(&before, &after));
  }));
}

// For each worker, how often it has been switched out, or -1 if it is not asleep.
std::vector<long> naps_of_workers() {
  std::vector<long> naps;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id, name, state;
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    if (name == "(kerf)")
      naps.push_back(state == "S" ? own_status("voluntary_ctxt_switches:", task.path()) : -1);
  }
  return naps;
}

// All three must be seen alive and asleep twice, never having woken. A busy machine may let them
// retire first, and then gets another try.
TEST_F(Process, IdleWorkersSleep) {
  EXPECT_TRUE(passes_in_child([] {
    for (int attempt = 0; attempt < 20; ++attempt) {
      ASSERT_TRUE(is_right<float>(kThreaded));
      std::this_thread::sleep_for(200ms);
      const std::vector<long> naps = naps_of_workers();
      std::this_thread::sleep_for(200ms);
      if (naps.size() == 3 && std::ranges::min(naps) >= 0 && naps == naps_of_workers()) return;
    }
    ADD_FAILURE() << "three sleeping workers were never seen";
  }));
}

TEST_F(Process, OneCpuOrALocalCountOfOneStartsNoWorker) {
  EXPECT_TRUE(passes_in_child([] {
    EXPECT_EQ(kerf_set_num_threads_local(1), 0);
    EXPECT_TRUE(is_right<float>(kThreaded));
    EXPECT_EQ(kerf_set_num_threads_local(0), 1);
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    clearenv();
    kerf_set_num_threads(0);
    EXPECT_TRUE(is_right<float>(kThreaded));
    EXPECT_EQ(own_status("Threads:"), 1);
  }));
}

TEST_F(Process, ShortLivedCallersLeaveNothingBehind) {
  const Dense<double> ones(200, 200, 1);
  Dense<double> c(200, 200);
  const auto call_from_new_threads = [&](int count) {
    for (int i = 0; i < count; ++i) {
      std::jthread([&] {
        cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, 200, 200, 200, 1, ones.elements.data(),
                    200, ones.elements.data(), 200, 0, c.elements.data(), 200);
      }).join();
    }
    return own_status("VmSize:");
  };
  const long before = call_from_new_threads(50);
  EXPECT_LE(call_from_new_threads(300) - before, 4 * Scratch::kLeastBytes / 1024);
}

// Several threads call random routines, fork and change the count. KERF_SOAK_SECONDS sets how long.
TEST_F(Process, Soak) {
  const char* setting = std::getenv("KERF_SOAK_SECONDS");
  const std::chrono::milliseconds half(500 * (setting != nullptr ? std::stoi(setting) : 6));
  std::atomic<long> calls{0}, forks{0};
  std::vector<std::jthread> callers;
  for (unsigned caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([&, caller](const std::stop_token& stop) {
      for (std::mt19937 random(caller); !stop.stop_requested() && !HasFailure(); ++calls) {
        const Family& family = all_families()[random() % all_families().size()];
        TrialSetup setup = threaded_setup(family, random());
        setup.size = 1 + static_cast<int>(random() % setup.size);
        if (random() % 8 == 0) kerf_set_num_threads(static_cast<int>(random() % 7));
        if (random() % 8 == 0) kerf_set_num_threads_local(static_cast<int>(random() % 4));
        if (random() % 50 != 0) {
          family.run(setup);
        } else {
          // Nothing of GoogleTest's in the child: another thread may have held its locks.
          ++forks;
          EXPECT_TRUE(passes_in_child([] {
            std::vector<double> ones(200 * 200, 1), c(ones);
            cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, 200, 200, 1, ones.data(), 200, 1,
                        c.data(), 200);
            _exit(std::count(c.begin(), c.end(), 201) == 200 * 201 / 2 ? 0 : 1);
          }));
        }
      }
    });
  }
  const auto peak_after_half = [&] {
    return std::this_thread::sleep_for(half), own_status("VmHWM:") / 1024;
  };
  const long midway = peak_after_half(), finally = peak_after_half();
  callers.clear();
  std::printf("%ld calls, %ld forks; peak memory %ld MiB midway and %ld MiB at the end\n",
              calls.load(), forks.load(), midway, finally);
  // A brief soak is still filling its pools of buffers.
  if (setting != nullptr) {
    EXPECT_LE(finally, midway + midway / 10);
  }
}

}  // namespace
}  // namespace kerf::test
