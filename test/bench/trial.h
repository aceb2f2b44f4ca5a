// Calls to try, and a call made ready in the test's own process.
#pragma once

#include <dlfcn.h>

#include <utility>

#include "kerf_bench/binding.h"
#include "kerf_bench/cases.h"
#include "kerf_bench/check.h"
#include "kerf_bench/text.h"

namespace kerf::bench {

using Integers = std::map<std::string_view, Index>;

inline Call call_of(std::string_view line) { return parse_call(split(line)).call; }

// Small and awkward, with every combination of the flags.
inline std::vector<Call> calls_of(const Routine& routine, Integers integers = {}) {
  integers.insert({{"m", 5},          {"n", 7},       {"k", 3},        {"kl", 1},
                   {"ku", 2},         {"rows", 4},    {"cols", 6},     {"incx", 2},
                   {"incy", -3},      {"stridea", 0}, {"strideb", 90}, {"stridec", 99},
                   {"batch_size", 3}, {"nrhs", 4},    {"ao", -3},      {"bo", 5},
                   {"k1", 2},         {"k2", 6},      {"il", 2},       {"iu", 3}});
  std::vector<Call> calls{{&routine, routine.is_lapack}};
  for (const Parameter& parameter : routine.parameters) {
    std::vector<Index> choices(parameter.letters.begin(), parameter.letters.end());
    if (routine.name.ends_with("compute") && parameter.name.starts_with("trans"))
      choices.push_back(kPackedFlag);
    if (parameter.name == "itype") choices = {1, 2, 3};
    if (choices.empty())
      choices = {integers.contains(parameter.name) ? integers.at(parameter.name) : kAnyScalar};
    for (const Call& start : std::exchange(calls, {}))
      for (const Index choice : choices) calls.emplace_back(start).values.push_back(choice);
  }
  for (Call& call : calls) fit_leading_dimensions(call, 2);
  std::erase_if(calls, [](const Call& call) { return !obstacle_to(call).empty(); });
  return calls;
}

struct Trial {
  Trial(const char* library, const Call& call, Purpose purpose)
      : operands(call),
        memory(operands.bytes),
        binding(dlopen(library, RTLD_LAZY), operands, (fill(operands, data(), purpose), data()),
                purpose) {}

  std::byte* data() { return memory.data(); }
  Outcome outcome() { return {operands, data()}; }
  void add_to(const Operand& array, Outcome::Place place, double error) {
    std::byte* address = data() + array.byte_of(place.copy, place.i, place.j);
    store(load(address, array.element) + error, address, array.element);
  }

  Operands operands;
  std::vector<std::byte> memory;
  Binding binding;
};

}  // namespace kerf::bench
