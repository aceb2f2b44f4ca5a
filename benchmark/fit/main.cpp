// Fits the tuning of the kernel set in use to this machine.
#include <kerf.h>

#include <cmath>
#include <cstdio>
#include <numeric>

#include "benchmark/fit/stopwatch.h"
#include "benchmark/fit/workloads.h"
#include "benchmark/kerf_bench/files.h"
#include "benchmark/kerf_bench/statistics.h"
#include "benchmark/kerf_bench/text.h"
#include "driver/context.h"

namespace kerf::fit {
namespace {

constexpr std::uint64_t kFittingSeed = 1, kCheckingSeed = 2, kJudgingSeed = 3;

// A fit counts only if it also gains on calls that it has not seen.
Tuning fitted(const Tuning& start, const std::vector<Number>& numbers, const Workload& workload) {
  Stopwatch fitting(workload.draw(kFittingSeed)), checking(workload.draw(kCheckingSeed));
  const Tuning found = descend(start, numbers, std::bind_front(&Stopwatch::race, &fitting),
                               std::bind_front(&Stopwatch::race, &checking));
  std::string changes;
  for (const Number& number : numbers)
    if (found.*number.member != start.*number.member)
      changes += bench::format("  %s: %td to %td\n", std::string(number.name).c_str(),
                               start.*number.member, found.*number.member);
  if (changes.empty()) {
    std::puts("  no change gains");
    return start;
  }

  Speedups speedups = Stopwatch(workload.draw(kJudgingSeed)).race(start, found);
  const bool holds = gain_of(speedups) > 0;
  const auto changed = std::ssize(speedups);
  speedups.resize(workload.count, 1);
  const double logarithms =
      std::transform_reduce(speedups.begin(), speedups.end(), 0.0, std::plus(),
                            [](double ratio) { return std::log(ratio); });
  std::printf("%s  %s: of %d other calls %td change, to a mean speed of %.3f and a least of %.2f\n",
              changes.c_str(), holds ? "kept" : "dropped", workload.count, changed,
              std::exp(logarithms / workload.count), bench::quantile(speedups, 0));
  return holds ? found : start;
}

void fit(const std::string& folder, const std::vector<std::string>& names) {
  for (const std::string& name : names)
    if (std::ranges::count(all_numbers(), name, &Number::name) == 0)
      bench::fail("there is no number '" + name + "'; kernel/tuning/fields.inc lists them");
  const std::string set = current_context().name, path = folder + "/" + set + ".inc";
  bench::require_writable(path);
  const int threads = kerf_get_num_threads();
  Tuning tuning = current_context().tuning;
  for (const Workload& workload : kWorkloads) {
    std::vector<Number> numbers;
    for (const Number& number : all_numbers())
      if (number.calls == workload.calls &&
          (names.empty() || std::ranges::count(names, number.name) != 0))
        numbers.push_back(number);
    if (numbers.empty()) continue;
    std::printf("%s\n", workload.name);
    if (workload.is_threaded && threads == 1) {
      std::puts("  left as they are, for want of a second thread");
      continue;
    }
    kerf_set_num_threads(workload.is_threaded ? threads : 1);
    tuning = fitted(tuning, numbers, workload);
    // After each kind of call, so that an interrupted fit keeps what it has found.
    bench::write_whole(path, table_of(set, tuning));
  }
  std::printf("The tuning is in %s. Build again to use it.\n", path.c_str());
}

}  // namespace
}  // namespace kerf::fit

int main(int count, char** arguments) {
  try {
    if (count < 2 || arguments[1][0] == '-')
      kerf::bench::fail("usage: kerf-fit FOLDER_OF_TUNINGS [NUMBER...]");
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    kerf::fit::fit(arguments[1], {arguments + 2, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf-fit: %s\n", error.what());
    return 2;
  }
}
