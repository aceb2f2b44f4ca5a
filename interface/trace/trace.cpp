#include "interface/trace/trace.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "driver/context.h"
#include "driver/runtime/float_modes.h"
#include "driver/runtime/report.h"
#include "driver/runtime/system.h"
#include "driver/runtime/variable.h"
#include "interface/trace/summary.h"

namespace kerf {

constinit std::atomic<const Context*> untraced_context{nullptr};

namespace {

enum class Verbosity { kOff, kCalls, kSummary };

constinit Variable<Verbosity, 3> verbosity{
    "KERF_VERBOSE", {"0", "1", "summary"}, "0, 1 or summary"};

class Line {
 public:
  [[gnu::format(printf, 2, 3)]] void add(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int wanted = std::vsnprintf(text_ + length_, sizeof text_ - length_, format, arguments);
    va_end(arguments);
    // Whatever the program's locale, numbers have a point.
    std::replace(text_ + length_, text_ + std::strlen(text_), ',', '.');
    length_ = std::min(length_ + std::max(wanted, 0), sizeof text_ - 1);
  }

  // With enough digits to read the same value back.
  template <class R>
  void add_scalar(const Argument& argument) {
    constexpr int kDigits = sizeof(R) == sizeof(float) ? 9 : 17;
    Complex<R> value;
    std::memcpy(&value, argument.scalar, sizeof value);
    add("%.*g", kDigits, double{value.re});
    if (argument.is_complex) add("%+.*gi", kDigits, double{value.im});
  }

  void add(const Argument& argument) {
    if (argument.kind == Argument::kHidden) return;
    add(" %s=", argument.name);
    if (argument.kind == Argument::kLetter) add("%c", static_cast<char>(argument.integer));
    if (argument.kind == Argument::kInteger) add("%lld", static_cast<long long>(argument.integer));
    if (argument.kind == Argument::kSingle) add_scalar<float>(argument);
    if (argument.kind == Argument::kDouble) add_scalar<double>(argument);
  }

  const char* text() const { return text_; }

 private:
  char text_[480] = "";
  std::size_t length_ = 0;
};

// Formatting must leave no mark on the program.
class Unnoticed : KeepErrno {
 public:
  Unnoticed() {
    modes_.capture();
    modes_.adopt();
  }
  ~Unnoticed() { modes_.restore(); }

 private:
  FloatModes modes_;
};

}  // namespace

TracedCall::TracedCall(const char* routine, std::span<const Argument> arguments)
    : routine_(routine), arguments_(arguments) {
  if (verbosity.get() == Verbosity::kOff) {
    if (untraced_context.load(std::memory_order_relaxed) == nullptr)
      untraced_context.store(&current_context(), std::memory_order_relaxed);
  } else if (verbosity.get() == Verbosity::kSummary) {
    started_ = nanoseconds_now();
  } else {
    const Unnoticed unnoticed;
    Line line;
    for (const Argument& argument : arguments) line.add(argument);
    report("%s%s", routine, line.text());
  }
}

void TracedCall::finish(Flops done) const {
  if (started_ == 0 || done.count == kCountedInParts.count) return;
  const std::int64_t elapsed = nanoseconds_now() - started_;
  const KeepErrno keep;
  Line shape;
  for (const Argument& argument : arguments_)
    if (argument.is_in_shape) shape.add(argument);
  add_to_summary(routine_, shape.text(), done.count, elapsed);
}

}  // namespace kerf
