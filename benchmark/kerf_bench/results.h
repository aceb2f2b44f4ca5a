// All that a run finds out. The table, the plot and the JSON are views of it.
#pragma once

#include <map>
#include <optional>

#include "routines.h"

namespace kerf::bench {

struct Library {
  std::string name, path, version;
};

// Kerf runs twice, in two processes. How far the two differ is the noise floor.
constexpr std::size_t kKerf = 0, kTwin = 1, kFirstPeer = 2;

enum class Status { kOk, kMissing, kWrong, kCrashed, kHung };
constexpr const char* kStatusNames[] = {"ok", "missing", "wrong", "crashed", "hung"};
inline std::string name_of(Status status) { return kStatusNames[static_cast<int>(status)]; }

struct Measurement {
  Status status = Status::kOk;
  std::string detail;
  Index block = 0;              // The calls in each trial.
  std::vector<double> seconds;  // For one call, in each trial.

  bool ok() const { return status == Status::kOk; }
  bool is_fault() const { return !ok() && status != Status::kMissing; }
};

struct Row {
  std::string label;  // Names the case in tables, and from one run to another.
  std::string call;
  std::string series;  // The plot that it belongs to,
  double size = 0;     // and its place there.
  double flops = 0;
  double weight = 1;                      // The calls of a trace that it stands for.
  std::vector<Measurement> measurements;  // One for each library.
  // The quartiles of time_yardstick(), which ran in the same rounds.
  double yardstick_low = 1, yardstick_high = 1;
};

struct Coverage {
  Index calls = 0, distinct = 0;  // That can be replayed.
  double measured_share = 1;      // Of their estimated cost. The rest is judged by its neighbours.
  std::map<std::string, Index> left_out;  // By the routine and the reason.
};

struct Results {
  std::string source, processor;
  std::vector<int> cpus;  // One for each thread.
  std::vector<Library> libraries;
  std::vector<Row> rows;
  std::optional<Coverage> trace;
};

}  // namespace kerf::bench
