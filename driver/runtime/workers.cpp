#include "driver/runtime/workers.h"

#include <sys/resource.h>

#include "driver/runtime/cpus.h"
#include "driver/runtime/invariant.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// A worker that has slept this long ends, or it would keep alive a process whose own threads have.
constexpr std::int64_t kIdleSeconds = 2;

// A worker's state goes idle → offered → working → done → idle. A caller that has reserved the
// worker makes the first and last steps, and may take an offer back.
enum State : int { kAsleep, kSpinning, kOffered, kWorking, kDone, kDismissed };

// A worker reserves itself in order to retire.
enum class Holder : char { kNobody, kCaller, kItself };

struct alignas(2 * kCacheLine) Worker {
  std::atomic<int> state{kAsleep};
  std::atomic<Holder> holder{Holder::kNobody};
  // The rest belongs to whoever has reserved the worker.
  enum class Life : char { kUnborn, kAlive, kEnded } life = Life::kUnborn;
  int seat = 0, flags_raised = 0;
  Job job{};
  Worker* next_of_caller = nullptr;
  pthread_t thread{}, last_caller{};
  int priority = 0;
};

constinit Worker workers[kMostThreads - 1];
alignas(kCacheLine) constinit std::atomic<int> workers_ever_used{0};

bool change(Worker& worker, int from, int to) {
  return worker.state.compare_exchange_strong(from, to, std::memory_order_acq_rel);
}

bool reserve(Worker& worker, Holder holder = Holder::kCaller) {
  Holder nobody = Holder::kNobody;
  return worker.holder.load(std::memory_order_relaxed) == nobody &&
         worker.holder.compare_exchange_strong(nobody, holder, std::memory_order_acquire);
}

void release(Worker& worker) {
  KERF_INVARIANT(worker.holder != Holder::kNobody);
  KERF_INVARIANT(worker.state < kOffered);
  worker.holder.store(Holder::kNobody, std::memory_order_release);
}

// False if the worker is to end.
bool sleep_until_wanted(Worker& self) {
  constexpr timespec kLimit{kIdleSeconds, 0};
  const std::int64_t deadline = nanoseconds_now() + kIdleSeconds * 1'000'000'000;
  while (self.state.load(std::memory_order_acquire) == kAsleep) {
    sleep_on(self.state, kAsleep, &kLimit);
    if (nanoseconds_now() < deadline || !reserve(self, Holder::kItself)) continue;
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
      if (!sleep_until_wanted(self)) {
        Scratch::release_stale();
        return nullptr;
      }
    }
    if (state() == kDismissed) return nullptr;
    if (!change(self, kOffered, kWorking)) continue;
    self.job.modes.adopt();
    self.job.work(self.job.context, self.seat);
    self.flags_raised = FloatModes::raised();
    KERF_INVARIANT(self.state == kWorking && self.holder == Holder::kCaller);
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
  const CpuSet own = CpuSet::affinity_of(0);
  CpuSet all = process_cpus();
  all.add(own);
  if (all != own) all.confine(thread);
}

bool start(Worker& worker) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  if (worker.life == Worker::Life::kEnded) join(worker);
  if (!start_thread(worker.thread, serve, &worker)) return false;
  pthread_setname_np(worker.thread, "kerf");
  widen_affinity(worker.thread);
  worker.life = Worker::Life::kAlive;
  return true;
}

// The calling thread's policy, real-time priority and niceness, as one number. A worker inherits
// them from its starter, and may not be allowed to raise them, so it serves only callers with the
// same.
class Priority {
 public:
  int get() {
    if (value_ == 0) {
      const KeepErrno keep;
      sched_param parameters{};
      sched_getparam(0, &parameters);
      const int policy = sched_getscheduler(0) & 0xff, niceness = getpriority(PRIO_PROCESS, 0);
      value_ = policy << 16 | parameters.sched_priority << 8 | (niceness + 32);
    }
    return value_;
  }

 private:
  int value_ = 0;
};

// Offers the job to as many workers as it has room for, and returns them as a list.
Worker* recruit(const Job& job, int most_workers) {
  const pthread_t caller = pthread_self();
  Priority priority;
  Worker* list = nullptr;
  for (int index = 0, seat = 1; index < most_workers && seat <= job.helpers; ++index) {
    Worker& worker = workers[index];
    const bool asleep = worker.state.load(std::memory_order_relaxed) == kAsleep;
    if (asleep && !job.may_wake) continue;
    for (int used = workers_ever_used.load(std::memory_order_relaxed); used <= index;)
      if (workers_ever_used.compare_exchange_weak(used, index + 1)) break;
    if (!reserve(worker)) continue;
    if (worker.life != Worker::Life::kAlive) {
      if (!start(worker)) {
        release(worker);
        break;
      }
      worker.priority = priority.get();
    }
    // Within one caller's stream of short jobs, there is no time to ask again.
    const bool in_stream =
        !asleep && !job.is_long && pthread_equal(worker.last_caller, caller) != 0;
    if (!in_stream && worker.priority != priority.get()) {
      worker.last_caller = worker.thread;
      release(worker);
      most_workers = static_cast<int>(min(most_workers + 1, std::ssize(workers)));
      continue;
    }
    worker.last_caller = caller;
    worker.job = job;
    worker.seat = seat++;
    worker.next_of_caller = list;
    list = &worker;
    const int before = worker.state.exchange(kOffered, std::memory_order_acq_rel);
    KERF_INVARIANT(before == kAsleep || before == kSpinning);
    if (before == kAsleep) wake(worker.state);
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

}  // namespace

void forget_workers() {
  for (int index = 0; index < workers_ever_used; ++index) {
    workers[index].life = Worker::Life::kUnborn;
    workers[index].state = kAsleep;
    workers[index].holder = Holder::kNobody;
  }
}

// Runs at dlclose and at exit. A worker that a caller holds is in a call, so this is an exit, which
// must not wait for it. One that is retiring must be joined, as it still runs Kerf's code. All stay
// reserved, and any later call runs alone.
void dismiss_workers() {
  for (int index = 0; index < workers_ever_used; ++index) {
    Worker& worker = workers[index];
    bool reserved = false;
    wait_until([&] { return (reserved = reserve(worker)) || worker.holder == Holder::kCaller; });
    if (!reserved || worker.life == Worker::Life::kUnborn) continue;
    worker.state.store(kDismissed, std::memory_order_release);
    wake(worker.state);
    join(worker);
  }
}

int run_on_workers(const Job& job, int most_workers) {
  Worker* list = recruit(job, most_workers);
  job.work(job.context, 0);
  int flags = 0;
  while (list != nullptr) {
    Worker& worker = *list;
    list = worker.next_of_caller;
    flags |= collect(worker);
    release(worker);
  }
  return flags;
}

}  // namespace kerf
