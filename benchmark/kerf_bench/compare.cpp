// Before and after.
#include <algorithm>

#include "report.h"
#include "statistics.h"
#include "text.h"

namespace kerf::bench {
namespace {

// The medians differ by more than the margin, and the middle halves of the trials do not meet.
bool is_clearly_slower(const Measurement& slow, const Measurement& fast, double margin) {
  if (!slow.ok() || !fast.ok()) return false;
  const Summary slower(slow.seconds), faster(fast.seconds);
  return slower.median > faster.median * (1 + margin) && slower.low > faster.high;
}

// A process can be lucky in its addresses or its pages, so every copy of a build must agree.
using Copies = std::vector<const Measurement*>;

bool are_clearly_slower(const Copies& slow, const Copies& fast, double margin) {
  for (const Measurement* one : slow)
    for (const Measurement* other : fast)
      if (!is_clearly_slower(*one, *other, margin)) return false;
  return true;
}

Copies copies_of(const Row& row, std::size_t library) {
  if (library != kKerf) return {&row.measurements[library]};
  return {&row.measurements[kKerf], &row.measurements[kTwin]};
}

// Between two runs, the machine's own speed may change. A routine can feel that more than the
// yardstick does, so the whole range of the yardstick counts twice.
double widen_for_drift(double margin, const Row& one, const Row& other) {
  const double drift = std::max(one.yardstick_high, other.yardstick_high) /
                       std::min(one.yardstick_low, other.yardstick_low);
  return (1 + margin) * drift * drift - 1;
}

std::string change_in(const Measurement& before, const Measurement& after) {
  const Summary old(before.seconds);
  const std::string from = duration(old.median, old.uncertainty) + " -> ";
  if (!after.ok()) return from + name_of(after.status);
  const Summary now(after.seconds);
  return from + duration(now.median, now.uncertainty) +
         format(" (%+.0f%%)", 100 * (now.median / old.median - 1));
}

}  // namespace

void require_comparable(const Results& before, const Results& after) {
  if (before.cpus.size() != after.cpus.size())
    fail(format("the earlier run had --threads %zu, and this one has --threads %zu",
                before.cpus.size(), after.cpus.size()));
  const auto is_shared = [&](const Row& row) {
    return std::ranges::count(before.rows, row.label, &Row::label) != 0;
  };
  if (std::ranges::none_of(after.rows, is_shared))
    fail("the earlier run, of " + before.source + ", shares no case with " + after.source);
}

Comparison compare(const Results& before, std::size_t library, const Results& after,
                   double tolerance) {
  const double margin = std::max({tolerance, noise_floor(before), noise_floor(after)});
  Comparison found;
  int compared = 0, improvements = 0, undecided = 0;
  for (const Row& row : after.rows) {
    const auto earlier = std::ranges::find(before.rows, row.label, &Row::label);
    if (earlier == before.rows.end() || !earlier->measurements[library].ok()) continue;
    ++compared;
    const Copies old = copies_of(*earlier, library), now = copies_of(row, kKerf);
    const double needed = &before == &after ? margin : widen_for_drift(margin, *earlier, row);
    if (are_clearly_slower(old, now, needed)) ++improvements;
    const bool regressed = !now[0]->ok() || are_clearly_slower(now, old, needed);
    if (!regressed && !are_clearly_slower(now, old, margin)) continue;
    ++(regressed ? found.regressions : undecided);
    found.text += (regressed ? "Regression: " : "Undecided: ") + row.label + ": " +
                  change_in(*old[0], *now[0]) + "\n";
  }
  if (compared == 0) fail("no case has an earlier time to compare with");
  if (before.processor != after.processor)
    found.text += "The earlier run was on another processor: " + before.processor + "\n";
  found.text = "\n" + found.text +
               format("Of %d cases compared, %d regressed and %d improved by more than %.1f%%%s.\n",
                      compared, found.regressions, improvements, 100 * margin,
                      margin > tolerance ? ", the noise floor" : "");
  if (undecided > 0)
    found.text += format("Undecided, as the machine itself changed speed: %d.\n", undecided);
  const auto unmatched = std::max(before.rows.size(), after.rows.size()) - compared;
  if (unmatched > 0) found.text += format("Not compared, for want of two times: %zu.\n", unmatched);
  return found;
}

}  // namespace kerf::bench
