#include "benchmark/fit/stopwatch.h"

#include <dlfcn.h>

#include "benchmark/kerf_bench/statistics.h"
#include "driver/context.h"
#include "driver/gemm/planner/route.h"
#include "driver/gemm/planner/threading.h"
#include "interface/trace/trace.h"

namespace kerf::fit {
namespace {

constexpr Index kPage = 4096;
constexpr double kSecondsInATurn = 50e-6;
constexpr int kTurns = 3;

// The entry points remember the context, and look it up again only if they find none.
void use(const Context& context) {
  chosen_context = &context;
  untraced_context = nullptr;
}

std::byte* first_page_of(std::vector<std::byte>& memory) {
  return memory.data() + (-reinterpret_cast<Index>(memory.data()) & (kPage - 1));
}

bool is_product(const bench::Call& call) { return call.routine->has("transb"); }

using Choice = std::pair<Path, Plan>;

template <class T>
Choice choice_for(const bench::Call& call, const Context& context) {
  const auto matrix = [&](const std::string& name, const char* rows, const char* columns) {
    const bool as_stored = call.get("trans" + name, 'N') == 'N';
    return Matrix<T>{nullptr, call.get(rows), call.get(columns), call.get("ld" + name),
                     as_stored ? Layout::kColumnMajor : Layout::kRowMajor};
  };
  const Product<T> p{1, matrix("a", "m", "k"), matrix("b", "k", "n"), 1, matrix("c", "m", "n")};
  const auto [path, summation, walk] = route_of(p, context);
  Plan plan = path == Path::kBlocked ? plan_for(shape_of(p, context), summation)
                                     : Plan{.summation = summation, .walk = walk};
  // An estimate matters only through what it decides.
  plan.summation.cycles = plan.demand.cycles = 0;
  return {path, plan};
}

// Most numbers bear on few products, and only those are worth timing.
bool may_differ(const bench::Call& call, const Context& one, const Context& other) {
  if (!is_product(call) || call.routine->is_narrow()) return true;
  const bool is_double = call.routine->element.is_double,
             is_complex = call.routine->element.is_complex;
  const auto choose = is_complex
                          ? (is_double ? choice_for<Complex<double>> : choice_for<Complex<float>>)
                      : is_double ? choice_for<double>
                                  : choice_for<float>;
  return choose(call, one) != choose(call, other);
}

}  // namespace

Stopwatch::Ready::Ready(const bench::Case& drawn, std::vector<std::byte>& zeros)
    : operands(drawn.call, drawn.misalignment),
      own_memory(is_product(drawn.call) ? 0 : operands.bytes + kPage),
      binding(RTLD_DEFAULT, operands, first_page_of(own_memory.empty() ? zeros : own_memory),
              bench::Purpose::kTiming) {
  if (!own_memory.empty()) fill(operands, first_page_of(own_memory), bench::Purpose::kTiming);
  binding.time(1);
  while (binding.time(calls_in_a_turn) < kSecondsInATurn) calls_in_a_turn *= 2;
}

Stopwatch::Stopwatch(const std::vector<bench::Case>& cases) {
  Index most_bytes = 0;
  for (const bench::Case& drawn : cases)
    most_bytes = max(most_bytes, bench::Operands(drawn.call, drawn.misalignment).bytes);
  zeros_.resize(most_bytes + kPage);
  for (const bench::Case& drawn : cases) calls_.emplace_back(drawn, zeros_);
}

Speedups Stopwatch::race(const Tuning& from, const Tuning& to) {
  const Context& original = current_context();
  Context one = original, other = original, tuned = original;
  use(tuned);
  one.tuning = from, other.tuning = to;
  Speedups speedups;
  for (Ready& ready : calls_) {
    if (!may_differ(ready.operands.call, one, other)) continue;
    // Each is timed once it has the caches as it leaves them.
    const auto seconds_with = [&](const Tuning& tuning) {
      tuned.tuning = tuning;
      ready.binding.time(1);
      return ready.binding.time(ready.calls_in_a_turn);
    };
    seconds_with(to);
    std::vector<double> ratios(kTurns);
    for (double& ratio : ratios) {
      ratio = seconds_with(from);
      ratio /= seconds_with(to);
    }
    speedups.push_back(bench::quantile(ratios, 0.5));
  }
  use(original);
  return speedups;
}

}  // namespace kerf::fit
