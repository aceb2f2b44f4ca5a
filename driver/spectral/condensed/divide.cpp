// Divide and conquer: Cuppen's for a tridiagonal matrix, and Gu and Eisenstat's for a bidiagonal one.
// The halves are cut where LAPACK cuts them, which gives most vectors its signs.
#include <atomic>

#include "driver/blas.h"
#include "driver/spectral/condensed/condensed.h"
#include "driver/spectral/condensed/merge.h"
#include "driver/spectral/ranges.h"
#include "kernel/limits.h"

namespace kerf {
namespace {

// A merge's square is made and used so many columns at a time, to bound the memory.
Index columns_at_once(const Context& context, Index size) {
  return round_up(min(size, max(context.tuning.merged_columns, size / 4)), kCacheLine / 4);
}

// Each part of the matrix has its columns' share of the room, so that any two can be merged at once.
template <class R>
Index bytes_for_a_column(const Context& context, Index order, bool has_vectors) {
  // The columns that are set aside, of which no half has more than it has rows, and the square.
  const Index vectors =
      Room::bytes_for<R>(order / 2 + 4, 1) + Room::bytes_for<R>(columns_at_once(context, order), 1);
  return Merge::kBytesForAColumn + (has_vectors ? vectors + 4 * kCacheLine : 0);
}

// The rows and columns of a part. A bidiagonal one may have one more column, and so a null vector.
struct Part {
  Range range;
  bool has_null_vector = false;

  Range columns() const { return {range.begin, range.end + has_null_vector}; }
};

// A small part, solved by the QR iteration in double precision.
class Leaf {
 public:
  Leaf(const Context& context, Index order, bool has_null_vector)
      : matrix{d_, e_, order},
        left{identity(left_, order)},
        right{identity(right_, order + has_null_vector)},
        context_(context) {}

  bool solve_tridiagonal(double epsilon) {
    Basis<double> vectors(context_, in_whole_vectors(right));
    return iterate_tridiagonal(matrix, epsilon, vectors);
  }

  bool solve_bidiagonal(double epsilon, bool has_left) {
    Basis<double> u(context_, has_left ? in_whole_vectors(left) : left.rows_in({0, 0}));
    Basis<double> v(context_, in_whole_vectors(right));
    // Rotations chase the extra column's one element up and out.
    const Index extra = matrix.order;
    double bulge = right.rows > extra ? e_[extra - 1] : 0;
    for (Index i = extra - 1; i >= 0 && bulge != 0; --i) {
      const Givens<double> turn = givens(d_[i], bulge);
      d_[i] = turn.length;
      v.rotate(i, extra, turn.cosine, turn.sine);
      if (i == 0) break;
      bulge = -turn.sine * e_[i - 1];
      e_[i - 1] *= turn.cosine;
    }
    // The iteration's tolerance is many times its epsilon.
    return iterate_bidiagonal(matrix, Uplo::kUpper, epsilon / 8, u, v);
  }

  const Condensed<double> matrix;
  const Matrix<double> left, right;

 private:
  static constexpr Index kLargest = kLargestLeaf + 1;

  static Matrix<double> identity(double* elements, Index order) {
    const Index ld = round_up(order, kWidestLanes);
    std::fill_n(elements, ld * order, 0);
    for (Index j = 0; j < order; ++j) elements[j * (ld + 1)] = 1;
    return {elements, order, order, ld};
  }
  static Matrix<double> in_whole_vectors(Matrix<double> vectors) {
    vectors.rows = vectors.ld;
    return vectors;
  }

  const Context& context_;
  double d_[kLargest], e_[kLargest];
  alignas(kCacheLine) double left_[kLargest * kLargest], right_[kLargest * kLargest];
};

template <class R>
class Division {
 public:
  Division(const Context& context, const Condensed<R>& matrix, bool is_bidiagonal,
           const Matrix<R>& left, const Matrix<R>& right, Room room)
      : context_(context),
        matrix_(matrix),
        is_bidiagonal_(is_bidiagonal),
        left_(left),
        right_(right),
        spectrum_{room.take<double>(matrix.order), room.take<double>(matrix.order),
                  room.take<double>(matrix.order), room.take<Index>(matrix.order)},
        room_(room),
        share_(bytes_for_a_column<R>(context, matrix.order, has_vectors())) {}

  bool run() {
    const Index order = matrix_.order;
    for (const Matrix<R>& vectors : {left_, right_})
      if (!vectors.empty())
        for_each_column(vectors, [&](Index j) { std::fill_n(&vectors(0, j), order, 0); });
    std::copy_n(matrix_.d, order, spectrum_.values);
    // Blocks that are not joined may be of very different sizes, and so share no merge.
    for (Range block{0, 0}; block.end < order;) {
      block = matrix_.block_from(block.end, kEpsilon<R>);
      solve({block}, /*is_whole=*/true);
      for (Index i = block.begin; i < block.end; ++i) spectrum_.ascending[i] += block.begin;
    }
    sort();
    return !has_failed_;
  }

 private:
  bool has_vectors() const { return !left_.empty() || !right_.empty(); }

  void solve(Part part, bool is_whole = false) {
    const Index begin = part.range.begin, end = part.range.end;
    const Index size = end - begin;
    if (size <=
        (is_bidiagonal_ ? context_.tuning.bidiagonal_leaf : context_.tuning.tridiagonal_leaf))
      return solve_leaf(part);
    const Index middle = begin + size / 2, split = middle + is_bidiagonal_;
    const double beside = matrix_.e[split - 1];
    if (is_bidiagonal_) {
      spectrum_.values[middle] = 0;
      if (!left_.empty()) left_(middle, middle) = 1;
    } else {
      spectrum_.values[middle - 1] -= magnitude(beside);
      spectrum_.values[middle] -= magnitude(beside);
    }
    const auto upper = [&] { solve({{begin, middle}, is_bidiagonal_}); };
    const auto lower = [&] { solve({{split, end}, part.has_null_vector}); };
    if (size >= context_.tuning.shared_halves_order) {
      both(upper, lower);
    } else {
      upper();
      lower();
    }
    merge(part, is_whole,
          {.is_bidiagonal = is_bidiagonal_,
           .size = size,
           .split = split - begin,
           .diagonal = is_bidiagonal_ ? matrix_.d[middle] : 0,
           .beside = beside,
           .has_null_vector = part.has_null_vector,
           .epsilon = kEpsilon<R>});
  }

  [[gnu::noinline]] void solve_leaf(Part part) {
    const Index begin = part.range.begin, size = part.range.size(), columns = part.columns().size();
    const Spectrum own = spectrum_.from(begin);
    Leaf leaf(context_, size, part.has_null_vector);
    std::copy_n(own.values, size, leaf.matrix.d);
    std::copy_n(matrix_.e + begin, columns - 1, leaf.matrix.e);
    if (!(is_bidiagonal_ ? leaf.solve_bidiagonal(kEpsilon<R>, !left_.empty())
                         : leaf.solve_tridiagonal(kEpsilon<R>)))
      has_failed_ = true;
    for (Index j = 0; j < size; ++j) {
      own.values[j] = leaf.matrix.d[j];
      own.ascending[j] = is_bidiagonal_ ? size - 1 - j : j;
    }
    for (Index j = 0; j < columns; ++j) {
      own.first[j] = leaf.right(0, j);
      own.last[j] = leaf.right(columns - 1, j);
      if (!right_.empty()) std::copy_n(&leaf.right(0, j), columns, &right_(begin, begin + j));
      if (!left_.empty() && j < size) std::copy_n(&leaf.left(0, j), size, &left_(begin, begin + j));
    }
  }

  [[gnu::noinline]] void merge(Part part, bool is_whole, const Joint& joint) {
    Room room = room_.part({part.range.begin * share_, part.range.end * share_});
    Merge merged(context_, joint, spectrum_.from(part.range.begin), room);
    merged.find_values();
    if (has_vectors() || !is_whole) merged.find_directions();
    if (!left_.empty())
      follow(merged, Side::kLeft, left_.block(part.range, part.range), joint.split, room);
    if (!right_.empty())
      follow(merged, Side::kRight, right_.block(part.columns(), part.columns()), joint.split, room);
  }

  // The halves' vectors, which lie on the diagonal, become those of the whole.
  void follow(const Merge& merged, Side side, const Matrix<R>& vectors, Index split, Room room) {
    Basis<R> basis(context_, vectors);
    for (const Merge::Turn& turn : merged.turns())
      if (side == Side::kRight || !turn.is_right_only)
        basis.rotate(turn.x, turn.y, static_cast<R>(turn.cosine), static_cast<R>(turn.sine));

    const Range rows[] = {{0, split}, {split, vectors.rows}};
    const Range places[] = {merged.upper_sources(), merged.lower_sources()};
    const Matrix<R> sources[] = {room.take<R>(rows[0].size(), places[0].size()),
                                 room.take<R>(rows[1].size(), places[1].size())};
    for (const int half : {0, 1})
      for_each_column(sources[half], [&](Index j) {
        const R* const column = &vectors(rows[half].begin, merged.source(places[half].begin + j));
        std::copy_n(column, rows[half].size(), &sources[half](0, j));
      });
    const std::span<const Merge::Move> moves = merged.moves();
    for_each_column(vectors.columns_in({0, std::ssize(moves)}), [&](Index j) {
      std::copy_n(&vectors(0, moves[j].from), vectors.rows, &vectors(0, moves[j].to));
    });

    const Index count = merged.count(), width = columns_at_once(context_, count);
    if (count == 0) return;
    const Matrix<R> square = room.take<R>(width, count).transposed();
    for (const Range columns : Partition::by({0, count}, width, kCacheLine / 4)) {
      const Matrix<R> own = square.columns_in({0, columns.size()});
      merged.store_vectors(side, columns, own);
      for (const int half : {0, 1})
        gemm(context_, 1, sources[half], own.rows_in(places[half]), 0,
             vectors.block(rows[half], columns));
    }
  }

  void sort() {
    const Index order = matrix_.order;
    Index* const columns = spectrum_.ascending;
    if (is_bidiagonal_) std::reverse(columns, columns + order);
    const auto precedes = [this](Index x, Index y) {
      const double first = spectrum_.values[x], second = spectrum_.values[y];
      return first == second ? x < y : (first > second) == is_bidiagonal_;
    };
    if (!std::is_sorted(columns, columns + order, precedes)) {
      std::make_heap(columns, columns + order, precedes);
      std::sort_heap(columns, columns + order, precedes);
    }
    for (Index i = 0; i < order; ++i) matrix_.d[i] = static_cast<R>(spectrum_.values[columns[i]]);
    if (!has_vectors()) return;
    // Each becomes the place where that column lies once the earlier ones have been exchanged.
    for (Index i = 0; i < order; ++i)
      while (columns[i] < i) columns[i] = columns[columns[i]];
    const auto exchange_in = [&](Range rows) {
      for (const Matrix<R>& vectors : {left_, right_})
        for (Index i = 0; i < order && !vectors.empty(); ++i)
          if (columns[i] != i)
            swap(context_, vectors.column(i).part(rows), vectors.column(columns[i]).part(rows));
    };
    for_each_range_by_traffic({0, order}, kCacheLine, 4 * order * order * kBytes<R>, exchange_in);
  }

  const Context& context_;
  const Condensed<R> matrix_;
  const bool is_bidiagonal_;
  const Matrix<R> left_, right_;
  const Spectrum spectrum_;
  const Room room_;
  const Index share_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

template <class R>
Index bytes_to_divide(const Context& context, Index order, bool has_vectors) {
  return 4 * Room::bytes_for<double>(order) +
         order * bytes_for_a_column<R>(context, order, has_vectors);
}

template <class R>
bool divide_tridiagonal(const Context& context, const Condensed<R>& t, const Matrix<R>& vectors,
                        Room room) {
  return Division<R>(context, t, /*is_bidiagonal=*/false, {}, vectors, room).run();
}

template <class R>
bool divide_bidiagonal(const Context& context, const Condensed<R>& b, const Matrix<R>& left,
                       const Matrix<R>& right, Room room) {
  return Division<R>(context, b, /*is_bidiagonal=*/true, left, right, room).run();
}

#define KERF_INSTANTIATE(R)                                                                      \
  template Index bytes_to_divide<R>(const Context&, Index, bool);                                \
  template bool divide_tridiagonal(const Context&, const Condensed<R>&, const Matrix<R>&, Room); \
  template bool divide_bidiagonal(const Context&, const Condensed<R>&, const Matrix<R>&,         \
                                  const Matrix<R>&, Room);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
