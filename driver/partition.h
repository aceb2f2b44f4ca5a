// Cutting a range into parts of nearly equal size, so that none is a sliver.
#pragma once

#include "kernel/index.h"

namespace kerf {

// Every part but the last is a whole number of units, such as tiles or cache lines.
class Partition {
 public:
  static Partition into(Range whole, Index parts, Index unit) {
    if (parts == 1 || whole.size() <= unit) return {whole, 1, 1, unit};
    return cut_into(whole, parts, unit);
  }

  // As few parts as can be, none longer than `most`. A `most` under one unit is its own unit.
  static Partition by(Range whole, Index most, Index unit) {
    if (whole.size() <= most) return {whole, 1, 1, unit};
    return cut_by(whole, most, min(unit, most));
  }

  Index count() const { return count_; }
  Range operator[](Index part) const { return count_ == 1 ? whole_ : one_of_several(part); }
  // A short range has fewer parts than were asked for.
  Range part_or_empty(Index part) const { return part < count_ ? (*this)[part] : Range{0, 0}; }

  struct Iterator {
    const Partition* partition;
    Index part;

    Range operator*() const { return (*partition)[part]; }
    void operator++() { ++part; }
    bool operator!=(const Iterator& other) const { return part != other.part; }
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, count_}; }

 private:
  // Out of line: their divisions cost more than a call, and there are hundreds of callers.
  [[gnu::noinline]] static Partition cut_into(Range whole, Index parts, Index unit) {
    const Index units = ceil_div(whole.size(), unit);
    return {whole, min(parts, units), units, unit};
  }
  [[gnu::noinline]] static Partition cut_by(Range whole, Index most, Index unit) {
    return into(whole, ceil_div(whole.size(), round_down(most, unit)), unit);
  }

  Partition(Range whole, Index count, Index units, Index unit)
      : whole_(whole),
        count_(count),
        unit_(unit),
        each_(count == 1 ? 1 : units / count),
        longer_(count == 1 ? 0 : units % count) {}

  [[gnu::noinline]] Range one_of_several(Index part) const {
    return {start_of(part), start_of(part + 1)};
  }
  Index start_of(Index part) const {
    return part == count_ ? whole_.end : whole_.begin + (part * each_ + min(part, longer_)) * unit_;
  }

  Range whole_;
  Index count_, unit_, each_, longer_;
};

// Cuts the columns of a triangle into so many `parts` of equal area, and returns one of them.
[[gnu::noinline]] inline Range part_of_triangle(Index order, bool lower, Index part, Index parts,
                                                Index unit) {
  const auto start_of = [=](Index index) {
    if (index == 0 || index == parts) return index == 0 ? 0 : order;
    const Index area = order * order / parts * (lower ? parts - index : index);
    Index side = order;
    while (side * side > area) side = (side + area / side) / 2;
    return round_down(lower ? order - side : side, unit);
  };
  return {start_of(part), start_of(part + 1)};
}

}  // namespace kerf
