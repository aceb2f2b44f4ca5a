// A thread's floating-point modes and flags: to carry to a worker and back, or to restore.
#pragma once

#include <cfenv>

namespace kerf {

// A worker never traps, since it blocks every signal: the caller does, on raising its flags.
class FloatModes {
 public:
#ifdef __x86_64__
  // Kerf never uses the x87 unit, and its environment is slow to load.
  void capture() { mxcsr_ = __builtin_ia32_stmxcsr(); }
  void adopt() const { __builtin_ia32_ldmxcsr((mxcsr_ & ~kFlags) | kNoTraps); }
  void restore() const { __builtin_ia32_ldmxcsr(mxcsr_); }
  static int raised() { return static_cast<int>(__builtin_ia32_stmxcsr()) & FE_ALL_EXCEPT; }
  // As arithmetic would: feraiseexcept puts some flags in the x87 unit, out of reach of the above.
  static void raise(int flags) {
    const unsigned now = __builtin_ia32_stmxcsr(), trapped = flags & ~(now >> kFlagsToMasks);
    if (trapped != 0) std::feraiseexcept(static_cast<int>(trapped));
    if ((flags & ~now) != 0) __builtin_ia32_ldmxcsr(now | flags);
  }
  // As they were when captured.
  int flags() const { return static_cast<int>(mxcsr_) & FE_ALL_EXCEPT; }
  bool traps() const { return (mxcsr_ & kNoTraps) != kNoTraps; }
#else
  void capture() {
    std::fegetenv(&modes_);
    flags_ = raised();
    traps_ = fegetexcept() > 0;
  }
  int flags() const { return flags_; }
  bool traps() const { return traps_; }
  void adopt() const {
    std::fenv_t unused;
    std::fesetenv(&modes_);
    std::feholdexcept(&unused);
  }
  void restore() const { std::fesetenv(&modes_); }
  static int raised() { return std::fetestexcept(FE_ALL_EXCEPT); }
  static void raise(int flags) {
    if ((flags & ~raised()) != 0) std::feraiseexcept(flags);
  }
#endif

 private:
#ifdef __x86_64__
  static constexpr unsigned kFlags = 0x3f, kFlagsToMasks = 7, kNoTraps = kFlags << kFlagsToMasks;
  unsigned mxcsr_ = 0;
#else
  std::fenv_t modes_{};
  int flags_ = 0;
  bool traps_ = false;
#endif
};

}  // namespace kerf
