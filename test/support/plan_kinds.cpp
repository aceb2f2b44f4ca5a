#include "test/support/plan_kinds.h"

#include "driver/gemm/dispatch.h"
#include "driver/gemm/planner/threading.h"
#include "interface/blas/gemm.h"

namespace kerf::test {

std::string kind_of(const Plan& plan) {
  constexpr const char* kPackings[] = {"none", "panels", "one-panel", "lines"};
  std::string kind = plan.summation.form == Form::kDot ? "dot" : "outer";
  if (plan.summation.swapped) kind += " swapped";
  if (plan.summation.complex_tiles) kind += " complex";
  kind = kind + " A:" + kPackings[static_cast<int>(plan.a)] +
         " B:" + kPackings[static_cast<int>(plan.b)];
  if (plan.summation.slices > 1) kind += " sliced";
  if (plan.teams != 0) kind += " teams";
  if (plan.walk == Walk::kDown) kind += " down";
  if (plan.rows_ahead != 0) kind += " prefetched";
  if (plan.prefetch_b) kind += " next-B";
  if (plan.prefetch_next_a) kind += " next-A";
  return kind;
}

template <class T>
std::string kind_of(const GemmCall& g) {
  const auto ld = [&](CBLAS_TRANSPOSE trans, int rows, int columns) {
    return (trans == CblasNoTrans ? rows : columns) + g.spare;
  };
  const auto p = product_of<Element<T>>(Layout::kColumnMajor, Trans(g.transa()), Trans(g.transb()),
                                        g.m, g.n, g.k, 1, nullptr, ld(g.transa(), g.m, g.k),
                                        nullptr, ld(g.transb(), g.k, g.n), 1, nullptr, g.m);
  const auto [path, summation, walk] = route_of(p, current_context());
  if (path == Path::kGemv)
    return std::string("gemv ") + (g.m == 1 ? "m " : "n ") + std::to_string(g.form);
  if (path == Path::kGer) return "ger " + std::to_string(g.form);
  if (path == Path::kSwapped) return "on the stack, swapped " + std::to_string(g.form);
  if (path == Path::kPoints || path == Path::kSums) {
    const bool is_long = Index{g.m} * g.n * g.k > 100'000;  // For threads.
    return std::string(path == Path::kSums ? "sums "
                       : g.m > g.n         ? "points m "
                                           : "points n ") +
           std::to_string(g.form) + (is_long ? " long" : "");
  }
  if (path != Path::kBlocked)
    return std::string(summation.kc == 0 ? "small " : "one call ") +
           (summation.form == Form::kDot ? "dot" : "outer") +
           (summation.swapped ? " swapped" : "") + (path == Path::kCopyA ? ", A copied" : "") +
           (cycles_for<Element<T>>(current_context(), g.m, g.n, g.k) >= kCyclesWorthSharing
                ? " on threads"
                : "");
  const int before = kerf_get_num_threads();
  kerf_set_num_threads(kSweepThreads);
  const Plan plan = plan_for(shape_of(p, current_context()), summation);
  kerf_set_num_threads(before);
  return kind_of(plan);
}

template <class T>
std::map<std::string, GemmCall> call_of_each_kind() {
  // With one spare element, 63 gives a stride of whole vectors, and 255 and 1023 give ones that alias.
  constexpr int kSizes[] = {1,  2,  3,   5,   7,   12,  16,   21,   37,   55,
                            63, 67, 125, 255, 256, 531, 1023, 2111, 8999, 40009};
  const auto effort = [](const GemmCall& g) {
    return Index{g.m} * g.n * g.k + 32 * (Index{g.m} * g.n + Index{g.m + g.n} * g.k);
  };
  const Index most = (is_light() ? 80'000'000 : 600'000'000) / (kHasImaginary<T> ? 8 : 1);
  std::map<std::string, GemmCall> cheapest;
  for (const int m : kSizes) {
    for (const int n : kSizes) {
      for (const int k : kSizes) {
        for (int form = 0; form < 4; ++form) {
          const GemmCall call{m, n, k, form, -2, 3, 1};
          if (effort(call) > most) continue;
          GemmCall& known = cheapest.try_emplace(kind_of<T>(call), call).first->second;
          if (effort(call) < effort(known)) known = call;
        }
      }
    }
  }
  return cheapest;
}

template std::string kind_of<float>(const GemmCall&);
template std::string kind_of<double>(const GemmCall&);
template std::map<std::string, GemmCall> call_of_each_kind<float>();
template std::map<std::string, GemmCall> call_of_each_kind<double>();
template std::map<std::string, GemmCall> call_of_each_kind<std::complex<float>>();
template std::map<std::string, GemmCall> call_of_each_kind<std::complex<double>>();

}  // namespace kerf::test
