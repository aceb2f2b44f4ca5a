// The command line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kerf::bench {

// What is not given is empty or 0, unless it has a default here.
struct Options {
  std::vector<std::string> libraries;
  std::string suite = "quick", trace, load, match, kerf, json, plot, before;
  int fuzz = 0, threads = 1;
  std::uint64_t seed = 1;
  double seconds = 0.1, timeout = 30, tolerance = 5;
  bool excuse_peers = false;
  std::string answer;  // To --help or --version, which ask for nothing else.
};

Options parse_options(int count, char** arguments);

}  // namespace kerf::bench
