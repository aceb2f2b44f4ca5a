// Row exchanges, as LAPACK records them.
#pragma once

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

// A view of the caller's integers, of either size, which count from 1. Through it, rows count from
// 0, at the top of whichever block it is for.
class Pivots {
 public:
  Pivots(void* data, bool is_wide, Index stride)
      : data_(data), is_wide_(is_wide), stride_(stride) {}
  template <class Int>
  explicit Pivots(Int* data) : Pivots(data, sizeof(Int) == sizeof(Index), 1) {}

  // The row with which this one is exchanged.
  Index operator[](Index row) const { return entry(row) - first_; }
  KERF_INLINE void set(Index row, Index other) const { set_entry(row, other + first_); }

  // The same as the caller sees it.
  KERF_INLINE Index entry(Index row) const {
    const Index at = offset_ + row * stride_;
    return is_wide_ ? static_cast<Index*>(data_)[at] : static_cast<int*>(data_)[at];
  }
  KERF_INLINE void set_entry(Index row, Index value) const {
    const Index at = offset_ + row * stride_;
    if (is_wide_) {
      static_cast<Index*>(data_)[at] = value;
    } else {
      static_cast<int*>(data_)[at] = static_cast<int>(value);
    }
  }

  // For the block that begins at this row.
  Pivots from(Index row) const {
    Pivots lower = *this;
    lower.offset_ += row * stride_;
    lower.first_ += row;
    return lower;
  }
  // For an array in which row 0 has this index.
  Pivots shifted(Index index) const {
    Pivots moved = *this;
    moved.offset_ += index;
    return moved;
  }

 private:
  void* data_;
  bool is_wide_;
  Index stride_, offset_ = 0, first_ = 1;
};

// Exchanges each of these rows of A with its pivot. Backwards, that undoes the same call forwards.
template <class T>
void exchange_rows(const Context& context, const Matrix<T>& a, const Pivots& pivots, Range rows,
                   Direction direction = Direction::kForward);

}  // namespace kerf
