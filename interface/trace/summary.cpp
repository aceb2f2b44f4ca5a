#include "interface/trace/summary.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <string_view>

#include "driver/runtime/report.h"

namespace kerf {
namespace {

struct Entry {
  std::atomic<std::uint64_t> key{0};
  std::atomic<const char*> routine{nullptr};  // Set once `shape` is written.
  std::atomic<Index> calls{0}, flops{0}, nanoseconds{0};
  char shape[88] = "";
};

template <int kSize, int kMostProbes>
class Tally {
 public:
  void add(const char* routine, const char* shape, Index flops, Index nanoseconds) {
    std::uint64_t key = 0xcbf29ce484222325;  // FNV-1a
    for (const std::string_view text : {routine, shape})
      for (const char letter : text)
        key = (key ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    for (int probe = 0; probe < kMostProbes; ++probe) {
      Entry& entry = entries_[(key / 7 + probe) % kSize];
      std::uint64_t holder = 0;
      if (entry.key.compare_exchange_strong(holder, key)) {
        std::snprintf(entry.shape, sizeof entry.shape, "%s", shape);
        entry.routine = routine;
      } else if (holder != key) {
        continue;
      }
      ++entry.calls;
      entry.flops += flops;
      entry.nanoseconds += nanoseconds;
      return;
    }
  }

  Index total(std::atomic<Index> Entry::*field) const {
    Index sum = 0;
    for (const Entry& entry : entries_) sum += entry.*field;
    return sum;
  }

  // The costliest first. Printing an entry empties it.
  void print(const char* title, int most, Index all_nanoseconds) {
    report("   seconds  share      calls   GFLOP/s  %s", title);
    for (int printed = 0; printed < most; ++printed) {
      Entry& entry = *std::ranges::max_element(
          entries_, {}, [](const Entry& e) { return e.calls != 0 ? e.nanoseconds.load() : -1; });
      const char* routine = entry.routine;
      const Index calls = entry.calls.exchange(0), nanoseconds = max(entry.nanoseconds, 1);
      if (calls == 0 || routine == nullptr) return;
      const auto share_of = [](Index part, Index whole) {
        return static_cast<double>(part) / static_cast<double>(whole);
      };
      char speed[16] = "-";
      if (entry.flops != 0)
        std::snprintf(speed, sizeof speed, "%.1f", share_of(entry.flops, nanoseconds));
      report("%10.4f %5.1f%% %10lld %9s  %s%s", share_of(nanoseconds, 1'000'000'000),
             100 * share_of(nanoseconds, all_nanoseconds), static_cast<long long>(calls), speed,
             routine, entry.shape);
    }
  }

  void clear() {
    for (Entry& entry : entries_) {
      entry.routine = nullptr;
      entry.key = entry.calls = entry.flops = entry.nanoseconds = 0;
    }
  }

 private:
  Entry entries_[kSize];
};

constexpr int kMostRoutines = 1024, kShapesShown = 20;
constinit Tally<kMostRoutines, kMostRoutines> by_routine;
constinit Tally<16384, 16> by_shape;
constinit std::atomic<bool> has_entries{false};

}  // namespace

void clear_summary() {
  if (!has_entries.exchange(false)) return;
  by_routine.clear();
  by_shape.clear();
}

void print_summary() {
  if (!has_entries) return;
  const Index nanoseconds = max(by_routine.total(&Entry::nanoseconds), 1),
              calls = by_routine.total(&Entry::calls);
  const Index unlisted = calls - by_shape.total(&Entry::calls);
  report("summary: %lld calls took %.4f s", static_cast<long long>(calls),
         static_cast<double>(nanoseconds) / 1e9);
  by_routine.print("routine", kMostRoutines, nanoseconds);
  by_shape.print("costliest shapes", kShapesShown, nanoseconds);
  if (unlisted > 0)
    report("%lld calls had shapes beyond those that could be kept",
           static_cast<long long>(unlisted));
}

void add_to_summary(const char* routine, const char* shape, Index flops, std::int64_t nanoseconds) {
  has_entries = true;
  by_routine.add(routine, "", flops, nanoseconds);
  by_shape.add(routine, shape, flops, nanoseconds);
}

}  // namespace kerf
