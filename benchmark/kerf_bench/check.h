// Judges a library's results by the routine's formula, so that no library is taken on trust.
#pragma once

#include "data.h"

namespace kerf::bench {

// The outputs of one call on Purpose::kCheck data. Each method returns a fault, or nothing.
class Outcome {
 public:
  struct Place {
    Index copy = 0, i = 0, j = 0;
  };

  Outcome(const Operands& operands, const std::byte* memory);

  // Every element of a small result, and a sample of a large one.
  std::string fault_in_sample() const;
  std::string fault_at(Place place) const;
  // If one of two outcomes is wrong anywhere, and the other is right, it is wrong here.
  Place furthest_from(const Outcome& other) const;

 private:
  struct Factor {
    const Operand* matrix = nullptr;
    bool is_new = false, is_transposed = false, is_conjugated = false;
  };
  struct Term {
    Number scale = 1;
    std::vector<Factor> factors;
  };

  Term read_term(std::string_view text) const;
  Number scalar_named(const std::string& name, bool is_new) const;
  Number stored(const Operand& array, bool is_new, Place place) const;
  Number element(const Factor& factor, Place place) const;

  const Operands& operands_;
  std::vector<Operand> outputs_;  // As they lie in saved_.
  std::vector<std::byte> saved_;
  std::vector<std::vector<Term>> equations_;  // The terms of each add up to zero.
};

}  // namespace kerf::bench
