// KERF_VERBOSE: a line for each call before it runs, or a summary at exit.
#pragma once

#include <atomic>
#include <type_traits>

#include "interface/errors.h"
#include "kernel/gemm_kernels.h"

namespace kerf {

// The kernel set, once the first call has found that nothing is traced. So one branch covers both.
[[gnu::visibility("hidden")]] extern std::atomic<const KernelSet*> untraced_set;

// An argument, as far as a trace shows it.
struct Argument {
  enum Kind { kHidden, kLetter, kInteger, kSingle, kDouble };

  Kind kind = kHidden;
  Index integer = 0;
  bool is_complex = false;
  // The bits as they came: converting a float could raise a flag.
  unsigned char scalar[sizeof(Complex<double>)] = {};
};

template <class P>
Argument show(P value) {
  if constexpr (std::is_pointer_v<P>) {
    return {};
  } else if constexpr (std::is_enum_v<P>) {
    if (!is_valid(value)) return {Argument::kInteger, static_cast<Index>(value)};
    return {Argument::kLetter, FlagTraits<P>::kLetters[ordinal(value)]};
  } else if constexpr (std::is_integral_v<P>) {
    return {Argument::kInteger, value};
  } else {
    Argument shown{sizeof(Real<P>) == sizeof(float) ? Argument::kSingle : Argument::kDouble, 0,
                   kIsComplex<P>};
    __builtin_memcpy(shown.scalar, &value, sizeof value);
    return shown;
  }
}

// Lives as long as the call. The arguments end with those that the routine names.
class TracedCall {
 public:
  TracedCall(const Routine& routine, const Argument* arguments, int count);
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;
  ~TracedCall();

 private:
  const Routine& routine_;
  const Argument* arguments_;
  std::int64_t started_ = 0;  // Only for a summary.
};

}  // namespace kerf
