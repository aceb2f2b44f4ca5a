// QR with the column pivoting of Businger and Golub (1965). A step needs the next row of R to choose its
// column. So, as in gebrd, each step's update is put off and joins the next step's product:
//
//   y = tau * adjoint(A) * u,   and later   A -= u * adjoint(y)
//
// Storing A costs more than reading it, so in a large one every other step only reads, and corrects its
// y for the update that A lacks. The next makes both updates.
#include <cmath>

#include "driver/lapack/range.h"
#include "driver/level2/blocks.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

template <class T>
class PivotedQr {
 public:
  using R = Real<T>;

  PivotedQr(const Context& context, const Matrix<T>& a, const Pivots& order, PivotedQrWork<T> work)
      : context_(context),
        a_(a),
        order_(order),
        y_(work.row),
        squares_(work.norms),
        floors_(work.norms + a.columns) {}

  // The steps before `first` are done.
  [[gnu::noinline]] void run(Index first, T* tau) {
    T second[kLongestSecond];
    second_y_ = a_.columns <= kLongestSecond ? second : nullptr;
    oldest_ = first;
    measure_all(first);
    for (Index j = first; j < min(a_.rows, a_.columns); ++j) {
      exchange_columns(j, longest(j));
      catch_up(j, j);
      const Reflector<T> h =
          make_reflector(context_, a_(j, j), a_.column(j).part({j + 1, a_.rows}));
      tau[j] = h.tau;
      a_(j, j) = 1;
      pass(j, h.tau);
      a_(j, j) = h.beta;
    }
  }

 private:
  using Limits = std::numeric_limits<R>;

  static constexpr Index kLongestSecond = kStackBytes / kBytes<T>;

  T* y_of(Index step) const { return step == oldest_ ? y_ : second_y_; }

  // Makes the updates that column c lacks before step j.
  [[gnu::noinline]] void catch_up(Index j, Index c) const {
    const Range rows{j, a_.rows};
    for (Index step = oldest_; step < j; ++step) {
      T& y = y_of(step)[c];
      axpy(context_, -y, a_.column(step).part(rows), a_.column(c).part(rows));
      y = 0;
    }
  }

  [[gnu::noinline]] R norm_from(Index j, Index c) const {
    catch_up(j, c);
    return nrm2<T>(context_, a_.column(c).part({j, a_.rows}));
  }

  // Each step takes an element's square from that of its column's norm. Once the difference has lost
  // half its digits, it is measured again (Drmač and Bujanović, 2008).
  void set_norm(Index c, R norm) const {
    const R scaled = norm * scale_;
    squares_[c] = scaled < kNegligible ? 0 : scaled * scaled;
    floors_[c] = kHalfTheDigits * squares_[c];
  }

  // The squares share a scale, which brings the largest near 1.
  [[gnu::noinline]] void measure_all(Index j) {
    R largest = 0;
    for (Index c = j; c < a_.columns; ++c) {
      squares_[c] = norm_from(j, c);
      if (squares_[c] > largest && std::isfinite(squares_[c])) largest = squares_[c];
    }
    has_only_zeros_ = largest == 0;
    scale_ = 1 / power_of_two_under(largest, Limits::min());
    for (Index c = j; c < a_.columns; ++c) set_norm(c, squares_[c]);
  }

  Index longest(Index j) {
    const auto search = [&] { return j + iamax<R>(context_, {squares_ + j, a_.columns - j}); };
    const Index found = search();
    // Columns that were too short for the scale may now count.
    if (has_only_zeros_ || !(squares_[found] < 4 * kNegligible * kNegligible)) return found;
    measure_all(j);
    return search();
  }

  void exchange_columns(Index j, Index c) const {
    if (c == j) return;
    swap(context_, a_.column(j), a_.column(c));
    for (Index step = oldest_; step < j; ++step) exchange(y_of(step)[j], y_of(step)[c]);
    squares_[c] = squares_[j];
    floors_[c] = floors_[j];
    const Index kept = order_[j];
    order_.set(j, order_[c]);
    order_.set(c, kept);
  }

  // Finds y and row j of R, and what is left of each norm. The columns are independent.
  void pass(Index j, T tau) {
    static constexpr T kZero = 0;
    const Range rows{j, a_.rows}, right{j + 1, a_.columns};
    const Index bytes = rows.size() * right.size() * kBytes<T>, lacking = j - oldest_;
    const bool only_reads =
        lacking == 1 && second_y_ != nullptr && bytes > context_.tuning.reduction_sums_bytes;
    const BidiagonalPass<T> step{
        .a = a_.data,
        .ld = a_.ld,
        .updates = lacking != 0 && !only_reads,
        .dots = true,
        .old_u = &a_(0, oldest_),
        .x = &a_(0, lacking == 2 ? j - 1 : j),
        .old_row = lacking == 2 ? Strided<const T>{second_y_, 1} : Strided<const T>{&kZero, 0},
        .u = &a_(0, j),
        .tau = tau,
        .y = only_reads ? second_y_ : y_,
        .row = a_.row(j).view()};
    if (!only_reads) oldest_ = j;
    const T overlap =
        only_reads ? conjugate(tau) * dot<T>(context_, a_.column(j).part(rows),
                                             a_.column(j - 1).part(rows), /*conjugate_x=*/true)
                   : 0;
    const auto finish = [&](Range columns) {
      context_.panels<T>().bidiagonal(step, rows, columns);
      if (only_reads) {
        const T in_row = overlap - a_(j, j - 1);
        for (Index c = columns.begin; c < columns.end; ++c) {
          second_y_[c] = second_y_[c] - overlap * y_[c];
          step.row[c] = step.row[c] + in_row * y_[c];
        }
      }
      if (j + 1 < a_.rows) shorten_norms(j, columns);
    };
    const Index slices = slices_of(bytes, context_.tuning.reduction_slice_bytes);
    if (slices == 1) return finish(right);
    const Partition parts = Partition::into(right, slices, 4);
    // Going to and fro, each pass begins with the columns that are still in the cache.
    for_each_task(
        demand_for_traffic(3 * bytes), parts.count(), [&](Index part) { finish(parts[part]); },
        j % 2 != 0);
  }

  [[gnu::noinline]] void shorten_norms(Index j, Range columns) const {
    const Strided<T> row = a_.row(j).view();
    const R scale = scale_;
    for (Index c = columns.begin; c < columns.end; ++c) {
      if (squares_[c] == 0) continue;
      const T scaled = scale * row[c];
      squares_[c] -= real(scaled * conjugate(scaled));
      if (squares_[c] <= floors_[c]) [[unlikely]]
        set_norm(c, norm_from(j + 1, c));
    }
  }

  // The root of half of epsilon, which is the reference's limit.
  static constexpr R kHalfTheDigits = sizeof(R) == sizeof(float) ? 0x1p-12 : 0x1.6a09e667f3bcdp-27;
  // A smaller norm, in the scale, counts as 0.
  static constexpr R kNegligible = sizeof(R) == sizeof(float) ? 0x1p-40 : 0x1p-400;

  const Context& context_;
  const Matrix<T> a_;
  const Pivots order_;
  // The first step whose update has been put off, and the y of that step and the next. They are
  // conjugated, and 0 for a column that is up to date.
  Index oldest_ = 0;
  T *y_, *second_y_ = nullptr;
  R *squares_, *floors_;
  R scale_ = 1;
  bool has_only_zeros_ = false;
};

// Returns how many they are.
template <class T>
Index move_fixed_columns_first(const Context& context, const Matrix<T>& a, const Pivots& order) {
  Index fixed = 0;
  for (Index c = 0; c < a.columns; ++c) {
    const bool is_fixed = order.entry(c) != 0;
    order.set(c, c);
    if (!is_fixed) continue;
    if (c != fixed) swap(context, a.column(c), a.column(fixed));
    order.set(c, order[fixed]);
    order.set(fixed++, c);
  }
  return fixed;
}

}  // namespace

template <class T>
void geqp3(const Context& context, const Matrix<T>& a, const Pivots& order, T* tau,
           PivotedQrWork<T> work) {
  with_crew(cycles_of_reduction<T>(a.rows, a.columns), [&] {
    const Index fixed = min(move_fixed_columns_first(context, a, order), a.rows);
    if (fixed != 0) {
      const Matrix<T> left = a.columns_in({0, fixed});
      geqrf(context, left, tau);
      reflect(context, Reflectors<T>{left, tau}.adjoint(), a.columns_in({fixed, a.columns}));
    }
    if (fixed < min(a.rows, a.columns)) PivotedQr<T>(context, a, order, work).run(fixed, tau);
  });
}

#define KERF_INSTANTIATE(T) \
  template void geqp3(const Context&, const Matrix<T>&, const Pivots&, T*, PivotedQrWork<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
