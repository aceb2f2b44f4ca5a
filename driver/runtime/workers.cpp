#include "driver/runtime/workers.h"

#include <sys/resource.h>

#include "driver/runtime/invariant.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

// A worker that has slept this long ends, or it would keep alive a process whose own threads have.
constexpr std::int64_t kIdleSeconds = 2;

// A worker's state goes idle → offered → working → done → idle. A caller that has reserved the
// worker makes the first and last steps, and may take an offer back.
enum State : int { kAsleep, kSpinning, kOffered, kWorking, kDone, kDismissed };

// A worker reserves itself in order to retire.
enum class Holder : char { kNobody, kCaller, kItself };

// A job, and a run of its seats.
struct Offer {
  Job job;
  int seat, end_of_seats;
  int most_workers;
  pthread_t first_caller;
};

struct alignas(2 * kCacheLine) Worker {
  std::atomic<int> state{kAsleep};
  std::atomic<Holder> holder{Holder::kNobody};
  // The rest belongs to whoever has reserved the worker.
  enum class Life : char { kUnborn, kAlive, kEnded } life = Life::kUnborn;
  int flags_raised = 0;
  Offer offer{};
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

int take_up(const Offer& offer);

void* serve(void* argument) {
  Worker& self = *static_cast<Worker*>(argument);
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
    self.offer.job.modes.adopt();
    self.flags_raised = take_up(self.offer);
    self.flags_raised |= FloatModes::raised();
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

// Reserves a worker that can serve the caller, the usual one for the seat if it is free; or none.
Worker* find_worker(const Offer& offer, Priority& priority) {
  for (int tried = 0, count = offer.most_workers; tried < count; ++tried) {
    const int index =
        tried < offer.most_workers ? (offer.seat - 1 + tried) % offer.most_workers : tried;
    Worker& worker = workers[index];
    const bool asleep = worker.state.load(std::memory_order_relaxed) == kAsleep;
    if (asleep && !offer.job.may_wake) continue;
    for (int used = workers_ever_used.load(std::memory_order_relaxed); used <= index;)
      if (workers_ever_used.compare_exchange_weak(used, index + 1)) break;
    if (!reserve(worker)) continue;
    if (worker.life != Worker::Life::kAlive) {
      if (!start(worker)) {
        release(worker);
        return nullptr;
      }
      worker.priority = priority.get();
    }
    // Within one caller's stream of short jobs, there is no time to ask again.
    const bool in_stream =
        !asleep && !offer.job.is_long && pthread_equal(worker.last_caller, offer.first_caller) != 0;
    if (in_stream || worker.priority == priority.get()) return &worker;
    worker.last_caller = worker.thread;
    release(worker);
    count = static_cast<int>(min(count + 1, std::ssize(workers)));
  }
  return nullptr;
}

// Shares out the seats after the offer's own, and returns the workers as a list.
Worker* recruit(const Offer& own) {
  constexpr int kMostBranches = 7;  // A caller alone serves a machine of eight cores.
  Priority priority;
  Worker* list = nullptr;
  Offer offer = own;
  offer.end_of_seats = own.seat + 1;
  for (int left = kMostBranches; offer.end_of_seats < own.end_of_seats; --left) {
    offer.seat = offer.end_of_seats;
    offer.end_of_seats += static_cast<int>(ceil_div(own.end_of_seats - offer.seat, left));
    Worker* worker = find_worker(offer, priority);
    if (worker == nullptr) break;
    worker->last_caller = offer.first_caller;
    worker->offer = offer;
    worker->next_of_caller = list;
    list = worker;
    const int before = worker->state.exchange(kOffered, std::memory_order_acq_rel);
    KERF_INVARIANT(before == kAsleep || before == kSpinning);
    if (before == kAsleep) wake(worker->state);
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

// Returns the flags of the workers that it recruits.
int take_up(const Offer& offer) {
  Worker* list = recruit(offer);
  offer.job.work(offer.job.context, offer.seat, offer.job.helpers + 1);
  int flags = 0;
  while (list != nullptr) {
    Worker& worker = *list;
    list = worker.next_of_caller;
    flags |= collect(worker);
    release(worker);
  }
  return flags;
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
  return take_up({job, 0, job.helpers + 1, most_workers, pthread_self()});
}

}  // namespace kerf
