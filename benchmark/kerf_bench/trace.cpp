// The calls of a KERF_VERBOSE trace, and which of them to measure.
#include <cstdio>
#include <unordered_map>

#include "cases.h"
#include "files.h"
#include "operands.h"
#include "text.h"

namespace kerf::bench {
namespace {

constexpr std::string_view kMark = "kerf: ";
constexpr Index kMostDamageNamed = 20;
// Where calls are long, fewer are measured: as many as take half a second together.
constexpr double kCostOfRound = 0.5e9, kFewestRuns = 30, kMostRuns = 200;

struct CallHash {
  std::size_t operator()(const Call& call) const {
    auto hash = reinterpret_cast<std::size_t>(call.routine);
    for (const Index value : call.values) hash = hash * 1'000'003 + std::size_t(value);
    return hash;
  }
};
using Counts = std::unordered_map<Call, Index, CallHash>;

Counts count_calls(const std::string& path, Coverage& coverage) {
  Counts counts;
  Index number = 0, damaged = 0;
  for_each_line(path, [&](std::string& line) {
    ++number;
    // Without its zero bytes, UTF-16 reads as ASCII.
    std::erase(line, '\0');
    // Another process's output may come first, or a whole call may follow one that was cut short.
    for (auto mark = line.find(kMark); mark != line.npos;) {
      const auto begin = mark + kMark.size();
      mark = line.find(kMark, begin);
      const std::string_view text = std::string_view(line).substr(begin, mark - begin);
      const auto words = split(text.substr(0, text.find_first_of("\r\33")));
      if (!looks_like_call(words)) continue;
      const auto [call, damage] = parse_call(words);
      if (damage.empty()) {
        ++counts[call];
      } else if (++damaged <= kMostDamageNamed) {
        std::fprintf(stderr, "kerf-bench: %s, line %ld: damaged call: %s\n",
                     path == "-" ? "standard input" : path.c_str(), number, damage.c_str());
      }
    }
  });
  if (damaged > kMostDamageNamed)
    std::fprintf(stderr, "kerf-bench: and %ld more damaged calls\n", damaged - kMostDamageNamed);
  if (damaged > 0) coverage.left_out["damaged lines"] = damaged;
  return counts;
}

struct Tally {
  Call call;
  double count;
  double cost;  // Of one call, in rough nanoseconds.
  std::string kind;

  double total() const { return count * cost; }
};

// Only rough: it decides what is measured, and scales a measured time to similar calls.
Tally tally_of(const Call& call, Index count) {
  constexpr double kPerCall = 20, kFlopsPerNanosecond = 30, kBytesPerNanosecond = 30;
  double bytes = 0;
  for (const Operand& array : Operands(call).arrays) {
    const Index column = array.is("vector") ? std::min<Index>(array.ld, 8) : array.least_ld();
    bytes += double(array.copies * array.columns * column * array.element.bytes());
  }
  const double cost = kPerCall + call.flops() / kFlopsPerNanosecond + bytes / kBytesPerNanosecond;
  const bool is_strided = call.get("incx", 1) != 1 || call.get("incy", 1) != 1;
  return {call, double(count), cost,
          call.routine->name + call.flags() + (call.get("layout") == 'R' ? " row" : "") +
              (is_strided ? " strided" : "")};
}

// Calls of one kind, in order of cost, are cut into runs that each hold a small share of the whole.
// The call in the middle of a run stands for it.
void choose_cases(std::vector<Tally>& tallies, Trace& trace) {
  const auto key = [](const Tally& tally) {
    return std::tie(tally.kind, tally.cost, tally.call.values, tally.call.is_fortran);
  };
  std::ranges::sort(tallies, {}, key);
  double whole = 0, measured = 0, typical_cost = 0;
  for (const Tally& tally : tallies) whole += tally.total();
  for (const Tally& tally : tallies) typical_cost += tally.cost * tally.total() / whole;
  const double runs = std::clamp(kCostOfRound / typical_cost, kFewestRuns, kMostRuns);
  const double most_in_run = double(tallies.size()) > runs ? whole / runs : 0;
  std::vector<std::pair<double, Case>> chosen;
  for (auto first = tallies.begin(), end = first; first != tallies.end(); first = end) {
    double run = (end++)->total();
    for (; end != tallies.end() && end->kind == first->kind && run + end->total() <= most_in_run;
         ++end)
      run += end->total();
    auto middle = first;
    double passed = middle->total();
    while (passed < run / 2) passed += (++middle)->total();
    chosen.push_back(
        {run, {middle->call, 0, end - first == 1 ? middle->count : run / middle->cost}});
    measured += middle->total();
  }
  std::ranges::stable_sort(chosen, std::greater(), &std::pair<double, Case>::first);
  for (auto& [run, one] : chosen) trace.cases.push_back(std::move(one));
  trace.coverage.measured_share = measured / whole;
}

}  // namespace

Trace read_trace(const std::string& path, const std::string& match) {
  Trace trace;
  std::vector<Tally> tallies;
  for (const auto& [call, count] : count_calls(path, trace.coverage)) {
    std::string obstacle = obstacle_to(call);
    if (obstacle.empty() && !match.empty() && Case{call}.label().find(match) == match.npos)
      obstacle = "not matched";
    if (obstacle.empty()) {
      tallies.push_back(tally_of(call, count));
      trace.coverage.calls += count;
    } else {
      trace.coverage.left_out[call.routine->name + ": " + obstacle] += count;
    }
  }
  if (tallies.empty()) {
    std::string reasons;
    for (const auto& [reason, count] : trace.coverage.left_out)
      reasons += format("\n  %ld x %s", count, reason.c_str());
    fail(path + " has no call to replay" +
         (reasons.empty() ? "; a trace is the stderr of a program run with KERF_VERBOSE=1"
                          : ":" + reasons));
  }
  trace.coverage.distinct = Index(tallies.size());
  choose_cases(tallies, trace);
  return trace;
}

}  // namespace kerf::bench
