#include "benchmark/fit/stopwatch.h"

#include <dlfcn.h>

#include "benchmark/kerf_bench/rounds.h"
#include "benchmark/kerf_bench/statistics.h"
#include "driver/context.h"
#include "driver/gemm/planner/route.h"
#include "driver/gemm/planner/threading.h"
#include "interface/trace/trace.h"

namespace kerf::fit {
namespace {

constexpr double kSecondsInABlock = 50e-6;
constexpr int kRounds = 3;

// The entry points remember the context, and look it up again only if they find none.
void use(const Context& context) {
  chosen_context = &context;
  untraced_context = nullptr;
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

Stopwatch::Stopwatch(const std::vector<bench::Case>& cases) {
  Index most_bytes = 0;
  for (const bench::Case& drawn : cases) most_bytes = max(most_bytes, Ready::bytes_for(drawn));
  zeros_.resize(most_bytes);
  for (const bench::Case& drawn : cases)
    calls_.emplace_back(RTLD_DEFAULT, drawn, is_product(drawn.call) ? zeros_.data() : nullptr);
}

Speedups Stopwatch::race(const Tuning& from, const Tuning& to) {
  const Context& original = current_context();
  Context one = original, other = original, tuned = original;
  use(tuned);
  one.tuning = from;
  other.tuning = to;
  Speedups speedups;
  for (Ready& ready : calls_) {
    if (!may_differ(ready.call(), one, other)) continue;
    // Each is timed once it has the caches as it leaves them.
    const auto under = [&](const Tuning& tuning) {
      const auto timer = [&](Index calls) {
        tuned.tuning = tuning;
        ready.time(1);
        return ready.time(calls);
      };
      return bench::Contestant{timer, ready.calls_in_a_block};
    };
    // This also brings the operands into the caches.
    ready.calls_in_a_block = bench::run_round({under(to)}, kSecondsInABlock)[0].calls;
    std::vector<double> ratios(kRounds);
    for (double& ratio : ratios) {
      const auto blocks = bench::run_round({under(from), under(to)}, kSecondsInABlock);
      ratio = blocks[0].seconds / blocks[1].seconds;
    }
    speedups.push_back(bench::quantile(ratios, 0.5));
  }
  use(original);
  return speedups;
}

}  // namespace kerf::fit
