// Running a job on several threads: the host's if it has some to offer, and otherwise Kerf's own. A
// job is written so that any one thread can finish it, however many others turn up.
#pragma once

#include <atomic>

#include "kernel/index.h"

namespace kerf {

constexpr int kMostThreads = 1024;

// How many threads a job can use, the caller included, and roughly how long it would take one.
struct Demand {
  int threads;
  Index cycles;
  int shared_limit = 0;  // Of ThreadLimits, if it has been looked up already.
};

// The threads that a job of so many cycles deserves.
Demand demand_for(Index cycles);

// The same for a job that only moves so many bytes.
KERF_INLINE Demand demand_for_traffic(Index bytes) { return demand_for(bytes / 24); }

// Calls work(context, seat) once with seat 0, and on whichever other threads turn up with
// seats from 1. Each call must return only when there is nothing left to claim.
void run_together(Demand demand, void (*work)(void* context, int seat), void* context);

template <class Work>
void run_together(Demand demand, Work work) {
  run_together(
      demand, [](void* context, int seat) { (*static_cast<Work*>(context))(seat); }, &work);
}

// Hands out the numbers below `count`, each once. A seat first gets a contiguous share of its own,
// the same in every call, so that it finds its data in its cache. Then it helps the others.
class Claims {
 public:
  Claims(Index count, int seats, bool backwards)
      : count_(count), shares_(min(min(seats, kMostShares), count)), backwards_(backwards) {
    for (Index share = 0; share < shares_; ++share) next_[share].value = start_of(share);
  }

  template <class Task>
  void work(int seat, Task& task) {
    for (Index turn = 0; turn < shares_; ++turn) {
      const Index share = (seat + turn) % shares_, end = start_of(share + 1);
      const std::atomic_ref<Index> next(next_[share].value);
      while (next.load(std::memory_order_relaxed) < end) {
        const Index claimed = next.fetch_add(1, std::memory_order_relaxed);
        if (claimed < end) task(backwards_ ? start_of(share) + end - 1 - claimed : claimed, seat);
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

// Calls task(index, seat) for every index below `count`: each share in order, or backwards.
template <class Task>
void for_each_task(Demand demand, Index count, Task task, bool backwards = false) {
  demand.threads = static_cast<int>(min(demand.threads, count));
  if (demand.threads <= 1) {
    for (Index index = 0; index < count; ++index) task(backwards ? count - 1 - index : index, 0);
    return;
  }
  Claims claims(count, demand.threads, backwards);
  run_together(demand, [&claims, task](int seat) mutable { claims.work(seat, task); });
}

}  // namespace kerf
