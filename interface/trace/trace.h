// KERF_VERBOSE: a line for each call before it runs, or a summary at exit.
#pragma once

#include <atomic>

#include "interface/outcome.h"
#include "kernel/context.h"

namespace kerf {

// The context, once the first call has found that nothing is traced. So one branch covers both.
[[gnu::visibility("hidden")]] extern std::atomic<const Context*> untraced_context;

// An argument, as far as a trace shows it.
struct Argument {
  enum Kind { kHidden, kLetter, kInteger, kSingle, kDouble };

  const char* name = nullptr;
  Kind kind = kHidden;
  Index integer = 0;
  bool is_in_shape = false, is_complex = false;
  // The bits as they came: converting a float could raise a flag.
  unsigned char scalar[sizeof(Complex<double>)] = {};
};

// Out of line, or each routine would carry a copy for every parameter.
template <class T>
[[gnu::noinline]] Argument show(T* /*array*/) {
  return {};
}

template <class P>
[[gnu::noinline]] Argument show(P parameter) {
  using V = typename P::Value;
  const V value = parameter.value;
  if constexpr (std::is_pointer_v<V>) {
    return {};
  } else if constexpr (std::is_enum_v<V>) {
    const bool valid = is_valid(value);
    return {.name = P::kName,
            .kind = valid ? Argument::kLetter : Argument::kInteger,
            .integer = valid ? FlagTraits<V>::kLetters[ordinal(value)] : static_cast<Index>(value),
            .is_in_shape = true};
  } else if constexpr (std::is_integral_v<V>) {
    return {.name = P::kName,
            .kind = Argument::kInteger,
            .integer = value,
            .is_in_shape = std::is_base_of_v<Size, P>};
  } else {
    Argument shown{.name = P::kName,
                   .kind = sizeof(Real<V>) == sizeof(float) ? Argument::kSingle : Argument::kDouble,
                   .is_complex = kIsComplex<V>};
    __builtin_memcpy(shown.scalar, &value, sizeof value);
    return shown;
  }
}

// Made before the call runs, which is when its line is written.
class TracedCall {
 public:
  TracedCall(const char* routine, std::span<const Argument> arguments);

  void finish(Flops done) const;

 private:
  const char* routine_;
  std::span<const Argument> arguments_;
  std::int64_t started_ = 0;  // Only for a summary.
};

}  // namespace kerf
