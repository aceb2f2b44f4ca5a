#include "driver/runtime/pool.h"

#include "driver/runtime/cpus.h"
#include "driver/runtime/host/borrowed.h"
#include "driver/runtime/invariant.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// What a job needs for each further thread, at first.
constexpr Index kCyclesPerThread = 12'000;
// Waking a sleeper costs the caller a system call, and the sleeper comes some 50 µs later.
constexpr Index kCyclesWorthWaking = 600'000;

// Callers with a job for several threads, and the helpers that they hold.
alignas(kCacheLine) constinit std::atomic<int> threads_busy{0};
constinit std::atomic<std::int64_t> last_job_ended{0};

// Counts the caller as busy, with as many helpers as the limit leaves room for.
int admit(int helpers_wanted, int limit) {
  int busy = threads_busy.load(std::memory_order_relaxed), helpers = 0;
  do {
    helpers = static_cast<int>(max(0, min(helpers_wanted, limit - busy - 1)));
  } while (!threads_busy.compare_exchange_weak(busy, busy + 1 + helpers));
  return helpers;
}

// Hands out the numbers below `count`, each once.
class Claims {
 public:
  Claims(Index count, int seats, bool backwards)
      : count_(count), shares_(min(seats, kMostShares)), backwards_(backwards) {
    for (Index share = 0; share < shares_; ++share) next_[share].value = start_of(share);
  }

  void work(int seat, void (*task)(void*, Index, int), void* context) {
    for (Index turn = 0; turn < shares_; ++turn) {
      const Index share = (seat + turn) % shares_, end = start_of(share + 1);
      const std::atomic_ref<Index> next(next_[share].value);
      while (next.load(std::memory_order_relaxed) < end) {
        const Index claimed = next.fetch_add(1, std::memory_order_relaxed);
        if (claimed < end)
          task(context, backwards_ ? start_of(share) + end - 1 - claimed : claimed, seat);
      }
    }
  }

 private:
  static constexpr Index kMostShares = 32;
  struct alignas(kCacheLine) Counter {
    Index value;
  };

  Index start_of(Index share) const { return count_ * share / shares_; }

  Index count_, shares_;
  bool backwards_;
  Counter next_[kMostShares];
};

}  // namespace

void forget_callers() { threads_busy = 0; }

Demand demand_for(Index cycles) {
  if (cycles < kCyclesWorthSharing) return {1, cycles};
  const ThreadLimits limits = thread_limits();
  Index limit = limits.own;
  if (const int allowed = threads_always_allowed.load(std::memory_order_relaxed); limit > allowed)
    limit = min(limit, max(allowed, cpu_counts().cpus));
  // The caller recruits one worker after another, so the best count grows as a square root.
  Index threads = 2;
  while (threads < limit && (threads + 1) * (threads + 9) / 10 * kCyclesPerThread <= cycles)
    ++threads;
  return {static_cast<int>(min(threads, limit)), cycles, limits.shared};
}

void run_together(Demand demand, void (*work)(void*, int), void* context) {
  const int limit = demand.shared_limit != 0 ? demand.shared_limit : thread_limits().shared;
  Job job{work, context, {}, admit(demand.threads - 1, limit)};
  KERF_INVARIANT(job.helpers < demand.threads && demand.threads <= kMostThreads);
  job.modes.capture();
  // Short jobs wake sleepers only when they come in a stream, whose later jobs will gain.
  job.is_long = demand.cycles >= kCyclesWorthWaking;
  job.may_wake = job.is_long || nanoseconds_now() - last_job_ended < kSpinNanoseconds / 4;
  int flags = 0;
  if (job.helpers == 0) {
    work(context, 0);
  } else {
    const std::optional<int> borrowed = run_on_borrowed_threads(job, demand.cycles);
    flags = borrowed ? *borrowed : run_on_workers(job, limit - 1);
  }
  threads_busy -= 1 + job.helpers;
  if (!job.is_long) last_job_ended.store(nanoseconds_now(), std::memory_order_relaxed);
  FloatModes::raise(flags);
}

void run_tasks(Demand demand, Index count, void (*task)(void*, Index, int), void* context,
               bool backwards) {
  demand.threads = static_cast<int>(min(demand.threads, count));
  if (demand.threads <= 1) {
    for (Index index = 0; index < count; ++index)
      task(context, backwards ? count - 1 - index : index, 0);
    return;
  }
  Claims claims(count, demand.threads, backwards);
  run_together(demand, [=, &claims](int seat) { claims.work(seat, task, context); });
}

}  // namespace kerf
