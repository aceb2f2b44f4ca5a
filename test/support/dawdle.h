// A random delay, so that rare orders of events come about.
#pragma once

#include <unistd.h>

#include <random>
#include <thread>

namespace kerf::test {

inline void dawdle() {
  thread_local std::minstd_rand random(gettid());
  const unsigned luck = random() % 64;
  if (luck == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 700));
  if (luck < 8) std::this_thread::yield();
}

}  // namespace kerf::test
