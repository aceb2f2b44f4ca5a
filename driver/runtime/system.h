// Small things from the operating system and the CPU: errno, threads, the clock, and waiting.
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

// Of glibc 2.32. It is declared here so that a Kerf that was built with an older one still sees it.
extern "C" [[gnu::weak,
             gnu::visibility("default")]] char single_threaded __asm__("__libc_single_threaded");

namespace kerf {

// A BLAS call is not expected to change errno.
class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

// Nor is it a cancellation point.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(saved_, nullptr); }

 private:
  int saved_ = 0;
};

// The signals of a thread's own instructions. If one is blocked, it kills the process, where a
// tracer or a sandbox would have handled it.
enum class Faults { kLeftAlone, kBlocked };

// While it lasts, no other signal's handler runs on this thread.
class NoSignals {
 public:
  explicit NoSignals(Faults faults = Faults::kLeftAlone) {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGTRAP, SIGSYS, SIGSEGV, SIGBUS, SIGILL, SIGFPE})
      if (faults == Faults::kLeftAlone) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  NoSignals(const NoSignals&) = delete;
  NoSignals& operator=(const NoSignals&) = delete;
  ~NoSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_;
};

// False if there may be others.
inline bool is_only_thread() { return &single_threaded != nullptr && single_threaded != 0; }

// The thread is born with every signal blocked, so none meant for the program can reach it.
inline bool start_thread(pthread_t& thread, void* (*run)(void*), void* argument) {
  constexpr std::size_t kThreadStackBytes = 512 << 10;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  const NoSignals no_signals(Faults::kBlocked);
  int error = pthread_create(&thread, &attributes, run, argument);
  // The program's thread-local data comes out of the stack, and may not fit in a small one.
  if (error == EINVAL) error = pthread_create(&thread, nullptr, run, argument);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

inline std::int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Sleeps while `word` holds `value`, or for `limit` at most. May return early.
inline void sleep_on(std::atomic<int>& word, int value, const timespec* limit = nullptr) {
  const KeepErrno keep;
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, limit);
}

inline void wake(std::atomic<int>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

// Long enough to span the gaps between the calls of a factorization; short enough to pass for idle.
constexpr std::int64_t kSpinNanoseconds = 500'000;

// Spins until `ready()`, for about kSpinNanoseconds at most, and says whether it is.
template <class Ready>
bool spin_until(Ready ready) {
  constexpr int kPollsPerYield = 256;
  // A thread that loses its core has not spun, however much time passes.
  constexpr int kLeastYields = 16;
  for (std::int64_t deadline = 0, yields = 0;; ++yields) {
    for (int poll = 0; poll < kPollsPerYield; ++poll) {
      if (ready()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#elif defined __aarch64__
      asm volatile("isb");  // Most cores take `yield` for no instruction at all.
#endif
    }
    const std::int64_t now = nanoseconds_now();
    if (deadline == 0) deadline = now + kSpinNanoseconds;
    if (now > deadline && yields >= kLeastYields) return false;
    sched_yield();  // The thread that we wait for may need this very core.
  }
}

// Waits for work that another thread has already begun.
template <class Ready>
void wait_until(Ready ready) {
  if (spin_until(ready)) return;
  // Each nap is an eighth of the wait so far.
  constexpr long kLongestNap = 1'000'000;
  timespec nap{0, kSpinNanoseconds / 8};
  for (std::atomic<int> never{0}; !ready();) {
    sleep_on(never, 0, &nap);
    if (nap.tv_nsec < kLongestNap) nap.tv_nsec += nap.tv_nsec / 8;
  }
}

}  // namespace kerf
