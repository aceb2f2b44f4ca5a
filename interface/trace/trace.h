// KERF_VERBOSE: a line for each call before it runs, or a summary at exit.
#pragma once

#include <atomic>

#include "interface/outcome.h"
#include "interface/trace/arguments.h"
#include "kernel/context.h"

namespace kerf {

// The context, once the first call has found that nothing is traced. So one branch covers both.
[[gnu::visibility("hidden")]] extern std::atomic<const Context*> untraced_context;

// Made before the call runs, which is when its line is written.
class TracedCall {
 public:
  // The names of the parameters are as kNamesOf has them.
  TracedCall(const char* routine, const char* parameters, const Notation* notations,
             const Argument* arguments);
  template <class... P>
  TracedCall(const char* routine, const Arguments<P...>& arguments)
      : TracedCall(routine, kNamesOf<P...>.data(), kNotationsOf<P...>, arguments.values) {}

  void finish(Flops done) const;

 private:
  template <class Visit>
  void for_each_argument(Visit visit) const;

  const char *routine_, *parameters_;
  const Notation* notations_;
  const Argument* arguments_;
  std::int64_t started_ = 0;  // Only for a summary.
};

using ErasedFunction = Outcome<Argument>(const Context&, const Argument*);

// The first call, every traced one, and those of slow routines. Returns the function's value, once any fault is reported.
[[gnu::cold]] Argument serve_traced(const char* routine, const char* parameters,
                                    ErasedFunction* function, const Notation* notations,
                                    const Argument* arguments);

}  // namespace kerf
