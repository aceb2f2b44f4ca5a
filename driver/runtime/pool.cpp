#include "driver/runtime/pool.h"

#include <pthread.h>

#include <csignal>

#include "driver/runtime/float_modes.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// Handing work to a spinning worker and its results back costs about a tenth of this.
constexpr Index kCyclesPerThread = 12'000;
// Waking a sleeper costs the caller a system call, and the sleeper comes some 50 µs later.
constexpr Index kCyclesWorthWaking = 600'000;

constexpr std::size_t kWorkerStackBytes = 512 << 10;

// A worker that has slept this long ends, or it would keep alive a process whose own threads have.
constexpr std::int64_t kIdleSeconds = 2;

struct Job {
  void (*work)(void*, int);
  void* context;
  FloatModes modes;
};

// A worker's state goes idle → offered → working → done → idle. A caller that has reserved the
// worker makes the first and last steps, and may take an offer back.
enum State : int { kAsleep, kSpinning, kOffered, kWorking, kDone, kDismissed };

struct alignas(2 * kCacheLine) Worker {
  std::atomic<int> state{kAsleep};
  std::atomic<bool> reserved{false};
  // The rest belongs to whoever has reserved the worker.
  enum class Life { kUnborn, kAlive, kEnded } life = Life::kUnborn;
  int seat = 0, flags_raised = 0;
  Job job{};
  Worker* next_of_caller = nullptr;
  pthread_t thread{};
};

constinit Worker workers[kMostThreads - 1];
// Callers with a job for several threads, and the workers that they hold.
alignas(kCacheLine) constinit std::atomic<int> threads_busy{0};
constinit std::atomic<int> workers_ever_used{0};
constinit std::atomic<std::int64_t> last_job_ended{0};

bool change(Worker& worker, int from, int to) {
  return worker.state.compare_exchange_strong(from, to, std::memory_order_acq_rel);
}

bool reserve(Worker& worker) {
  return !worker.reserved.load(std::memory_order_relaxed) &&
         !worker.reserved.exchange(true, std::memory_order_acquire);
}

void release(Worker& worker) { worker.reserved.store(false, std::memory_order_release); }

// False if the worker is to end.
bool sleep_until_wanted(Worker& self) {
  constexpr timespec kLimit{kIdleSeconds, 0};
  const std::int64_t deadline = nanoseconds_now() + kIdleSeconds * 1'000'000'000;
  while (self.state.load(std::memory_order_acquire) == kAsleep) {
    sleep_on(self.state, kAsleep, &kLimit);
    if (nanoseconds_now() < deadline || !reserve(self)) continue;
    const bool unwanted = self.state.load(std::memory_order_acquire) == kAsleep;
    if (unwanted) self.life = Worker::Life::kEnded;
    release(self);
    if (unwanted) return false;
  }
  return true;
}

void* serve(void* argument) {
  Worker& self = *static_cast<Worker*>(argument);
  set_local_thread_limit(1);  // A task never recruits workers of its own.
  const auto state = [&] { return self.state.load(std::memory_order_acquire); };
  while (true) {
    if (!spin_until([&] { return state() == kOffered || state() == kDismissed; })) {
      // The caller may be slow to collect; until then, there is no going to sleep for good.
      wait_until([&] { return state() != kDone; });
      change(self, kSpinning, kAsleep);
      if (!sleep_until_wanted(self)) return nullptr;
    }
    if (state() == kDismissed) return nullptr;
    if (!change(self, kOffered, kWorking)) continue;
    self.job.modes.adopt();
    self.job.work(self.job.context, self.seat);
    self.flags_raised = FloatModes::raised();
    self.state.store(kDone, std::memory_order_release);
  }
}

// The last thread to end runs the exit handlers, so a worker may be asked to join itself.
void join(Worker& worker) {
  if (pthread_equal(worker.thread, pthread_self()) == 0) pthread_join(worker.thread, nullptr);
  worker.life = Worker::Life::kUnborn;
}

// A worker inherits its starter's affinity, which may be one CPU, and then serves every caller.
void widen_affinity(pthread_t thread) {
  cpu_set_t own, mains;
  if (sched_getaffinity(0, sizeof own, &own) != 0 ||
      sched_getaffinity(getpid(), sizeof mains, &mains) != 0)
    return;
  CPU_OR(&mains, &mains, &own);
  if (!CPU_EQUAL(&mains, &own)) pthread_setaffinity_np(thread, sizeof mains, &mains);
}

// The thread is born with every signal blocked, so none meant for the program can reach it.
bool start(Worker& worker) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  if (worker.life == Worker::Life::kEnded) join(worker);
  sigset_t all, callers;
  sigfillset(&all);
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, kWorkerStackBytes);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  int error = pthread_create(&worker.thread, &attributes, serve, &worker);
  // The program's thread-local data comes out of the stack, and may not fit in a small one.
  if (error == EINVAL) error = pthread_create(&worker.thread, nullptr, serve, &worker);
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  pthread_setname_np(worker.thread, "kerf");
  widen_affinity(worker.thread);
  worker.life = Worker::Life::kAlive;
  return true;
}

// Counts the caller as busy, with as many helpers as the limit leaves room for.
int admit(int helpers_wanted, int limit) {
  int busy = threads_busy.load(std::memory_order_relaxed), helpers = 0;
  do {
    helpers = static_cast<int>(max(0, min(helpers_wanted, limit - busy - 1)));
  } while (!threads_busy.compare_exchange_weak(busy, busy + 1 + helpers));
  return helpers;
}

// Offers the job to up to `count` workers, and returns them as a list.
Worker* recruit(const Job& job, int count, int limit, bool may_wake) {
  Worker* list = nullptr;
  for (int index = 0, seat = 1; index < limit - 1 && seat <= count; ++index) {
    Worker& worker = workers[index];
    if (!may_wake && worker.state.load(std::memory_order_relaxed) == kAsleep) continue;
    for (int used = workers_ever_used.load(std::memory_order_relaxed); used <= index;)
      if (workers_ever_used.compare_exchange_weak(used, index + 1)) break;
    if (!reserve(worker)) continue;
    if (worker.life != Worker::Life::kAlive && !start(worker)) {
      release(worker);
      break;
    }
    worker.job = job;
    worker.seat = seat++;
    worker.next_of_caller = list;
    list = &worker;
    if (worker.state.exchange(kOffered, std::memory_order_acq_rel) == kAsleep) wake(worker.state);
  }
  return list;
}

// Withdraws the offer, or else waits for the work that the worker took on. Returns its flags.
int collect(Worker& worker) {
  if (change(worker, kOffered, kSpinning)) return 0;
  wait_until([&] { return worker.state.load(std::memory_order_acquire) == kDone; });
  worker.state.store(kSpinning, std::memory_order_release);
  return worker.flags_raised;
}

void forget_workers_in_child() {
  for (int index = 0; index < workers_ever_used; ++index) {
    workers[index].life = Worker::Life::kUnborn;
    workers[index].state = kAsleep;
    workers[index].reserved = false;
  }
  threads_busy = 0;
}

[[gnu::constructor(kOutermost)]] void prepare_for_forks() {
  pthread_atfork(nullptr, nullptr, forget_workers_in_child);
}

// Runs at dlclose and at exit. A worker that is reserved is in a call, so this is an exit, which
// must not wait for it. The others stay reserved, and any later call runs alone.
[[gnu::destructor(kWorkersEnd)]] void dismiss_workers() {
  for (int index = 0; index < workers_ever_used; ++index) {
    Worker& worker = workers[index];
    if (!reserve(worker) || worker.life == Worker::Life::kUnborn) continue;
    worker.state.store(kDismissed, std::memory_order_release);
    wake(worker.state);
    join(worker);
  }
}

}  // namespace

Demand demand_for(Index cycles) {
  if (cycles < 2 * kCyclesPerThread) return {1, cycles};
  // The caller recruits one worker after another, so the best count grows as a square root.
  Index threads = 2;
  const int limit = thread_limit();
  while (threads < limit && (threads + 1) * (threads + 9) / 10 * kCyclesPerThread <= cycles)
    ++threads;
  return {static_cast<int>(min(threads, limit)), cycles};
}

void run_together(Demand demand, void (*work)(void*, int), void* context) {
  const int limit = thread_limit(), helpers = admit(demand.threads - 1, limit);
  // Short jobs wake sleepers only when they come in a stream, whose later jobs will gain.
  const bool brief = demand.cycles < kCyclesWorthWaking;
  const bool may_wake = !brief || nanoseconds_now() - last_job_ended < kSpinNanoseconds / 4;
  Job job{work, context, {}};
  job.modes.capture();
  Worker* list = recruit(job, helpers, limit, may_wake);
  work(context, 0);
  int flags = 0;
  while (list != nullptr) {
    Worker& worker = *list;
    list = worker.next_of_caller;
    flags |= collect(worker);
    release(worker);
  }
  threads_busy -= 1 + helpers;
  if (brief) last_job_ended.store(nanoseconds_now(), std::memory_order_relaxed);
  FloatModes::raise(flags);
}

}  // namespace kerf
