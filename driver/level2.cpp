#include "driver/level2.h"

#include <bit>
#include <utility>

#include "driver/level1.h"
#include "driver/pool.h"
#include "driver/split.h"
#include "driver/workspace.h"

namespace kerf {
namespace {

// Kernels want the vectors that run down the columns contiguous. A strided one is copied to the
// stack, this many elements at a time, so that level 2 never needs memory.
template <class T>
constexpr Index kCopiedBlock = (6 << 10) / kBytes<T>;
constexpr Index kBlockUnit = 16;

template <class T>
class Contiguous {
 public:
  using Element = std::remove_const_t<T>;

  Contiguous(Strided<T> vector, Range part, bool conjugated = false)
      : source_(vector.from(part.begin)),
        size_(part.size()),
        copied_(vector.stride != 1 || conjugated) {
    for (Index i = 0; copied_ && i < size_; ++i) copy_[i] = conjugate(source_[i], conjugated);
  }
  Contiguous(const Contiguous&) = delete;
  Contiguous& operator=(const Contiguous&) = delete;
  ~Contiguous() {
    if constexpr (!std::is_const_v<T>)
      for (Index i = 0; copied_ && i < size_; ++i) source_[i] = copy_[i];
  }

  T* data() { return copied_ ? copy_ : source_.data; }

 private:
  Strided<T> source_;
  Index size_;
  bool copied_;
  alignas(kCacheLine) Element copy_[kCopiedBlock<T>];
};

template <class T>
Split blocks_of(Range all, bool copied) {
  return Split::by(all, copied ? kCopiedBlock<T> : all.size(), kBlockUnit);
}

template <class T>
Index bytes_in(const Banded<T>& a) {
  const Index rows = max(0, min(a.m, a.below + a.above + 1));
  const bool triangle = (a.below == 0 || a.above == 0) && rows == a.m;
  return rows * a.n * kBytes<T> / (triangle ? 2 : 1);
}

// Programs pass over one matrix again and again. Each pass runs against the one before, and so
// begins with what is still in the cache. No result depends on the direction.
bool next_direction() {
  static constinit std::atomic<bool> backwards{false};
  const bool now = !backwards.load(std::memory_order_relaxed);
  backwards.store(now, std::memory_order_relaxed);
  return now;
}

// Calls work(columns) over a matrix whose columns are independent. `passes` is how often each
// element crosses the memory bus.
template <class T, class Work>
void in_column_parts(const Banded<T>& a, Index passes, Work work) {
  constexpr Index kPartBytes = 64 << 10, kMostParts = 256;
  const Index bytes = bytes_in(a);
  if (bytes <= 5 * kPartBytes) return work(Range{0, a.n});
  const Demand demand = demand_for_traffic(bytes * passes);
  const Split parts =
      Split::into({0, a.n}, round_up(min(bytes / kPartBytes, kMostParts), demand.threads), 8);
  for_each_task(
      demand, parts.count(), [=](Index part, int) { work(parts[part]); }, next_direction());
}

// Columns that add to the same part of y are cut into slices, fixed by the shape, whose sums are
// kept apart and then added in order. That part of y is at most this long, to fit on the stack.
template <class T>
constexpr Index kLongestSums = kStackBytes / kBytes<T>;

template <class T>
Index slices_of(const Banded<T>& a) {
  constexpr Index kSliceBytes = 128 << 10, kLeastColumns = 64, kMostSlices = 64;
  const Index most = min(min(bytes_in(a) / kSliceBytes, a.n / kLeastColumns), kMostSlices);
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(max(most, 1))));
}

template <class T, class Work>
[[gnu::noinline]] void add_slices_on_stack(const KernelSet& set, Index slices, Index length, T* y,
                                           Work work) {
  StackSpace<T> sums;
  for (Index slice = 0; slice < slices; ++slice) {
    work(slice, sums.data);
    Level1<Real<T>>::axpy(set, length * kParts<T>, 1, {parts_of(sums.data), 1}, {parts_of(y), 1});
  }
}

// add(slice, sums) adds one slice's share to `length` sums.
template <class T, class Add>
void add_slices(const KernelSet& set, Index bytes, Index slices, Index length, T* y, Add add) {
  if (slices == 1) return add(0, y);
  const auto work = [=, &set](Index slice, T* sums) {
    Level1<T>::scale_output(set, length, 0, {sums, 1});
    add(slice, sums);
  };
  const Workspace workspace;
  T* all = workspace.data<T>();
  if (all == nullptr) return add_slices_on_stack(set, slices, length, y, work);
  const Index each = round_up(length, 2 * kCacheLine / kBytes<T>);
  for_each_task(
      demand_for_traffic(bytes), slices, [=](Index slice, int) { work(slice, all + slice * each); },
      next_direction());
  for (Index slice = 0; slice < slices; ++slice)
    Level1<Real<T>>::axpy(set, length * kParts<T>, 1, {parts_of(all + slice * each), 1},
                          {parts_of(y), 1});
}

// Threads divide y, and each of its elements sees the same operations however many they are. That
// holds only in a rectangle: a band's ragged ends depend on where it is cut.
template <class T>
[[gnu::noinline]] void multiply_by_rows(const KernelSet& set, const Banded<const T>& a,
                                        bool conjugated, T alpha, Strided<const T> x,
                                        Strided<T> y) {
  const Demand demand = a.is_rectangle() ? demand_for_traffic(bytes_in(a)) : Demand{1, 0};
  // Threads with less than a few cache lines of each column would fetch one another's.
  const Split parts = Split::into(
      {0, a.m}, min(demand.threads, max(1, a.m * kBytes<T> / (8 * kCacheLine))), kBlockUnit);
  for_each_task(demand, parts.count(), [=, &set](Index part, int) {
    for (const Range rows : blocks_of<T>(parts[part], y.stride != 1)) {
      Contiguous<T> own(y, rows);
      set.typed<T>().multiply(a.block(rows, {0, a.n}), conjugated, alpha, x, own.data());
    }
  });
}

template <class T>
[[gnu::noinline]] void multiply_transposed(const KernelSet& set, const Banded<const T>& a,
                                           bool conjugated, T alpha, Strided<const T> x, T beta,
                                           Strided<T> y) {
  const Split blocks = blocks_of<T>({0, a.m}, x.stride != 1);
  if (blocks.count() > 1) Level1<T>::scale_output(set, a.n, std::exchange(beta, 1), y);
  for (const Range rows : blocks) {
    Contiguous<const T> own(x, rows);
    const Range columns =
        blocks.count() > 1 ? a.block(rows, {0, a.n}).columns_with_rows() : Range{0, a.n};
    if (columns.size() <= 0) continue;
    const Banded<const T> block = a.block(rows, columns);
    const auto work = [=, &set, input = own.data()](Range part) {
      set.typed<T>().multiply_transposed(block.block({0, block.m}, part), conjugated, alpha, input,
                                         beta, y.from(columns.begin + part.begin));
    };
    block.is_rectangle() ? in_column_parts(block, 1, work) : work({0, block.n});
  }
}

// One block of a symmetric product. Its columns are sliced so that each slice has the same area.
template <class T>
void multiply_mirrored(const KernelSet& set, const Banded<const T>& a, const Mirrored<T>& p,
                       bool in_slices) {
  const Index slices = in_slices ? slices_of(a) : 1;
  const bool on_diagonal = p.x_rows == p.x_columns;
  add_slices(set, 3 * bytes_in(a) / 2, slices, a.m, p.y_rows, [=, &set](Index slice, T* sums) {
    const Range stored = a.columns_with_rows();
    const Range own = on_diagonal ? part_of_triangle(a.n, a.above == 0, slice, slices, 8)
                                  : Split::into({0, a.n}, slices, 8)[slice];
    set.typed<T>().multiply_mirrored(
        a, {max(own.begin, stored.begin), min(own.end, stored.end)},
        {p.alpha, p.conjugated, p.x_rows, p.x_columns, sums, on_diagonal ? sums : p.y_columns});
  });
}

template <class T>
[[gnu::noinline]] void multiply_mirrored_on_copies(const KernelSet& set, const Banded<const T>& a,
                                                   Range rows, Range columns, bool conjugated,
                                                   T alpha, Strided<const T> x, Strided<T> y) {
  const bool on_diagonal = rows.begin == columns.begin;
  const Range beside = on_diagonal ? Range{0, 0} : columns;
  Contiguous<const T> x_rows(x, rows), x_columns(x, beside);
  Contiguous<T> y_rows(y, rows), y_columns(y, beside);
  multiply_mirrored<T>(set, a.block(rows, columns),
                       {alpha, conjugated, x_rows.data(), (on_diagonal ? x_rows : x_columns).data(),
                        y_rows.data(), (on_diagonal ? y_rows : y_columns).data()},
                       false);
}

// Out of line, which keeps the copy out of the frames of the recursion.
template <class T>
[[gnu::noinline]] void triangular_on_copy(const KernelSet& set, const Banded<const T>& a,
                                          TriangularForm form, bool solve, Strided<T> x) {
  Contiguous<T> own(x, {0, a.n});
  set.typed<T>().triangular(a, form, solve, own.data());
}

}  // namespace

template <class T>
[[gnu::noinline]] void Level2<T>::multiply(const KernelSet& set, const Matrix& a, bool transposed,
                                           bool conjugated, T alpha, In x, T beta, Out y) {
  if (transposed && alpha != T(0))
    return multiply_transposed(set, a, conjugated, alpha, x, beta, y);
  Level1<T>::scale_output(set, transposed ? a.n : a.m, beta, y);
  if (alpha == T(0)) return;
  const Index slices =
      a.is_rectangle() && y.stride == 1 && a.m <= kLongestSums<T> ? slices_of(a) : 1;
  if (slices == 1) return multiply_by_rows(set, a, conjugated, alpha, x, y);
  const Split columns = Split::into({0, a.n}, slices, 8);
  add_slices(set, bytes_in(a), slices, a.m, y.data, [=, &set](Index slice, T* sums) {
    set.typed<T>().multiply(a.block({0, a.m}, columns[slice]), conjugated, alpha,
                            x.from(columns[slice].begin), sums);
  });
}

template <class T>
void Level2<T>::multiply_symmetric(const KernelSet& set, const Matrix& a, bool conjugated, T alpha,
                                   In x, T beta, Out y) {
  if (beta != T(1)) Level1<T>::scale_output(set, a.n, beta, y);
  if (alpha == T(0)) return;
  const Index band = max(a.below, a.above);
  const bool lower = a.above == 0, copied = x.stride != 1 || y.stride != 1;
  if (!copied && (is_small(a) || band < a.n / 2))
    return set.typed<T>().multiply_mirrored(a, {0, a.n},
                                            {alpha, conjugated, x.data, x.data, y.data, y.data});
  const Split blocks = Split::by({0, a.n}, copied ? kCopiedBlock<T> : kLongestSums<T>, kBlockUnit);
  for (Index j = 0; j < blocks.count(); ++j) {
    for (Index i = j; i < blocks.count() && blocks[i].begin < blocks[j].end + band; ++i) {
      const Range rows = blocks[lower ? i : j], columns = blocks[lower ? j : i];
      if (copied) {
        multiply_mirrored_on_copies(set, a, rows, columns, conjugated, alpha, x, y);
      } else {
        multiply_mirrored<T>(set, a.block(rows, columns),
                             {alpha, conjugated, &x[rows.begin], &x[columns.begin], &y[rows.begin],
                              &y[columns.begin]},
                             true);
      }
    }
  }
}

template <class T>
void Level2<T>::update(const KernelSet& set, const Banded<T>& a, const OuterTerm<T>* terms,
                       int count) {
  const OuterTerm<T> first = terms[0], last = terms[count - 1];
  const bool copied =
      first.x.stride != 1 || last.x.stride != 1 || first.conjugate_x || last.conjugate_x;
  for (const Range rows : blocks_of<T>({0, a.m}, copied)) {
    Contiguous<const T> x1(first.x, rows, first.conjugate_x),
        x2(last.x, count == 2 ? rows : Range{0, 0}, last.conjugate_x);
    const Banded<T> block = a.block(rows, {0, a.n});
    in_column_parts(block, 2, [=, &set, x1 = x1.data(), x2 = x2.data()](Range columns) {
      const RankOne<T> both[] = {{first.alpha, x1, first.y.from(columns.begin), first.conjugate_y},
                                 {last.alpha, x2, last.y.from(columns.begin), last.conjugate_y}};
      set.typed<T>().update(block.block({0, block.m}, columns), both, count);
    });
  }
}

// A large triangle is two smaller ones and a rectangle, which threads can share.
template <class T>
void Level2<T>::triangular(const KernelSet& set, const Matrix& a, TriangularForm form, bool solve,
                           Out x) {
  const bool wide = max(a.below, a.above) >= a.n - 1 && a.growth == 0;
  if (a.n <= (x.stride == 1 ? kLongestSums<T> / 2 : kCopiedBlock<T>) || (!wide && x.stride == 1)) {
    if (x.stride != 1) return triangular_on_copy(set, a, form, solve, x);
    return set.typed<T>().triangular(a, form, solve, x.data);
  }
  const Split halves = Split::into({0, a.n}, 2, kBlockUnit);
  // Through op(A), `trail` depends on `lead`.
  const bool forward = form.lower != form.transposed;
  const Range lead = halves[forward ? 0 : 1], trail = halves[forward ? 1 : 0];
  const auto recurse = [&](Range part) {
    triangular(set, a.block(part, part), form, solve, x.from(part.begin));
  };
  recurse(solve ? lead : trail);
  multiply(set, form.transposed ? a.block(lead, trail) : a.block(trail, lead), form.transposed,
           form.conjugated, solve ? -1 : 1, x.from(lead.begin).read_only(), 1, x.from(trail.begin));
  recurse(solve ? trail : lead);
}

#define KERF_INSTANTIATE(T) template struct Level2<T>;
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
