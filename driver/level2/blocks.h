// How level 2 cuts a matrix up, for the stack, the caches and the threads.
#pragma once

#include <bit>

#include "driver/level1/vectors.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "driver/runtime/scratch.h"
#include "kernel/limits.h"

namespace kerf {

// Kernels want the vectors that run down the columns contiguous. A strided one is copied to the
// stack, this many elements at a time, so that level 2 never needs memory.
template <class T>
constexpr Index kCopiedBlock = (6 << 10) / kBytes<T>;
constexpr Index kBlockUnit = 16;

// Part of a vector, contiguous: where it lies, or else as a copy, which is written back if T is
// not const.
template <class T, Index kRoom = kCopiedBlock<T>>
class Contiguous {
 public:
  using Element = std::remove_const_t<T>;

  Contiguous(const Context& context, Strided<T> vector, Range part, bool conjugated = false)
      : context_(context),
        source_(vector.from(part.begin)),
        size_(part.size()),
        copied_(vector.stride != 1 || conjugated) {
    if (!copied_ || size_ == 0) return;
    if (size_ < kLeastForKernel) {
      for (Index i = 0; i < size_; ++i) copy_[i] = source_[i];
    } else {
      context.copies<Element>().copy({source_.data, source_.stride, 0}, size_, 1, copy_, size_);
    }
    for (Index i = 0; kIsComplex<T> && conjugated && i < size_; ++i) copy_[i] = conjugate(copy_[i]);
  }
  Contiguous(const Contiguous&) = delete;
  Contiguous& operator=(const Contiguous&) = delete;
  ~Contiguous() {
    if constexpr (!std::is_const_v<T>)
      if (copied_ && size_ != 0) context_.strided<T>().copy(size_, {copy_, 1}, source_);
  }

  T* data() { return copied_ ? copy_ : source_.data; }

 private:
  static constexpr Index kLeastForKernel = 4;

  const Context& context_;
  Strided<T> source_;
  Index size_;
  bool copied_;
  alignas(kCacheLine) Element copy_[kRoom];
};

template <class T>
Partition blocks_of(Range all, bool copied) {
  return Partition::by(all, copied ? kCopiedBlock<T> : all.size(), kBlockUnit);
}

template <class T>
Index bytes_in(const Banded<T>& a) {
  const Index rows = max(0, min(a.m, a.below + a.above + 1));
  const bool triangle = (a.below == 0 || a.above == 0) && rows == a.m;
  return rows * a.n * kBytes<T> / (triangle ? 2 : 1);
}

// Programs use one matrix again and again. So calls go through it forwards and backwards by turns,
// and each begins with what the last left in the cache. No result depends on the direction.
inline bool next_direction() {
  static constinit std::atomic<bool> backwards{false};
  const bool now = !backwards.load(std::memory_order_relaxed);
  backwards.store(now, std::memory_order_relaxed);
  return now;
}

// Calls work(columns) over a matrix whose columns are independent. `passes` is how often each
// element crosses the memory bus.
template <class T>
void in_column_parts(const Banded<T>& a, Index passes, Callback<Range> work) {
  constexpr Index kPartBytes = 64 << 10, kMostParts = 256;
  const Index bytes = bytes_in(a);
  if (bytes * passes <= 5 * kPartBytes) return work(Range{0, a.n});
  const Demand demand = demand_for_traffic(bytes * passes);
  const Partition parts =
      Partition::into({0, a.n}, round_up(min(bytes / kPartBytes, kMostParts), demand.threads), 8);
  for_each_task(
      demand, parts.count(), [=](Index part) { work(parts[part]); }, next_direction());
}

// When all columns add to the same elements of y, threads take slices of the columns. Each slice
// has its own sums, which are added to y in order. The slices depend on the shape alone, and the
// sums are at most this long, so that the stack can hold them if memory is short.
template <class T>
constexpr Index kLongestSums = kStackBytes / kBytes<T>;

// How many slices of at least `least` a whole is cut into.
inline Index slices_of(Index whole, Index least) {
  constexpr Index kMostSlices = 64;
  if (whole < 2 * least) return 1;
  return static_cast<Index>(
      std::bit_floor(static_cast<std::size_t>(min(whole / least, kMostSlices))));
}

constexpr Index kSliceBytes = 128 << 10;

template <class T>
Index slices_of(const Banded<T>& a) {
  constexpr Index kLeastColumns = 64;
  return min(slices_of(bytes_in(a), kSliceBytes), slices_of(a.n, kLeastColumns));
}

// How a band rounds may depend on where it is cut, so its parts follow from its shape. Each is long
// beside the ragged ends that its cuts make.
template <class T>
[[gnu::noinline]] Partition parts_of_band(const Banded<T>& a, Index length) {
  constexpr Index kLeastLength = 128, kWidthsInAPart = 8;
  const Index width = a.below + a.above + 1;
  const Index least = max(kLeastLength, width < min(a.m, a.n) ? kWidthsInAPart * width : 0);
  const Index count = min(slices_of(bytes_in(a), kSliceBytes), slices_of(length, least));
  return Partition::into({0, length}, count, kBlockUnit);
}

// What a cut across the diagonal leaves of a lower or upper band, between the squares on its sides.
struct Corner {
  Range rows, columns;
};

inline Corner corner_at(Index cut, Index band, bool lower) {
  const Range before{cut - band, cut}, after{cut, cut + band};
  return lower ? Corner{after, before} : Corner{before, after};
}

template <class T>
void add_sums(const Context& context, const T* sums, Vector<T> y) {
  if (y.stride == 1) return axpy(context, 1, parts_of(Vector<const T>{sums, y.size}), parts_of(y));
  for (Index i = 0; i < y.size; ++i) y[i] = y[i] + sums[i];
}

// Adds so many vectors of sums, `apart` from one another, to y in order. Threads divide y.
template <class T>
void add_all_sums(const Context& context, const T* sums, Index count, Index apart, Vector<T> y) {
  const Demand demand = demand_for_traffic(2 * count * y.size * kBytes<T>);
  const Partition parts = Partition::into({0, y.size}, demand.threads, 4 * kBlockUnit);
  for_each_task(demand, parts.count(), [=, &context](Index part) {
    for (Index slice = 0; slice < count; ++slice)
      add_sums(context, sums + slice * apart + parts[part].begin, y.part(parts[part]));
  });
}

template <class T, Index kRoom = kLongestSums<T>>
[[gnu::noinline]] void add_slices_on_stack(const Context& context, Index slices, Vector<T> y,
                                           In<Callback<Index, T*>> work) {
  alignas(kCacheLine) T sums[kRoom];
  for (Index slice = 0; slice < slices; ++slice) {
    work(slice, sums);
    add_sums(context, sums, y);
  }
}

// add(slice, sums) adds one slice's share of y, of at most kRoom elements, to the contiguous `sums`.
// Together they read so many bytes. With one slice, y must be contiguous too.
template <class T, Index kRoom = kLongestSums<T>>
void add_slices(const Context& context, Index bytes, Index slices, Vector<T> y,
                In<Callback<Index, T*>> add) {
  if (slices == 1) return add(0, y.data);
  const auto work = [=, &context](Index slice, T* sums) {
    scale_by_beta<T>(context, 0, {sums, y.size});
    add(slice, sums);
  };
  const Index each = round_up(y.size, 2 * kCacheLine / kBytes<T>);
  const Scratch scratch(slices * each * kBytes<T>);
  T* all = scratch.data<T>();
  if (all == nullptr) return add_slices_on_stack<T, kRoom>(context, slices, y, work);
  const auto sum_all = [&] {
    for_each_task(
        demand_for_traffic(bytes), slices, [=](Index slice) { work(slice, all + slice * each); },
        next_direction());
  };
  in_two_steps(bytes / kBytesPerCycle, 2 * slices * y.size * kBytes<T>, sum_all,
               [&] { add_all_sums<T>(context, all, slices, each, y); });
}

}  // namespace kerf
