#include "driver/spectral/condensed/basis.h"

#include "driver/level1/vectors.h"
#include "driver/spectral/ranges.h"

namespace kerf {
namespace {

Index most_deferred(const Context& context, Index order) {
  return order < context.tuning.deferred_rotations_order ? 0
                                                         : order * context.tuning.deferred_sweeps;
}

}  // namespace

template <class R>
Index Basis<R>::bytes_to_defer(const Context& context, Index order) {
  const Index most = most_deferred(context, order);
  return most == 0 ? 0 : Room::bytes_for<Sweep>(kMostSweeps) + 2 * Room::bytes_for<R>(most);
}

template <class R>
void Basis<R>::defer_rotations(Room& room) {
  const Index most = most_deferred(context_, length_);
  if (most == 0) return;
  sweeps_ = room.take<Sweep>(kMostSweeps);
  cosines_ = room.take<R>(most);
  sines_ = room.take<R>(most);
}

template <class R>
void Basis<R>::apply_or_defer(Index x, Index y, R cosine, R sine) {
  if (sweeps_ != nullptr) return defer(x, y, cosine, sine);
  const Rotation<R> rotation{cosine, sine, -sine, cosine};
  if (elements_.row_stride == 1)
    return context_.vectors<R>().rot(length_, elements_.at(0, x), elements_.at(0, y), rotation);
  for (Index part = 0; part < parts_; ++part)
    context_.strided<R>().rot(length_, vector(x, part).view(), vector(y, part).view(), rotation);
}

template <class R>
void Basis<R>::defer(Index x, Index y, R cosine, R sine) {
  if (sweep_count_ == kMostSweeps || rotation_count_ == most_deferred(context_, length_))
    catch_up();
  const auto leads_here = [=](Sweep last) {
    return last.first + last.count * last.step == x && last.step == y - x;
  };
  if (sweep_count_ == 0 || !leads_here(sweeps_[sweep_count_ - 1]))
    sweeps_[sweep_count_++] = {x, y - x, 0};
  ++sweeps_[sweep_count_ - 1].count;
  cosines_[rotation_count_] = cosine;
  sines_[rotation_count_++] = sine;
}

template <class R>
void Basis<R>::catch_up() {
  if (rotation_count_ == 0) return;
  const PanelKernels<R>& kernels = context_.panels<R>();
  const Index strip = 4 * kernels.lanes, apart = elements_.column_stride;
  const auto rotate_strips = [&](Range rows) {
    for (Index top = rows.begin; top < rows.end; top += strip) {
      Index done = 0;
      for (const Sweep& sweep : std::span(sweeps_, sweep_count_)) {
        R* const first = elements_.at(top, sweep.first);
        kernels.rotate_columns({.shared = first,
                                .other = first + sweep.step * apart,
                                .step = sweep.step * apart,
                                .count = sweep.count,
                                .cosines = {cosines_ + done, 1},
                                .sines = {sines_ + done, 1},
                                .negated = false,
                                .moves = true},
                               min(strip, rows.end - top));
        done += sweep.count;
      }
    }
  };
  for_each_range({0, length_}, strip, 2 * rotation_count_ * length_ / kernels.lanes, rotate_strips);
  sweep_count_ = rotation_count_ = 0;
}

template <class R>
void Basis<R>::exchange(Index x, Index y) {
  for (Index part = 0; length_ != 0 && part < parts_; ++part)
    swap(context_, vector(x, part), vector(y, part));
}

template <class R>
void Basis<R>::negate(Index x) {
  for (Index part = 0; length_ != 0 && part < parts_; ++part) scal(context_, -1, vector(x, part));
}

template class Basis<float>;
template class Basis<double>;

}  // namespace kerf
