// kerf-bench: see docs/measuring.md.
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <span>

#include "files.h"
#include "machine.h"
#include "options.h"
#include "race.h"
#include "report.h"
#include "text.h"

namespace kerf::bench {
namespace {

// One line that rewrites itself, on a terminal only.
void show_progress(const std::string& text) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return;
  std::fprintf(stderr, "\r%.*s\33[K", window.ws_col > 0 ? window.ws_col - 1 : 79, text.c_str());
}

// Anything else is taken for a library, which the loader may find by its name alone.
bool is_saved_run(const std::string& path) {
  if (is_stream(path)) return true;  // A look at it would use it up.
  std::ifstream file(path);
  return path.ends_with(".json") || (file && file.peek() != '\177');
}

// An output replaces no other file of the run, but for the earlier results that it succeeds.
void require_safe_outputs(const Options& options) {
  const auto spare = [](const std::string& output, const std::string& other, const char* what) {
    if (!other.empty() && !is_stream(output) && real_path(output) == real_path(other))
      fail("writing " + output + " would destroy " + what);
  };
  for (const std::string& output : {options.json, options.plot}) {
    if (output.empty()) continue;
    require_writable(output);
    spare(output, options.trace, "the trace");
    spare(output, options.kerf, "a library");
    if (!is_saved_run(options.before)) spare(output, options.before, "a library");
    for (const std::string& library : options.libraries) {
      spare(output, library, "a library");
      spare(output, library.substr(library.find('=') + 1), "a library");
    }
  }
  for (const std::string& saved : {options.json, options.load, options.before})
    spare(options.plot, saved, "saved results");
  if (!options.match.empty()) spare(options.json, options.load, "the cases that do not match");
}

template <class Item, class Label>
void keep_matching(std::vector<Item>& items, const std::string& match, Label label) {
  std::erase_if(
      items, [&](const Item& item) { return std::invoke(label, item).find(match) == match.npos; });
  if (items.empty()) fail("no case has '" + match + "' in its name");
}

std::vector<Case> choose_cases(const Options& options, Results& results) {
  if (!options.trace.empty()) {
    Trace trace = read_trace(options.trace, options.match);
    results.source = "trace " + options.trace;
    results.trace = trace.coverage;
    return std::move(trace.cases);
  }
  const bool fuzzes = options.fuzz > 0;
  results.source = fuzzes ? format("fuzz %d with seed %lu", options.fuzz, options.seed)
                          : "suite " + options.suite;
  auto cases = fuzzes ? fuzzed_cases(options.fuzz, options.seed) : suite_cases(options.suite);
  keep_matching(cases, options.match, &Case::label);
  return cases;
}

Results measure(const Options& options, const std::optional<Results>& earlier) {
  Results results;
  const std::vector<Case> cases = choose_cases(options, results);
  for (const Case& one : cases) results.rows.push_back(one.empty_row());
  results.processor = processor_name();
  results.cpus = level_the_field(options.threads);
  if (earlier) require_comparable(*earlier, results);

  Field field(options.kerf, options.timeout);
  if (!options.before.empty() && !earlier) field.add("before=" + options.before);
  for (const std::string& library : options.libraries) field.add(library);
  if (options.libraries.empty() && options.before.empty()) {
    field.add_installed();
    if (field.libraries.size() == kFirstPeer)
      std::fputs("kerf-bench: found no other BLAS; give the path of one to compare with\n", stderr);
  }
  results.libraries = field.libraries;

  for (std::size_t at = 0; at < cases.size(); ++at) {
    show_progress(format("[%zu/%zu] %s", at + 1, cases.size(), results.rows[at].label.c_str()));
    results.rows[at] = race(cases[at], field, options.seconds);
  }
  show_progress("");
  return results;
}

Results reload(const Options& options, const std::optional<Results>& earlier) {
  if (!options.before.empty() && !earlier) fail("with --load, --before must name a saved run too");
  Results results = load_results(options.load);
  if (results.trace && !options.match.empty()) fail("--match cannot divide a saved trace");
  keep_matching(results.rows, options.match, &Row::label);
  if (earlier) require_comparable(*earlier, results);
  return results;
}

int run(const Options& options) {
  if (!options.answer.empty()) return std::fputs(options.answer.c_str(), stdout) < 0 ? 2 : 0;
  require_safe_outputs(options);
  std::optional<Results> earlier;
  if (is_saved_run(options.before)) earlier = load_results(options.before);

  const Results results =
      options.load.empty() ? measure(options, earlier) : reload(options, earlier);
  // The files come first, in case the table's reader has gone.
  if (!options.json.empty()) write_whole(options.json, json_of(results));
  if (!options.plot.empty()) write_whole(options.plot, plot_of(results));
  std::fputs(table_of(results).c_str(), stdout);

  bool failed = false;
  const std::size_t judged = options.excuse_peers ? kFirstPeer : results.libraries.size();
  for (const Row& row : results.rows)
    failed = failed ||
             std::ranges::any_of(std::span(row.measurements).first(judged), &Measurement::is_fault);
  if (!options.before.empty()) {
    const Comparison comparison =
        compare(earlier ? *earlier : results, earlier ? kKerf : kFirstPeer, results,
                options.tolerance / 100);
    std::fputs(comparison.text.c_str(), stdout);
    failed = failed || comparison.regressions > 0;
  }
  if (std::fflush(stdout) != 0) fail_with_errno("cannot write the table");
  return failed ? 1 : 0;
}

}  // namespace
}  // namespace kerf::bench

int main(int count, char** arguments) {
  using namespace kerf::bench;
  try {
    if (count == 5 && arguments[1] == std::string(kServe))
      return serve(std::stoi(arguments[2]), std::stoi(arguments[3]), arguments[4]);
    return run(parse_options(count, arguments));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kerf-bench: %s\n", error.what());
    return 2;
  }
}
