#include "options.h"

#include <set>

#include "cases.h"
#include "text.h"

namespace kerf::bench {
namespace {

constexpr char kHelp[] = R"(Usage: kerf-bench [OPTION]... [[NAME=]LIBRARY]...
Checks and times Kerf against other BLAS libraries: those named, or those installed.

What to measure (one of the first four):
  --suite NAME         %s
  --fuzz COUNT         random routines, sizes, layouts, strides and alignment
  --trace FILE         the stderr of a program run with KERF_VERBOSE=1; - is stdin
  --load FILE          nothing: show the results that --json saved
  --seed N             for --fuzz (1)
  --match TEXT         only the cases whose names contain TEXT
How:
  --threads N          for every library, pinned to as many CPUs (1)
  --seconds S          for each case and library (0.1)
  --timeout S          before a library counts as hung; more for large calls (30)
  --kerf LIBRARY       the Kerf to measure (the one that came with this tool)
Results:
  --json FILE          save every trial
  --plot FILE          draw speed against size, as SVG
  --before FILE        list regressions since an earlier library or saved run
  --tolerance PERCENT  the slowdown that --before lets pass (5)
  --excuse-peers       show a peer's faults, but fail only for Kerf's
  --help, --version

Exit status: 1 for a wrong result, crash, hang or regression; 2 for bad input.
)";

template <class Number>
void read_number(Number& number, const std::string& option, const std::string& text, double least,
                 double most) {
  const auto value = parse_number<Number>(text);
  if (!value || !(double(*value) >= least && double(*value) <= most))
    fail(format("%s takes a %s from %g to %g, not '%s'", option.c_str(),
                std::is_integral_v<Number> ? "whole number" : "number", least, most, text.c_str()));
  number = *value;
}

void require_sense(const std::set<std::string>& given, const Options& options) {
  const auto forbid = [&](const char* option, std::string_view others) {
    for (const std::string_view other : split(others))
      if (given.contains(option) && given.contains(std::string(other)))
        fail(format("%s cannot go with %s", option, std::string(other).c_str()));
  };
  forbid("--load", "--suite --fuzz --trace --threads --seconds --timeout --kerf");
  forbid("--trace", "--suite --fuzz");
  forbid("--fuzz", "--suite");
  if (given.contains("--load") && !options.libraries.empty())
    fail("--load measures nothing, so it cannot take " + options.libraries[0]);
  if (given.contains("--seed") && !given.contains("--fuzz")) fail("--seed needs --fuzz");
  if (given.contains("--tolerance") && !given.contains("--before"))
    fail("--tolerance needs --before");
}

}  // namespace

Options parse_options(int count, char** arguments) {
  Options options;
  const std::map<std::string, std::string*> texts = {
      {"--suite", &options.suite}, {"--trace", &options.trace},  {"--load", &options.load},
      {"--match", &options.match}, {"--kerf", &options.kerf},    {"--json", &options.json},
      {"--plot", &options.plot},   {"--before", &options.before}};
  std::set<std::string> given;
  for (int at = 1; at < count; ++at) {
    const std::string word = arguments[at], option = word.substr(0, word.find('='));
    if (word == "--help" || word == "-h") return {.answer = format(kHelp, suite_names().c_str())};
    if (word == "--version") return {.answer = "kerf-bench " KERF_VERSION "\n"};
    if (!word.starts_with('-')) {
      options.libraries.push_back(word);
      continue;
    }
    const auto value = [&]() -> std::string {
      std::string text = option != word ? word.substr(option.size() + 1)
                         : ++at < count ? arguments[at]
                                        : "";
      if (text.empty() || text.starts_with("--")) fail(option + " needs a value");
      return text;
    };
    // clang-format off
    if (texts.contains(option))       *texts.at(option) = value();
    else if (word == "--excuse-peers") options.excuse_peers = true;
    else if (option == "--fuzz")      read_number(options.fuzz, option, value(), 1, 1e5);
    else if (option == "--seed")      read_number(options.seed, option, value(), 0, 0x1p64);
    else if (option == "--threads")   read_number(options.threads, option, value(), 1, 1024);
    else if (option == "--seconds")   read_number(options.seconds, option, value(), 1e-4, 3600);
    else if (option == "--timeout")   read_number(options.timeout, option, value(), 0.01, 86400);
    else if (option == "--tolerance") read_number(options.tolerance, option, value(), 0, 1e4);
    else fail("there is no option " + option + "; see --help");
    // clang-format on
    if (!given.insert(option).second) fail(option + " is given twice");
  }
  require_sense(given, options);
  return options;
}

}  // namespace kerf::bench
