#include "interface/trace/trace.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <optional>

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
  template <class T>
  void add_scalar(const Argument& argument) {
    constexpr int kDigits = std::is_same_v<Real<T>, float> ? 9 : 17;
    const T value = restore<T>(argument);
    add("%.*g", kDigits, double{real(value)});
    if (kIsComplex<T>) add("%+.*gi", kDigits, double{imaginary(value)});
  }

  void add(std::string_view name, const Notation& notation, const Argument& argument) {
    if (notation.kind == Notation::kHidden) return;
    add(" %.*s=", static_cast<int>(name.size()), name.data());
    if (notation.kind == Notation::kSingle) return add_scalar<float>(argument);
    if (notation.kind == Notation::kDouble) return add_scalar<double>(argument);
    if (notation.kind == Notation::kComplex) return add_scalar<Complex<float>>(argument);
    if (notation.kind == Notation::kDoubleComplex) return add_scalar<Complex<double>>(argument);
    // An invalid flag has no letter.
    const std::size_t letter = argument.integer - notation.detail;
    if (letter < strnlen(notation.letters, sizeof notation.letters))
      return add("%c", notation.letters[letter]);
    add("%lld", static_cast<long long>(argument.integer));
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

template <class Visit>
void TracedCall::for_each_argument(Visit visit) const {
  const char* name = parameters_;
  for (int at = 0; *name != '\0'; ++at) {
    const std::size_t length = std::strcspn(name, " ");
    visit(std::string_view(name, length), notations_[at], arguments_[at]);
    name += length + 1;
  }
}

TracedCall::TracedCall(const char* routine, const char* parameters, const Notation* notations,
                       const Argument* arguments)
    : routine_(routine), parameters_(parameters), notations_(notations), arguments_(arguments) {
  if (verbosity.get() == Verbosity::kOff) {
    if (untraced_context.load(std::memory_order_relaxed) == nullptr)
      untraced_context.store(&current_context(), std::memory_order_relaxed);
  } else if (verbosity.get() == Verbosity::kSummary) {
    started_ = nanoseconds_now();
  } else {
    const Unnoticed unnoticed;
    Line line;
    for_each_argument([&](std::string_view name, const Notation& notation, Argument argument) {
      line.add(name, notation, argument);
    });
    report("%s%s", routine, line.text());
  }
}

void TracedCall::finish(Flops done) const {
  if (started_ == 0 || done.count == kCountedInParts.count) return;
  const std::int64_t elapsed = nanoseconds_now() - started_;
  const KeepErrno keep;
  Line shape;
  for_each_argument([&](std::string_view name, const Notation& notation, Argument argument) {
    if (notation.is_in_shape()) shape.add(name, notation, argument);
  });
  add_to_summary(routine_, shape.text(), done.count, elapsed);
}

Argument serve_traced(const char* routine, const char* parameters, ErasedFunction* function,
                      const Notation* notations, const Argument* arguments) {
  std::optional<TracedCall> traced;
  if (untraced_context.load(std::memory_order_relaxed) == nullptr)
    traced.emplace(routine, parameters, notations, arguments);
  const Outcome<Argument> outcome = function(current_context(), arguments);
  if (traced) traced->finish(outcome.done);
  if (outcome.fault != nullptr) reject(routine, parameters, outcome.fault);
  return outcome.value;
}

}  // namespace kerf
