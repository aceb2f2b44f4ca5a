// The results as text.
#include <algorithm>
#include <cmath>

#include "report.h"
#include "statistics.h"
#include "text.h"

namespace kerf::bench {
namespace {

using Cells = std::vector<std::string>;

// The first column is set to the left, and the others to the right.
std::string aligned(const std::vector<Cells>& lines) {
  std::vector<int> widths(lines[0].size());
  for (const Cells& cells : lines)
    for (std::size_t at = 0; at < cells.size(); ++at)
      widths[at] = std::max(widths[at], int(cells[at].size()));
  std::string text;
  for (const Cells& cells : lines) {
    for (std::size_t at = 0; at < cells.size(); ++at)
      text += format("%*s", at == 0 ? -widths[at] : widths[at] + 2, cells[at].c_str());
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

void add_time(Cells& cells, const Measurement& measurement) {
  if (!measurement.ok()) return void(cells.insert(cells.end(), {name_of(measurement.status), ""}));
  const Summary time(measurement.seconds);
  cells.push_back(duration(time.median, time.uncertainty));
  cells.push_back(format("%.1f%%%c", 100 * time.spread(), time.is_noisy() ? '*' : ' '));
}

std::string speedup(const Measurement& kerf, const Measurement& other) {
  if (!kerf.ok() || !other.ok()) return "";
  const Summary ours(kerf.seconds), theirs(other.seconds);
  const double uncertainty = std::hypot(ours.uncertainty, theirs.uncertainty);
  return significant(theirs.median / ours.median, std::max(uncertainty, 0.02)) + "x";
}

std::string cases_of(const Results& results) {
  std::vector<Cells> lines{{"case"}};
  if (results.trace) lines[0].push_back("calls");
  lines[0].insert(lines[0].end(), {"GFLOP/s", "Kerf", "IQR ", "self"});
  for (std::size_t peer = kFirstPeer; peer < results.libraries.size(); ++peer)
    lines[0].insert(lines[0].end(), {results.libraries[peer].name, "IQR ", "ratio"});
  for (const Row& row : results.rows) {
    const Measurement& kerf = row.measurements[kKerf];
    Cells& cells = lines.emplace_back(Cells{row.label});
    if (results.trace) cells.push_back(format("%.0f", row.weight));
    cells.emplace_back();
    if (kerf.ok()) {
      const Summary time(kerf.seconds);
      cells.back() = significant(row.flops / time.median / 1e9, time.uncertainty);
    }
    for (std::size_t library = 0; library < row.measurements.size(); ++library) {
      if (library != kTwin) add_time(cells, row.measurements[library]);
      if (library != kKerf) cells.push_back(speedup(kerf, row.measurements[library]));
    }
  }
  return aligned(lines) +
         format(
             "\nTimes are medians. IQR: the interquartile range, with * if it stayed above "
             "%.0f%%.\n",
             100 * kNoisySpread) +
         "ratio: a library's time over Kerf's. self: the same for a second copy of Kerf.\n";
}

std::string faults_of(const Results& results) {
  std::string text;
  for (const Row& row : results.rows)
    for (std::size_t library = 0; library < row.measurements.size(); ++library) {
      const Measurement& one = row.measurements[library];
      if (!one.is_fault()) continue;
      text += results.libraries[library].name + (one.status == Status::kWrong ? " is " : " ") +
              name_of(one.status) + " on " + row.label + ": " + one.detail + "\n";
    }
  return text.empty() ? "" : "\n" + text;
}

// Against the fastest of some libraries in each case, over the cases that Kerf and any of them ran.
struct Totals {
  Totals(const Results& results, std::size_t first, std::size_t end) {
    for (const Row& row : results.rows) {
      double theirs = INFINITY;
      for (std::size_t library = first; library < end; ++library)
        if (const Measurement& other = row.measurements[library]; other.ok())
          theirs = std::min(theirs, Summary(other.seconds).median);
      if (!row.measurements[kKerf].ok() || std::isinf(theirs)) continue;
      const double ours = Summary(row.measurements[kKerf].seconds).median;
      kerf_seconds += row.weight * ours;
      seconds += row.weight * theirs;
      log_ratios += std::log(theirs / ours);
      ratios.push_back(theirs / ours);
    }
  }

  double kerf_seconds = 0, seconds = 0, log_ratios = 0;
  std::vector<double> ratios;
};

std::string totals_of(const Results& results) {
  std::vector<Cells> lines{
      results.trace ? Cells{"BLAS time under", "cases", "total", "Kerf's", "ratio"}
                    : Cells{"Kerf against", "cases", "lowest", "highest", "geometric mean"}};
  const double uncertainty = std::max(0.01, noise_floor(results) / std::sqrt(results.rows.size()));
  std::vector<std::pair<std::string, Totals>> rivals;
  const std::size_t count = results.libraries.size();
  for (std::size_t library = kTwin; library < count; ++library)
    rivals.emplace_back(results.libraries[library].name, Totals(results, library, library + 1));
  if (count > kFirstPeer + 1)
    rivals.emplace_back("Each case's fastest", Totals(results, kFirstPeer, count));
  for (const auto& [name, totals] : rivals) {
    const std::vector<double>& ratios = totals.ratios;
    Cells& cells =
        lines.emplace_back(Cells{name, format("%zu of %zu", ratios.size(), results.rows.size())});
    const auto times = [](double ratio) { return format("%.2fx", ratio); };
    if (ratios.empty()) continue;
    if (results.trace) {
      cells.insert(cells.end(), {duration(totals.seconds, uncertainty),
                                 duration(totals.kerf_seconds, uncertainty),
                                 times(totals.seconds / totals.kerf_seconds)});
    } else {
      cells.insert(cells.end(), {times(quantile(ratios, 0)), times(quantile(ratios, 1)),
                                 times(std::exp(totals.log_ratios / double(ratios.size())))});
    }
  }
  return "\n" + aligned(lines) +
         format("\nNoise floor: Kerf is within %.1f%% of itself in nine cases out of ten.\n",
                100 * noise_floor(results));
}

std::string coverage_of(const Results& results, const Coverage& trace) {
  std::string text =
      format("\nReplayed %ld calls, %ld of them distinct.\n", trace.calls, trace.distinct);
  if (Index(results.rows.size()) < trace.distinct)
    text += format(
        "Measured %zu, with %.1f%% of the estimated cost. Each also stands for similar "
        "calls of its routine.\n",
        results.rows.size(), 100 * trace.measured_share);
  for (const auto& [reason, count] : trace.left_out)
    text += format("Not replayed: %ld x %s\n", count, reason.c_str());
  return text;
}

}  // namespace

std::string table_of(const Results& results) {
  std::string text = results.source + ", on " + results.processor + ", CPU";
  for (const int cpu : results.cpus) text += format(" %d", cpu);
  text += "\n";
  for (std::size_t library = 0; library < results.libraries.size(); ++library) {
    const auto& [name, path, version] = results.libraries[library];
    if (library == kTwin) continue;
    text += format("  %-10s %s", name.c_str(), path.c_str());
    text += version.empty() ? "\n" : " (" + version + ")\n";
  }
  return text + "\n" + cases_of(results) + faults_of(results) +
         (results.trace ? coverage_of(results, *results.trace) : "") + totals_of(results);
}

}  // namespace kerf::bench
