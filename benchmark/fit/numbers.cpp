#include "benchmark/fit/numbers.h"

#include "kernel/limits.h"

namespace kerf::fit {

std::span<const Number> all_numbers() {
  static constexpr Number kNumbers[] = {
#define KERF_TUNED(name, usual, calls, least, most) \
  {#name, &Tuning::name, Calls::calls, least, most},
#include "kernel/tuning/fields.inc"
#undef KERF_TUNED
  };
  return kNumbers;
}

std::string table_of(const std::string& set, const Tuning& tuning) {
  const Tuning defaults;
  std::string table = "// Where the " + set + " set differs from the defaults in fields.inc. ";
  table += "`make fit` rewrites this file.\n";
  for (const Number& number : all_numbers())
    if (const Index value = tuning.*number.member; value != defaults.*number.member)
      table += "." + std::string(number.name) + " = " + std::to_string(value) + ",\n";
  return table;
}

}  // namespace kerf::fit
