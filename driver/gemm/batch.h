// Many products of one shape: planned once, and shared out among threads whole.
#pragma once

#include "driver/level3/symmetric.h"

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
  Product<T> shape;  // Its addresses are ignored.
  bool conjugate_a, conjugate_b;
  Index count;
  Addresses<const T> a, b;
  Addresses<T> c;
};

template <class T>
void multiply_batch(const KernelSet& set, const Batch<T>& batch);

}  // namespace kerf
