#include "benchmark/fit/numbers.h"

#include "kernel/limits.h"

namespace kerf::fit {

std::span<const Number> all_numbers() {
  static constexpr Number kNumbers[] = {
#define KERF_TUNED(name, calls, least, most) {#name, &Tuning::name, Calls::calls, least, most},
#include "kernel/tuning/fields.inc"
#undef KERF_TUNED
  };
  return kNumbers;
}

std::string table_of(const std::string& set, const Tuning& tuning) {
  std::string table = "// The tuning of the " + set +
                      " set, which `make fit` rewrites. fields.inc explains each number.\n";
  for (const Number& number : all_numbers())
    table += "." + std::string(number.name) + " = " + std::to_string(tuning.*number.member) + ",\n";
  return table;
}

}  // namespace kerf::fit
