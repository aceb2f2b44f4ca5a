// What a routine's function returns: a fault, or else the arithmetic that it did, and any value.
#pragma once

#include "interface/errors.h"
#include "kernel/scalar.h"

namespace kerf {

// Real floating-point operations, by the usual conventions. Only a summary shows them.
struct Flops {
  Index count = 0;
};

// For a routine that adds its parts to the summary itself.
constexpr Flops kCountedInParts{-1};

// The product of the factors, for operations on elements of type T.
template <class T, class... Factors>
KERF_INLINE Flops flops(Factors... factors) {
  Index count = kParts<T> * kParts<T>;
  ((count = saturating_product(count, max(factors, 0))), ...);
  return {count};
}

struct NoValue {};

// After a fault, the caller gets a value of 0.
template <class Value = NoValue>
struct [[nodiscard]] Outcome {
  Fault fault = nullptr;
  Flops done;
  [[no_unique_address]] Value value{};

  // NOLINTBEGIN(google-explicit-constructor)
  KERF_INLINE Outcome(Fault found) : fault(found) {}
  KERF_INLINE Outcome(Flops arithmetic = {}) : done(arithmetic) {}
  // NOLINTEND(google-explicit-constructor)
  KERF_INLINE Outcome(Value result, Flops arithmetic) : done(arithmetic), value(result) {}
};

}  // namespace kerf
