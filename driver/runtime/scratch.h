// Working memory for the length of a call. It is kept for later calls, since fresh pages are slow.
#pragma once

#include "kernel/index.h"

namespace kerf {

class Scratch {
 public:
  // No buffer is smaller, so that most serve any later request. Untouched pages cost nothing.
  static constexpr Index kLeastBytes = 8 << 20;

  // Borrows so many bytes, aligned to a page, until it is destroyed. They lie in this thread's
  // NUMA node, and tend to be those that it had last, which are in its cache.
  explicit Scratch(Index bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Null when memory is short. Every caller needs a way to go on without it.
  template <class T>
  T* data() const {
    return static_cast<T*>(memory_);
  }

  // Gives the memory back to the system now.
  void release();

  // Gives every buffer that is not in use back to the system.
  static void release_idle() { release_unused_for(0); }
  // The same for those that have lain idle for a second. Later borrowers call it, as does a worker
  // that retires.
  static void release_stale() { release_unused_for(kStaleNanoseconds); }
  // For the child of a fork.
  static void forget_borrowers();

 private:
  static constexpr std::int64_t kStaleNanoseconds = 1'000'000'000;
  struct Slot;
  static Slot slots_[];

  static void release_unused_for(std::int64_t nanoseconds, Index spared = 0);

  Slot* slot_ = nullptr;
  void* memory_ = nullptr;
};

}  // namespace kerf
