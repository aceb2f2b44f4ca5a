// Solving with sytrf's factors. They are stored as L = P(0) * L(0) * P(1) * L(1) * ..., and may not be
// written, so the exchanges come between the steps.
#include "driver/blas.h"
#include "driver/context.h"
#include "driver/solvers/indefinite/pivot_block.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

// A shorter column is not worth a kernel's call.
template <class T>
constexpr Index kLeastForKernel = 12 / kParts<T>;

// The rows of B, counted as those of A are.
template <class T>
KERF_INLINE View<T> rows_like(const Indefinite<const T>& a, const Matrix<T>& b) {
  return {b.data + a.place(0), a.view().row_stride, b.ld};
}

// inverse(D) * B is the transpose of transpose(B) * inverse(transpose(D)).
template <class T>
KERF_INLINE PivotBlock<T> transposed_block(const Indefinite<const T>& a, const Step& step) {
  return block_of(a, step, a.mirror(a(step.last(), step.first)));
}

// Each column of L is read once on the way down, and once on the way back. Each stage has its own
// loop over B's columns, so that a tiny A with many of them skips those that do nothing.
template <class T>
[[gnu::noinline]] void solve_by_steps(const Context& context, const Indefinite<const T> a,
                                      const Matrix<T>& b) {
  const Index n = a.order(), columns = b.columns;
  const View<T> x = rows_like(a, b);
  const VectorKernels<T>& kernels = context.vectors<T>();
  const auto exchange_rows = [&](const Step& step) {
    for (Index c = 0; step.other != step.last() && c < columns; ++c)
      exchange(x(step.last(), c), x(step.other, c));
  };
  for (Index k = 0; k < n;) {
    const Step step = a.step_from(k);
    const Range below{step.end(), n};
    const PivotBlock<T> d = transposed_block(a, step);
    exchange_rows(step);
    for (Index j = k; j < step.end() && below.size() > 0; ++j) {
      for (Index c = 0; c < columns; ++c) {
        const T factor = x(j, c);
        if (below.size() >= kLeastForKernel<T>) {
          kernels.axpy(below.size(), -factor, a.column(below, j).data, &b(a.place(below).begin, c));
        } else {
          for (Index i = below.begin; i < n; ++i) x(i, c) = x(i, c) - a(i, j) * factor;
        }
      }
    }
    for (Index c = 0; c < columns; ++c) d.divide(x(k, c), x(step.last(), c));
    k = step.end();
  }
  for (Index end = n; end > 0;) {
    const Step step = a.step_before(end);
    const Range below{end, n};
    for (Index j = step.first; j < end && below.size() > 0; ++j) {
      for (Index c = 0; c < columns; ++c) {
        T sum = 0;
        if (below.size() >= kLeastForKernel<T>) {
          sum = kernels.dot(below.size(), a.column(below, j).data, &b(a.place(below).begin, c),
                            a.is_hermitian());
        } else {
          for (Index i = n - 1; i >= end; --i) sum = sum + a.mirror(a(i, j)) * x(i, c);
        }
        x(j, c) = x(j, c) - sum;
      }
    }
    exchange_rows(step);
    end = step.first;
  }
}

// A panel of L in which each column has had the panel's later exchanges too, so that they can all be
// made in B at once. It is copied so, a band of rows at a time.
template <class T>
class Panel {
 public:
  static constexpr Index kMostColumns = kLargestSquare / kParts<T>;

  Panel(const Context& context, const Indefinite<const T>& a, Range columns)
      : context_(context), a_(a), columns_(columns) {
    for (Index k = columns.begin; k < columns.end; k = a.step_from(k).end())
      steps_[count_++] = a.step_from(k);
  }

  // B = inverse(D) * inverse(L) * P * B, as far as this panel goes.
  void solve_down(const Matrix<T>& b) {
    exchange_rows(b, Direction::kForward);
    solve(triangle(), b);
    for (const Range rows : bands()) subtract(band(rows, Layout::kColumnMajor), columns_, rows, b);
    const View<T> x = rows_like(a_, b);
    for (Index at = 0; at < count_; ++at) {
      const Step step = steps_[at];
      const PivotBlock<T> d = transposed_block(a_, step);
      for (Index c = 0; c < b.columns; ++c) d.divide(x(step.first, c), x(step.last(), c));
    }
  }

  // B = transpose(P) * inverse(transpose(L)) * B
  void solve_back(const Matrix<T>& b) {
    const bool mirrored = a_.is_hermitian();
    for (const Range rows : bands())
      subtract(band(rows, Layout::kRowMajor).transposed().conjugate(mirrored), rows, columns_, b);
    solve(triangle().transposed().conjugate(mirrored), b);
    exchange_rows(b, Direction::kBackward);
  }

  // How a product rounds depends on its shape, so each takes so many columns, however B is shared.
  static constexpr Index kUnit = 48;

 private:
  static constexpr Index kSpace = (12 << 10) / kBytes<T>;

  [[gnu::noinline]] void solve(const Triangle<T>& l11, const Matrix<T>& b) const {
    for (const Range unit : Partition::by({0, b.columns}, kUnit, kUnit))
      trsm(context_, l11, b.block(a_.place(columns_), unit));
  }

  // The rows `to` of B lose this block times its rows `from`.
  [[gnu::noinline]] void subtract(const Matrix<T>& block, Range from, Range to,
                                  const Matrix<T>& b) const {
    for (const Range unit : Partition::by({0, b.columns}, kUnit, kUnit))
      gemm(context_, -1, block, b.block(a_.place(from), unit), 1, b.block(a_.place(to), unit));
  }

  [[gnu::noinline]] Partition bands() const {
    const Range below{columns_.end, a_.order()};
    return Partition::by(below, kSpace / kMostColumns, kSpace / kMostColumns);
  }

  [[gnu::noinline]] void exchange_rows(const Matrix<T>& b, Direction direction) const {
    const Range rows = a_.place(columns_);
    Index entries[kMostColumns];
    const Pivots pivots = Pivots(entries).shifted(-rows.begin);
    for (Index at = 0; at < count_; ++at) {
      const Step& step = steps_[at];
      pivots.set(a_.place(step.first), a_.place(step.first));
      pivots.set(a_.place(step.last()), a_.place(step.other));
    }
    const bool ascends = (direction == Direction::kForward) == (a_.uplo() == Uplo::kLower);
    kerf::exchange_rows(context_, b, pivots, rows,
                        ascends ? Direction::kForward : Direction::kBackward);
  }

  // Copies row i of the panel as it is after so many steps' exchanges, in those steps' columns. Undoing
  // the exchanges one by one, from the last, tells where each column has it.
  [[gnu::noinline]] void gather(Index i, Index steps, Vector<T> row) const {
    const View<const T> l = a_.view();
    const Strided<T> copied =
        a_.uplo() == Uplo::kLower ? row.view() : Strided<T>{&row[row.size - 1], -row.stride};
    const Index origin = columns_.begin;
    for (Index at = steps - 1; at >= 0; --at) {
      const Step step = steps_[at];
      copied[step.first - origin] = l(i, step.first);
      copied[step.last() - origin] = l(i, step.last());
      i = step.partner_of(i);
    }
  }

  [[gnu::noinline]] Triangle<T> triangle() {
    const Matrix<T> square{space_, columns_.size(), columns_.size(), columns_.size()};
    const auto place = [&](Index i) { return a_.place(i) - a_.place(columns_).begin; };
    for (Index at = 0; at < count_; ++at) {
      const Step& step = steps_[at];
      square(place(step.last()), place(step.first)) = 0;
      for (Index i = step.first; i < step.end(); ++i)
        gather(step.partner_of(i), at, square.row(place(i)));
    }
    return {square, a_.uplo(), Diag::kUnit};
  }

  [[gnu::noinline]] Matrix<T> band(Range rows, Layout layout) {
    const Index ld = layout == Layout::kColumnMajor ? kSpace / kMostColumns : kMostColumns;
    const Matrix<T> copied{space_, rows.size(), columns_.size(), ld, layout};
    if (copied.empty()) return copied;
    copy(context_, a_.block(rows, columns_), copied);
    for (Index at = 0; at < count_; ++at)
      if (const Index i = steps_[at].other; i >= rows.begin && i < rows.end)
        gather(i, count_, copied.row(a_.place(i) - a_.place(rows).begin));
    return copied;
  }

  const Context& context_;
  const Indefinite<const T> a_;
  Range columns_;
  Index count_ = 0;
  Step steps_[kMostColumns];
  alignas(kCacheLine) T space_[kSpace];
};

template <class T>
[[gnu::noinline]] void solve_by_panels(const Context& context, const Indefinite<const T>& a,
                                       const Matrix<T>& b) {
  const Index width = min(2 * context.tuning.indefinite_panel / kParts<T>, Panel<T>::kMostColumns);
  for (Range panel{0, 0}; panel.end < a.order();) {
    panel = a.steps_from(panel.end, width);
    Panel<T>(context, a, panel).solve_down(b);
  }
  for (Range panel{a.order(), a.order()}; panel.begin > 0;) {
    panel = a.steps_before(panel.begin, width);
    Panel<T>(context, a, panel).solve_back(b);
  }
}

}  // namespace

template <class T>
void sytrs(const Context& context, const Indefinite<const T>& factors, const Matrix<T>& b) {
  constexpr Index kLeastRows = 3, kLeastColumns = 4, kLeastElements = 64, kUnit = Panel<T>::kUnit;
  if (b.rows < kLeastRows || b.columns < kLeastColumns || b.rows * b.columns < kLeastElements)
    return solve_by_steps(context, factors, b);
  // Each share of the columns copies all of L, and should stay in the cache meanwhile.
  const Demand demand = demand_for(cycles_for<T>(context, b.rows, b.rows, b.columns));
  const Index cached = max(caches().l2 / 2 / (b.rows * kBytes<T>), 2 * kUnit);
  const Partition shares =
      Partition::into({0, b.columns}, round_up(ceil_div(b.columns, cached), demand.threads), kUnit);
  for_each_task(demand, shares.count(), [&](Index share) {
    solve_by_panels(context, factors, b.columns_in(shares[share]));
  });
}

template <class T>
Index sysv(const Context& context, const Indefinite<T>& a, const Matrix<T>& b) {
  return with_crew_for<T>(context, b.rows, b.rows, b.rows / 6 + b.columns, [&] {
    const Index zero = sytrf(context, a);
    if (zero == 0) sytrs(context, a.read_only(), b);
    return zero;
  });
}

#define KERF_INSTANTIATE(T)                                                    \
  template Index sysv(const Context&, const Indefinite<T>&, const Matrix<T>&); \
  template void sytrs(const Context&, const Indefinite<const T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
