#include "driver/level2.h"

#include "driver/level1.h"
#include "driver/pool.h"
#include "driver/split.h"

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

// `passes` is how often each stored element crosses the memory bus.
template <class T>
Demand demand_of(const Banded<T>& a, Index passes = 1) {
  const Index rows = min(a.m, a.below + a.above + 1);
  const bool triangle = a.below <= 0 || a.above <= 0;
  return demand_for_traffic(rows * a.n * kBytes<T> * passes / (triangle && rows == a.m ? 2 : 1));
}

// Calls work(range) over parts of `all`, with `each` parts for every thread that is worth having.
template <class Work>
void share(Demand demand, Range all, Index each, Work work) {
  if (demand.threads == 1) return work(all);
  const Split parts = Split::into(all, demand.threads * each, kBlockUnit);
  for_each_task(demand, parts.count(), [=](Index part, int) { work(parts[part]); });
}

// Out of line, which keeps the copy out of the frames of the recursion.
template <class T>
[[gnu::noinline]] void triangular_on_copy(const KernelSet& set, const Banded<const T>& a,
                                          TriangularForm form, bool solve, Strided<T> x) {
  Contiguous<T> own(x, {0, a.n});
  set.typed<T>().triangular(a, form, solve, own.data());
}

}  // namespace

// Threads divide y, so that each of its elements sees the same operations however many they are.
// That holds only in a rectangle: a band's ragged ends depend on where it is cut.
template <class T>
[[gnu::noinline]] void Level2<T>::multiply(const KernelSet& set, const Matrix& a, bool transposed,
                                           bool conjugated, T alpha, In x, T beta, Out y) {
  const TypedKernels<T>& kernels = set.typed<T>();
  if (alpha == T(0)) return Level1<T>::scale_output(set, transposed ? a.n : a.m, beta, y);
  Demand demand = a.is_rectangle() ? demand_of(a) : Demand{1, 0};
  if (!transposed) {
    // Threads with less than a few cache lines of each column would fetch one another's.
    demand.threads =
        static_cast<int>(min(demand.threads, max(1, a.m * kBytes<T> / (8 * kCacheLine))));
    return share(demand, {0, a.m}, 1, [=, &kernels, &set](Range part) {
      for (const Range rows : blocks_of<T>(part, y.stride != 1)) {
        Contiguous<T> own(y, rows);
        Level1<T>::scale_output(set, rows.size(), beta, {own.data(), 1});
        kernels.multiply(a.block(rows, {0, a.n}), conjugated, alpha, x, own.data());
      }
    });
  }
  share(demand, {0, a.n}, 1, [=, &kernels, &set](Range part) {
    const Split blocks = blocks_of<T>({0, a.m}, x.stride != 1);
    if (blocks.count() > 1) Level1<T>::scale_output(set, part.size(), beta, y.from(part.begin));
    for (const Range rows : blocks) {
      Contiguous<const T> own(x, rows);
      Range columns = part;
      if (blocks.count() > 1)
        columns = {max(part.begin, rows.begin - a.below), min(part.end, rows.end + a.above)};
      if (columns.size() <= 0) continue;
      kernels.multiply_transposed(a.block(rows, columns), conjugated, alpha, own.data(),
                                  blocks.count() > 1 ? T(1) : beta, y.from(columns.begin));
    }
  });
}

// A block off the diagonal adds to two parts of y. Blocks (i, j) with the same i + j, modulo their
// count, touch different parts, so each such round runs in parallel, and the rounds go in order.
template <class T>
void Level2<T>::multiply_symmetric(const KernelSet& set, const Matrix& a, bool conjugated, T alpha,
                                   In x, T beta, Out y) {
  Level1<T>::scale_output(set, a.n, beta, y);
  if (alpha == T(0)) return;
  for (Index j = 0; j < a.n; ++j) y[j] = y[j] + scaled(alpha, real(a.column(j)[j]) * x[j]);
  const Index band = max(a.below, a.above);
  if (band == 0) return;
  const bool lower = a.above == 0, copied = x.stride != 1 || y.stride != 1;
  const Matrix strict{a.data, a.m, a.n, a.ld, a.growth, lower ? band : -1, lower ? -1 : band};
  const auto kernel = set.typed<T>().multiply_mirrored;
  const bool wide = band >= a.n / 2;
  // Columns stay long enough to stream well.
  const Index rounds = wide && a.n * kBytes<T> >= 4096 ? min(max(a.n / 2048 * 2, 4), 64) : 1;
  if (rounds == 1 && !copied)
    return kernel(strict, {alpha, conjugated, !conjugated, x.data, x.data, y.data, y.data});

  const Split blocks = Split::by(
      {0, a.n}, min(round_up(ceil_div(a.n, rounds), kBlockUnit), copied ? kCopiedBlock<T> : a.n),
      kBlockUnit);
  const auto multiply_block = [=](Index later, Index earlier) {
    const Range rows = blocks[lower ? later : earlier], columns = blocks[lower ? earlier : later];
    const Range beside = later == earlier ? Range{0, 0} : columns;
    Contiguous<const T> x_rows(x, rows), x_columns(x, columns);
    Contiguous<T> y_rows(y, rows), y_columns(y, beside);
    kernel(strict.block(rows, columns),
           {alpha, conjugated, !conjugated, x_rows.data(), x_columns.data(), y_rows.data(),
            later == earlier ? y_rows.data() : y_columns.data()});
  };
  const Index count = blocks.count();
  if (rounds == 1) {
    for (Index j = 0; j < count; ++j)
      for (Index i = j; i < count && blocks[i].begin < blocks[j].end + band; ++i)
        multiply_block(i, j);
    return;
  }
  Demand demand = demand_of(a, 2);
  demand.cycles /= count;
  for (Index round = 0; round < count; ++round) {
    // The pairs that add up to `round` come first, then those that add up to `round + count`.
    const Index first_kind = round / 2 + 1, pairs = first_kind + (round + count) / 2 - round;
    for_each_task(demand, pairs, [=](Index pair, int) {
      const Index earlier = pair < first_kind ? pair : round + 1 + pair - first_kind;
      multiply_block((round + count - earlier) % count, earlier);
    });
  }
}

template <class T>
void Level2<T>::update(const KernelSet& set, const Banded<T>& a, const OuterTerm<T>* terms,
                       int count) {
  const OuterTerm<T> first = terms[0], last = terms[count - 1];
  const bool copied =
      first.x.stride != 1 || last.x.stride != 1 || first.conjugate_x || last.conjugate_x;
  share(demand_of(a, 2), {0, a.n}, a.is_rectangle() ? 1 : 4, [=, &set](Range columns) {
    for (const Range rows : blocks_of<T>({0, a.m}, copied)) {
      Contiguous<const T> x1(first.x, rows, first.conjugate_x),
          x2(last.x, count == 2 ? rows : Range{0, 0}, last.conjugate_x);
      const RankOne<T> both[] = {
          {first.alpha, x1.data(), first.y.from(columns.begin), first.conjugate_y},
          {last.alpha, x2.data(), last.y.from(columns.begin), last.conjugate_y}};
      set.typed<T>().update(a.block(rows, columns), both, count);
    }
  });
}

// A large triangle is two smaller ones and a rectangle, which threads can share.
template <class T>
void Level2<T>::triangular(const KernelSet& set, const Matrix& a, TriangularForm form, bool solve,
                           Out x) {
  const bool wide = max(a.below, a.above) >= a.n - 1 && a.growth == 0;
  if (a.n <= kCopiedBlock<T> || (!wide && x.stride == 1)) {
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
