// The threads of one public call. They are recruited once, and then share the loops that any of them
// opens, nested to any depth.
//
// Whoever opens a loop works on it until no task is left, and waits only for tasks that others have
// begun. So one thread can finish a call alone. While it waits, it helps only with loops inside its
// own, so its stack is no deeper than if it had run them all itself.
//
// Tasks follow from the shape alone wherever they bear on the bits. Who runs them never does.
#pragma once

#include <type_traits>

#include "driver/runtime/callback.h"
#include "driver/runtime/pool.h"

namespace kerf {

// The threads that so many cycles deserve: in a crew, of those that are this task's share.
Demand demand_for(Index cycles);

// What one core moves from its outer caches.
constexpr Index kBytesPerCycle = 24;

// The same for a job that only moves so many bytes.
KERF_INLINE Demand demand_for_traffic(Index bytes) { return demand_for(bytes / kBytesPerCycle); }

// This task's share of its crew, its own thread included.
int threads_at_hand();
inline bool has_helpers() { return threads_at_hand() > 1; }
// Whether they may be busy at first, beside it, so that its loops need more tasks than threads.
bool helpers_come_late();
// The number of this thread in its crew. The caller's is 0.
int current_seat();

// For unloading.
void forget_crews();

// A function of a task's number.
using Tasks = Callback<Index>;

void run_with_crew(Index cycles, Tasks body);
void run_loop(Demand demand, Index count, Tasks tasks, bool backwards);
void run_both(Tasks sides);

// A crew waits through the serial parts of its call, which a shorter one does not repay.
constexpr Index kCyclesWorthACrew = 5 * kCyclesWorthSharing;

// Returns body(), which takes about so many cycles. Its loops share one crew: that of the call that
// it is part of, or else a new one.
template <class Body>
KERF_INLINE auto with_crew(Index cycles, Body body) {
  const auto run = [cycles](const Tasks& whole) {
    cycles < kCyclesWorthACrew ? whole(0) : run_with_crew(cycles, whole);
  };
  if constexpr (std::is_void_v<decltype(body())>) {
    run([body](Index) { body(); });
  } else {
    decltype(body()) result{};
    run([body, &result](Index) { result = body(); });
    return result;
  }
}

// Calls task(index) for every index below `count`. Outside a crew, it recruits threads for itself.
// A thread first gets a contiguous share of its own, the same in every call, so that it finds its
// data in its cache. Then it helps the others. Each share is taken in order, or backwards.
//
// With fewer tasks than the crew has threads, each task gets its share of them for its own loops.
template <class Task>
KERF_INLINE void for_each_task(Demand demand, Index count, Task task, bool backwards = false) {
  const Tasks tasks(task);
  if (count == 1) return tasks(0);
  run_loop(demand, count, tasks, backwards);
}

// Calls the two, at once if there are helpers. Idle threads help the first before the second.
template <class Urgent, class Rest>
void both(Urgent urgent, Rest rest) {
  auto sides = [&](Index side) { side == 0 ? urgent() : rest(); };
  run_both(Tasks(sides));
}

// Calls the two in turn, where the second only moves so many bytes. If that is too few to share, no
// crew need wait for it.
template <class First, class Second>
KERF_INLINE void in_two_steps(Index cycles, Index bytes, const First& first, const Second& second) {
  auto steps = [&](Index) {
    first();
    second();
  };
  const Tasks body(steps);
  if (bytes / kBytesPerCycle < kCyclesWorthSharing) return body(0);
  run_with_crew(cycles, body);
}

constexpr Index kMostReducedParts = 64;

// Combines part(0), part(1) and so on, up a binary tree. There are from 1 to kMostReducedParts.
template <class Part, class Combine>
auto reduce_parts(Demand demand, Index count, Part part, Combine combine) {
  decltype(part(0)) results[kMostReducedParts];
  for_each_task(demand, count, [&results, part](Index index) { results[index] = part(index); });
  for (Index apart = 1; apart < count; apart *= 2)
    for (Index left = 0; left + apart < count; left += 2 * apart)
      results[left] = combine(results[left], results[left + apart]);
  return results[0];
}

}  // namespace kerf
