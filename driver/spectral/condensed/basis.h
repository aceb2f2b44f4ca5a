// The vectors that follow an iteration's rotations.
#pragma once

#include "driver/spectral/room.h"
#include "kernel/context.h"

namespace kerf {

template <class R>
class Basis {
 public:
  // None at all.
  explicit Basis(const Context& context) : context_(context) {}

  // The columns of a real or complex matrix, in either layout.
  template <class T>
  Basis(const Context& context, const Matrix<T>& columns)
      : context_(context),
        elements_(parts_of(columns)),
        length_(columns.rows * (columns.by_columns() ? kParts<T> : 1)),
        parts_(columns.by_columns() ? 1 : kParts<T>) {
    if (!columns.by_columns()) elements_.column_stride = kParts<T>;
  }

  // Long vectors take their rotations many sweeps at a time, in strips that stay in the cache and that
  // threads can share. They must be contiguous, and as many as they are long.
  static Index bytes_to_defer(const Context& context, Index order);
  void defer_rotations(Room& room);

  // Vectors x and y become cosine * x + sine * y and cosine * y - sine * x.
  KERF_INLINE void rotate(Index x, Index y, R cosine, R sine) {
    if (length_ != 0) apply_or_defer(x, y, cosine, sine);
  }
  // Applies those that are still deferred. It must come before the next two.
  void catch_up();
  void exchange(Index x, Index y);
  void negate(Index x);

 private:
  // Rotations of which each takes the last one's y as its x.
  struct Sweep {
    Index first, step, count;
  };
  static constexpr Index kMostSweeps = 256;

  void apply_or_defer(Index x, Index y, R cosine, R sine);
  [[gnu::noinline]] void defer(Index x, Index y, R cosine, R sine);
  Vector<R> vector(Index which, Index part) const {
    return {elements_.at(0, which) + part, length_, elements_.row_stride};
  }

  const Context& context_;
  View<R> elements_{};
  Index length_ = 0;
  Index parts_ =
      0;  // Two for the rows of a complex matrix, whose real numbers are unevenly spaced.
  Sweep* sweeps_ = nullptr;
  R *cosines_ = nullptr, *sines_ = nullptr;
  Index sweep_count_ = 0, rotation_count_ = 0;
};

}  // namespace kerf
