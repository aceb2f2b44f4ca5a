// The factors of a symmetric indefinite matrix, as sytrf stores them.
#pragma once

#include "maps.h"

namespace kerf::bench {

// A block of D, of order 1 or 2. Rows count in the order of elimination, so from the end of an upper
// triangle. Before its step, the block's last row was swapped with `swapped`.
struct PivotBlock {
  Index first, last, swapped;
};

// None, if a pivot is out of range or half of a pair.
std::vector<PivotBlock> blocks_of(Index order, const Elements& ipiv, bool is_lower);

class Ldlt {
 public:
  Ldlt(Index order, const Elements& stored, std::vector<PivotBlock> blocks, bool is_lower,
       bool is_hermitian);

  Map product() const;
  Map inverse() const;
  // Whether Bunch and Kaufman's rule could have chosen each block of order 2.
  bool has_sound_pairs() const;

 private:
  // L D L^ from its parts, with the rows in the order in which they are stored.
  Map congruence(const Map& outer, const Map& middle) const;
  Map eliminations(bool is_inverse) const;
  Map diagonal(bool is_inverse) const;

  Index order_;
  Elements lower_;  // In the order of elimination.
  std::vector<PivotBlock> blocks_;
  bool is_lower_, is_hermitian_;
};

}  // namespace kerf::bench
