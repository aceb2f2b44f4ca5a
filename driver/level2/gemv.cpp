#include "driver/level2/gemv.h"

#include <utility>

#include "driver/level2/blocks.h"

namespace kerf {
namespace {

// Threads divide y, and each of its elements sees the same operations however many they are. That
// holds only in a rectangle: a band's ragged ends depend on where it is cut.
template <class T>
[[gnu::noinline]] void multiply_by_rows(const KernelSet& set, const Banded<const T>& a,
                                        bool conjugated, T alpha, Strided<const T> x,
                                        Strided<T> y) {
  const Demand demand = a.is_rectangle() ? demand_for_traffic(bytes_in(a)) : Demand{1, 0};
  // Threads with less than a few cache lines of each column would fetch one another's. Nor may a
  // part be as short as one tile, which the kernel sums in another order.
  const Partition parts = Partition::into(
      {0, a.m}, min(demand.threads, max(1, a.m * kBytes<T> / (8 * kCacheLine))), kBlockUnit);
  for_each_task(demand, parts.count(), [=, &set](Index part, int) {
    for (const Range rows : blocks_of<T>(parts[part], y.stride != 1)) {
      Contiguous<T> own(y, rows);
      set.typed<T>().multiply(a.block(rows, {0, a.n}), conjugated, alpha, x, own.data());
    }
  });
}

template <class T>
[[gnu::noinline]] void gemv_t(const KernelSet& set, const Banded<const T>& a, bool conjugated,
                              T alpha, Strided<const T> x, T beta, Strided<T> y) {
  const Partition blocks = blocks_of<T>({0, a.m}, x.stride != 1);
  if (blocks.count() > 1) Level1<T>::scale_by_beta(set, a.n, std::exchange(beta, 1), y);
  for (const Range rows : blocks) {
    Contiguous<const T> own(x, rows);
    const Range columns =
        blocks.count() > 1 ? a.block(rows, {0, a.n}).columns_with_rows() : Range{0, a.n};
    if (columns.size() <= 0) continue;
    const Banded<const T> block = a.block(rows, columns);
    const auto work = [=, &set, input = own.data()](Range part) {
      set.typed<T>().gemv_t(block.block({0, block.m}, part), conjugated, alpha, input, beta,
                            y.from(columns.begin + part.begin));
    };
    block.is_rectangle() ? in_column_parts(block, 1, work) : work({0, block.n});
  }
}

// One block of a symmetric product. Its columns are sliced so that each slice has the same area.
template <class T>
void symv(const KernelSet& set, const Banded<const T>& a, const SymvVectors<T>& p, bool in_slices) {
  const Index slices = in_slices ? slices_of(a) : 1;
  const bool on_diagonal = p.x_rows == p.x_columns;
  add_slices(set, 3 * bytes_in(a) / 2, slices, a.m, p.y_rows, [=, &set](Index slice, T* sums) {
    const Range stored = a.columns_with_rows();
    const Range own = on_diagonal ? part_of_triangle(a.n, a.above == 0, slice, slices, 8)
                                  : Partition::into({0, a.n}, slices, 8)[slice];
    set.typed<T>().symv(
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
  symv<T>(set, a.block(rows, columns),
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
  if (transposed && alpha != T(0)) return gemv_t(set, a, conjugated, alpha, x, beta, y);
  Level1<T>::scale_by_beta(set, transposed ? a.n : a.m, beta, y);
  if (alpha == T(0)) return;
  const Index slices =
      a.is_rectangle() && y.stride == 1 && a.m <= kLongestSums<T> ? slices_of(a) : 1;
  if (slices == 1) return multiply_by_rows(set, a, conjugated, alpha, x, y);
  const Partition columns = Partition::into({0, a.n}, slices, 8);
  add_slices(set, bytes_in(a), slices, a.m, y.data, [=, &set](Index slice, T* sums) {
    set.typed<T>().multiply(a.block({0, a.m}, columns[slice]), conjugated, alpha,
                            x.from(columns[slice].begin), sums);
  });
}

template <class T>
void Level2<T>::multiply_symmetric(const KernelSet& set, const Matrix& a, bool conjugated, T alpha,
                                   In x, T beta, Out y) {
  if (beta != T(1)) Level1<T>::scale_by_beta(set, a.n, beta, y);
  if (alpha == T(0)) return;
  const Index band = max(a.below, a.above);
  const bool lower = a.above == 0, copied = x.stride != 1 || y.stride != 1;
  if (!copied && (is_small(a) || band < a.n / 2))
    return set.typed<T>().symv(a, {0, a.n}, {alpha, conjugated, x.data, x.data, y.data, y.data});
  const Partition blocks =
      Partition::by({0, a.n}, copied ? kCopiedBlock<T> : kLongestSums<T>, kBlockUnit);
  for (Index j = 0; j < blocks.count(); ++j) {
    for (Index i = j; i < blocks.count() && blocks[i].begin < blocks[j].end + band; ++i) {
      const Range rows = blocks[lower ? i : j], columns = blocks[lower ? j : i];
      if (copied) {
        multiply_mirrored_on_copies(set, a, rows, columns, conjugated, alpha, x, y);
      } else {
        symv<T>(set, a.block(rows, columns),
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
  const Partition halves = Partition::into({0, a.n}, 2, kBlockUnit);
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
