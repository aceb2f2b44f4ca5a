// A word that each thread has for itself. A thread_local would be allocated on first use, which
// aborts if memory is short. Here the word then stays null.
#pragma once

#include "driver/runtime/system.h"

namespace kerf {

class ThreadWord {
 public:
  void* get() const {
    const pthread_key_t key = key_.load(std::memory_order_acquire);
    return key == 0 ? nullptr : pthread_getspecific(key - 1);
  }

  void set(void* value) {
    const KeepErrno keep;
    if (pthread_key_t none = 0, fresh = 0; key_ == 0 && pthread_key_create(&fresh, nullptr) == 0)
      if (!key_.compare_exchange_strong(none, fresh + 1)) pthread_key_delete(fresh);
    if (const pthread_key_t key = key_) pthread_setspecific(key - 1, value);
  }

  // For unloading.
  void forget() {
    if (const pthread_key_t key = key_.exchange(0)) pthread_key_delete(key - 1);
  }

 private:
  std::atomic<pthread_key_t> key_{0};  // Plus one.
};

}  // namespace kerf
