// Many products of one shape: planned once, and shared out among threads whole.
#pragma once

#include "driver/gemm/dispatch.h"

namespace kerf {

// Where each product's operand is: evenly spaced, or listed.
template <class T>
struct Addresses {
  T* first = nullptr;
  Index stride = 0;
  T* const* list = nullptr;

  T* operator[](Index index) const {
    return list != nullptr ? list[index] : first + index * stride;
  }
};

template <class T>
struct Batch {
  Product<T> each;  // Its addresses are ignored.
  Index count;
  Addresses<const T> a, b;
  Addresses<T> c;

  Batch by_columns() const {
    return each.c.by_columns() ? *this : Batch{each.transposed(), count, b, a, c};
  }
};

// C must be column-major.
template <class T>
void multiply_batch(const Context& context, const Batch<T>& batch);

template <class T>
Index cycles_for_each(const Context& context, Index m, Index n, Index k) {
  constexpr Index kCallCycles = 30;
  return cycles_for<T>(context, m, n, k) + kCallCycles;
}

struct GroupCost {
  Index products, cycles;
};

// Several batches in one call, whose products are numbered through them all. Threads share out the
// short groups, and then take each long one together. multiply(group, first) does a group.
void multiply_groups(Index count, Callback<Index, GroupCost&> cost_of,
                     Callback<Index, Index> multiply);

}  // namespace kerf
