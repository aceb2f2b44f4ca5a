// Tasks that depend on one another, such as the steps of a blocked product.
//
// Threads take the tasks in the order of their numbers, and a task may wait only for lower numbers.
// Those are done, or held by a thread that is running. So the list is finished however many threads
// turn up, even if that is one.
#pragma once

#include <atomic>

#include "driver/runtime/system.h"
#include "kernel/index.h"

namespace kerf {

class alignas(kCacheLine) OrderedTasks {
 public:
  explicit OrderedTasks(Index count) : count_(count) {}

  // Calls task(number) until none is left. Any number of threads may call it at once.
  template <class Task>
  void work(Task task) {
    for (Index number = 0; (number = next_.fetch_add(1)) < count_;) task(number);
  }

 private:
  Index count_;
  std::atomic<Index> next_{0};
};

// How one task waits for others: they count the steps that they finish, and what they wrote before
// is visible once the count is seen.
class alignas(kCacheLine) Progress {
 public:
  void advance() { steps_.fetch_add(1, std::memory_order_release); }
  void wait_for(Index steps) const {
    wait_until([&] { return steps_.load(std::memory_order_acquire) >= steps; });
  }

 private:
  std::atomic<Index> steps_{0};
};

}  // namespace kerf
