#include "driver/runtime/pool.h"

#include <bit>

#include "driver/runtime/host/borrowed.h"
#include "driver/runtime/invariant.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// What a job needs for each thread that is recruited for it.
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

}  // namespace

void forget_callers() { threads_busy = 0; }

// More threads take longer to start, and to agree on who does what, by about their logarithm.
int threads_worth(Index cycles, Index least_share, Index most) {
  const Index shares = cycles / least_share;
  const Index doublings = std::bit_width(static_cast<std::uint64_t>(min(shares, most))) - 1;
  return static_cast<int>(min(max(shares * 2 / max(doublings, 2), 2), most));
}

Demand demand_on_pool(Index cycles) {
  const ThreadLimits limits = thread_limits();
  Index limit = limits.own;
  if (const int allowed = threads_always_allowed.load(std::memory_order_relaxed); limit > allowed)
    limit = min(limit, max(allowed, cpu_counts().cpus));
  return {threads_worth(cycles, kCyclesPerThread, limit), cycles, limits.shared};
}

void run_together(Demand demand, Together* work, void* context) {
  const int limit = demand.shared_limit != 0 ? demand.shared_limit : thread_limits().shared;
  Job job{work, context, {}, admit(demand.threads - 1, limit)};
  KERF_INVARIANT(job.helpers < demand.threads && demand.threads <= kMostThreads);
  job.modes.capture();
  // Short jobs wake sleepers only when they come in a stream, whose later jobs will gain.
  job.is_long = demand.cycles >= kCyclesWorthWaking;
  job.may_wake = job.is_long || nanoseconds_now() - last_job_ended < kSpinNanoseconds / 4;
  int flags = 0;
  if (job.helpers == 0) {
    work(context, 0, 1);
  } else {
    const std::optional<int> borrowed = run_on_borrowed_threads(job, demand.cycles);
    flags = borrowed ? *borrowed : run_on_workers(job, limit - 1);
  }
  threads_busy -= 1 + job.helpers;
  if (!job.is_long) last_job_ended.store(nanoseconds_now(), std::memory_order_relaxed);
  FloatModes::raise(flags);
}

}  // namespace kerf
