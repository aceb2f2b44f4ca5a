// Memory for packed panels and partial sums, kept from call to call.
#pragma once

#include "kernel/view.h"

namespace kerf {

// Borrows one buffer for its lifetime. Only the pages that get used take up memory.
class Scratch {
 public:
  static constexpr Index kBytes = 8 << 20;

  // A thread that gives the same `seat` each time tends to get the buffer that is in its cache.
  explicit Scratch(int seat = 0);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Null when memory is short.
  template <class T>
  T* data() const {
    return static_cast<T*>(memory_);
  }

  // Gives every buffer that is not in use back to the system.
  static void release_idle();

 private:
  struct Slot;
  static Slot slots_[];

  Slot* slot_ = nullptr;
  void* memory_ = nullptr;
};

// What a call may take from a stack of 64 KiB. Any plan can be carried out in this much.
constexpr Index kStackBytes = 32 << 10;

template <class T>
struct alignas(kCacheLine) StackSpace {
  T data[kStackBytes / sizeof(T)];
};

}  // namespace kerf
