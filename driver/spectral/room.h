// The working memory of the eigenvalue and singular value drivers.
#pragma once

#include <cstddef>
#include <span>

#include "driver/matrix.h"
#include "driver/runtime/callback.h"
#include "driver/runtime/invariant.h"

namespace kerf {

// Memory that arrays are cut from, each on a cache line of its own. A function that takes its room by
// value uses what its caller has left, and that is free again when it returns.
class Room {
 public:
  explicit Room(std::span<std::byte> memory) : memory_(memory) {}

  template <class T>
  static Index bytes_for(Index count) {
    return (count * kBytes<T> + kCacheLine - 1) & -kCacheLine;
  }
  template <class T>
  static Index bytes_for(Index rows, Index columns) {
    return ld_for<T>(rows) * columns * kBytes<T>;
  }

  template <class T>
  T* take(Index count) {
    std::byte* const taken = memory_.data();
    *this = part({bytes_for<T>(count), std::ssize(memory_)});
    return reinterpret_cast<T*>(taken);
  }
  template <class T>
  Matrix<T> take(Index rows, Index columns) {
    return {take<T>(ld_for<T>(rows) * columns), rows, columns, ld_for<T>(rows)};
  }
  Room part(Range bytes) const {
    KERF_INVARIANT(bytes.begin <= bytes.end && bytes.end <= std::ssize(memory_));
    return Room(memory_.subspan(bytes.begin, bytes.size()));
  }

 private:
  // Whole cache lines, but not so round a number that columns would evict one another.
  template <class T>
  static Index ld_for(Index rows) {
    constexpr std::size_t kAliasingBytes = 1024;
    const std::size_t bytes = bytes_for<T>(rows);
    return (bytes % kAliasingBytes == 0 ? bytes + kCacheLine : bytes) / sizeof(T);
  }

  std::span<std::byte> memory_;
};

// The caller's workspace, which holds at least what the slowest method needs.
template <class T>
class Work {
 public:
  // Only a complex routine has an array of real numbers too.
  explicit Work(std::span<T> elements, std::span<Real<T>> reals = {})
      : elements_(elements), reals_(reals) {}

  Index size() const { return std::ssize(elements_); }
  T* take(Index count) { return take_from(elements_, count); }
  Real<T>* take_reals(Index count) {
    if constexpr (kIsComplex<T>) {
      return take_from(reals_, count);
    } else {
      return take(count);
    }
  }
  std::span<std::byte> rest() const {
    return reals_.size_bytes() > elements_.size_bytes() ? std::as_writable_bytes(reals_)
                                                        : std::as_writable_bytes(elements_);
  }

 private:
  template <class U>
  static U* take_from(std::span<U>& array, Index count) {
    KERF_INVARIANT(count <= std::ssize(array));
    U* const taken = array.data();
    array = array.subspan(count);
    return taken;
  }

  std::span<T> elements_;
  std::span<Real<T>> reals_;
};

// Calls body(room) with so many bytes: of the memory that is lent if that has them, and otherwise of
// the stack or of scratch. With no memory it returns false, and has not called it.
[[nodiscard]] bool with_room(Index bytes, std::span<std::byte> lent, Callback<Room> body);

}  // namespace kerf
