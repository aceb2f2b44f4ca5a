// An environment variable that holds one of a few words, in any letter case.
#pragma once

#include <strings.h>

#include <atomic>
#include <cstdlib>

#include "driver/runtime/report.h"

namespace kerf {

// The words are in the order of Choice. The first is the default, which a set-uid program keeps.
template <class Choice, int kCount>
struct Variable {
  const char* name;
  const char* words[kCount];
  const char* in_prose;
  std::atomic<int> known{-1};

  Choice get() {
    const int index = known.load(std::memory_order_relaxed);
    return static_cast<Choice>(index >= 0 ? index : read());
  }

 private:
  // Threads that race here find the same answer, so none waits, and only the first complains.
  [[gnu::cold]] int read() {
    const char* value = secure_getenv(name);
    if (value == nullptr || *value == '\0') value = words[0];
    int index = 0, unread = -1;
    while (index < kCount && strcasecmp(value, words[index]) != 0) ++index;
    if (known.compare_exchange_strong(unread, index % kCount) && index == kCount)
      report("%s=%.40s is not %s; ignoring it", name, value, in_prose);
    return known;
  }
};

}  // namespace kerf
