#include "driver/runtime/host/borrowed.h"

#include "driver/runtime/host/host.h"
#include "driver/runtime/host/published.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

struct LentPool {
  ParallelFor* parallel_for = nullptr;
  void* pool = nullptr;
};

constinit Published<LentPool> lent;
constinit std::atomic<bool> is_lent{false}, is_being_lent{false};

// A job, as the threads of the host see it.
struct Visit {
  const Job& job;
  const OpenMp* runtime = nullptr;
  std::atomic<int> flags{0};
  std::atomic<int> first_to_come{-1};

  // The others may wait for seat 0, so it goes to the first task that a pool starts.
  int seat_of(int task) {
    int first = -1;
    if (first_to_come.compare_exchange_strong(first, task)) return 0;
    return task == 0 ? first : task;
  }

  // The thread is left as it was found.
  void work(int seat) {
    FloatModes own;
    own.capture();
    job.modes.adopt();
    job.work(job.context, seat, job.helpers + 1);
    flags.fetch_or(FloatModes::raised(), std::memory_order_relaxed);
    own.restore();
  }
};

int run_on_pool(const Job& job, const LentPool& pool) {
  Visit visit{job};
  pool.parallel_for(
      pool.pool, job.helpers + 1,
      [](void* argument, int task) {
        Visit& one = *static_cast<Visit*>(argument);
        one.work(one.seat_of(task));
      },
      &visit);
  // A pool that has been cancelled skips tasks.
  if (visit.first_to_come < 0) visit.work(0);
  return visit.flags;
}

// The whole team is called, though the job may need fewer: libgomp would end the others.
int run_on_team(const Job& job, const OpenMp& runtime, int team) {
  Visit visit{job, &runtime};
  runtime.run(
      team,
      [](void* argument) {
        Visit& one = *static_cast<Visit*>(argument);
        if (const int seat = one.runtime->thread_number(); seat <= one.job.helpers) one.work(seat);
      },
      &visit);
  return visit.flags;
}

}  // namespace

void lend_pool(ParallelFor* parallel_for, void* pool) {
  wait_until([] { return !is_being_lent.exchange(true); });
  lent.write({parallel_for, pool});
  is_lent = parallel_for != nullptr;
  is_being_lent = false;
}

void forget_lent_pool() { is_lent = is_being_lent = false; }

std::optional<int> run_on_borrowed_threads(const Job& job, Index cycles) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  if (LentPool pool; is_lent && lent.read(pool) && pool.parallel_for != nullptr)
    return run_on_pool(job, pool);
  // A region waits for all its threads, which only a long job can afford if each must be woken.
  constexpr Index kCyclesWorthWakingATeam = 50'000'000;
  const Host host = Host::now();
  for (const OpenMp& runtime : host.runtimes) {
    // Nor can any job, if they must take turns on the CPUs.
    const int team = runtime.exists() ? runtime.idle_team() : 0;
    if (team > job.helpers && team <= cpu_counts().cpus &&
        (cycles >= kCyclesWorthWakingATeam || !runtime.idle_team_sleeps()))
      return run_on_team(job, runtime, team);
  }
  return std::nullopt;
}

}  // namespace kerf
