// The factorization of Bunch and Kaufman (1977). A step may need any column of what remains, so within a
// panel the updates are put off, and each column that is looked at is brought up to date alone. The
// panel holds W = L * D until it is finished, so that no workspace is needed.
#include <cmath>
#include <span>

#include "driver/blas.h"
#include "driver/runtime/scratch.h"
#include "driver/solvers/indefinite/exchanges.h"
#include "driver/solvers/indefinite/pivot_block.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

// What the pivoting needs to know of a column of what remains.
template <class T>
struct Survey {
  T diagonal;
  T largest = 0;  // Beside the diagonal. Of equals it is the first in memory, as in the reference.
  Index row = 0;
};

// The rule, for step k. survey(j) looks at column j.
template <class T, class Look>
KERF_INLINE Step choose_step(Index k, const Survey<T>& own, Look survey) {
  // (1 + sqrt(17)) / 8, with which elements grow no more in one step of order 2 than in two of order 1.
  constexpr Real<T> kAlpha = 0.6403882032022076;
  const Real<T> diagonal = magnitude(own.diagonal), in_column = magnitude(own.largest);
  if (!(diagonal < kAlpha * in_column)) return {k, 1, k};
  const Survey<T> other = survey(own.row);
  // The two columns share an element, but may have rounded it differently.
  const Real<T> in_row = larger(in_column, magnitude(other.largest));
  if (diagonal != 0 && diagonal >= kAlpha * in_column * (in_column / in_row)) return {k, 1, k};
  return {k, magnitude(other.diagonal) >= kAlpha * in_row ? 1 : 2, own.row};
}

template <class T>
KERF_INLINE Survey<T> survey_by_elements(const Indefinite<T>& a, Index k, Index j) {
  Survey<T> found{a.on_diagonal(a(j, j))};
  Real<T> most = 0;
  const bool takes_last = a.uplo() == Uplo::kUpper;
  const auto look = [&](Index i, T x) __attribute__((always_inline)) {
    const Real<T> size = magnitude(x);
    found.row = size > most || (takes_last && size == most) ? i : found.row;
    most = size > most ? size : most;
  };
  for (Index i = k; i < j; ++i) look(i, a(j, i));
  for (Index i = j + 1; i < a.order(); ++i) look(i, a(i, j));
  found.largest = most;
  return found;
}

// Records a step whose rows and columns are in place, and returns its block.
template <class T>
KERF_INLINE PivotBlock<T> finish(const Indefinite<T>& a, const Step& step) {
  a.record(step);
  for (Index j = step.first; kIsComplex<T> && j < step.end(); ++j) a(j, j) = a.on_diagonal(a(j, j));
  return block_of(a, step, a(step.last(), step.first));
}

// The columns from k on, with each update made at once. For a real matrix this is the reference's own
// arithmetic, so a small singular one meets a zero pivot whenever it does there.
template <class T>
[[gnu::noinline]] void factor_by_elements(const Context& context, const Indefinite<T> a, Index k) {
  while (k < a.order()) {
    const auto survey = [&](Index j) { return survey_by_elements(a, k, j); };
    const Step step = choose_step(k, survey(k), survey);
    if (step.other != step.last()) exchange_symmetrically(context, a, step, k);
    const PivotBlock<T> d = finish(a, step);
    k = step.end();
    for (Index j = k; j < a.order(); ++j) {
      T x = a(j, step.first), y = a(j, step.last());
      d.divide(x, y);
      const T first = a.mirror(x), second = a.mirror(y);
      if (step.size == 1) {
        for (Index i = j; i < a.order(); ++i) a(i, j) = a(i, j) - a(i, k - 1) * first;
      } else {
        for (Index i = j; i < a.order(); ++i)
          a(i, j) = a(i, j) - a(i, k - 2) * first - a(i, k - 1) * second;
        a(j, k - 1) = y;
      }
      a(j, step.first) = x;
    }
  }
}

template <class T>
class Panel {
 public:
  Panel(const Context& context, const Indefinite<T>& a, Index first)
      : context_(context), a_(a), first_(first), end_(first) {}

  // Takes steps until it has so many columns, or one more, and updates the rest. Returns its end.
  Index factor(Index width) {
    take_steps(first_ + width);
    divide_triangle();
    update_rest();
    // LAPACK stores each column as it was before the later exchanges.
    for (Index end = end_; end > first_;) {
      const Step step = a_.step_before(end);
      exchange_rows(a_, step, {first_, step.first});
      end = step.first;
    }
    return end_;
  }

 private:
  static constexpr Index kMostColumns = kWidestIndefinitePanel / kParts<T> + 1;
  static constexpr Index kLongestCopy = kStackBytes / 2 / kBytes<T>;

  std::span<const PivotBlock<T>> blocks() const { return {blocks_, blocks_ + count_}; }
  Index longest_copy() const { return context_.tuning.indefinite_column_bytes / kBytes<T>; }

  // Calls each(first, x, y, d) for each step that ends by `end`, with row i's elements in its columns.
  template <class Each>
  KERF_INLINE void along_row(Index i, Index end, Each each) const {
    const View<T> w = a_.view();
    Index j = first_;
    for (const PivotBlock<T>& d : blocks()) {
      if (j + d.size > end) return;
      each(j, w(i, j), w(i, j + d.size - 1), d);
      j += d.size;
    }
  }

  // The factors of the panel's columns, in the order of memory, in the update of column j.
  [[gnu::noinline]] void find_factors(Index j, T* factors) const {
    const bool backwards = a_.uplo() == Uplo::kUpper;
    const Strided<T> by_column{factors + (backwards ? end_ - 1 : -first_), backwards ? -1 : 1};
    along_row(j, end_, [&](Index column, T x, T y, const PivotBlock<T>& d) {
      d.divide(x, y);
      by_column[column + d.size - 1] = a_.mirror(y);
      by_column[column] = a_.mirror(x);
    });
  }

  [[gnu::noinline]] void update(Range rows, const T* factors, T* column) const {
    if (end_ == first_) return;
    const BandMatrix<const T> w = a_.block(rows, {first_, end_});
    context_.vectors<T>().gemv_n(w.stored, /*conjugate_a=*/false, -1, {factors, 1}, column);
  }

  // These rows of column j as it is stored, of which those above the diagonal lie in row j.
  void fetch(Range rows, Index j, T* column) const {
    const Range stored{max(rows.begin, j), rows.end};
    const Index origin = a_.place(rows).begin;
    const Indefinite<T> a = a_;
    for (Index i = rows.begin; i < min(j, rows.end); ++i)
      column[a.place(i) - origin] = a.mirror(a(j, i));
    if (stored.size() > 0)
      copy_column(a.column(stored, j), column + a.place(stored).begin - origin);
  }

  void copy_column(Vector<const T> from, T* to) const {
    context_.vectors<T>().copy(from.size * kParts<T>, parts_of(from.data), parts_of(to));
  }

  // If the column fits in `copy`, it is left there, up to date.
  [[gnu::noinline]] Survey<T> survey(Index j, T* copy) const {
    T factors[kMostColumns];
    find_factors(j, factors);
    Survey<T> found{};
    for (const Range band : Partition::by(a_.place({end_, a_.order()}), longest_copy(), 1)) {
      fetch(a_.place(band), j, copy);
      update(a_.place(band), factors, copy);
      const Index diagonal = a_.place(j) - band.begin;
      const bool has_diagonal = diagonal >= 0 && diagonal < band.size();
      if (has_diagonal) {
        found.diagonal = a_.on_diagonal(copy[diagonal]);
        copy[diagonal] = 0;
      }
      const Index at = max(context_.vectors<T>().search[0](band.size(), copy), 0);
      if (magnitude(copy[at]) > magnitude(found.largest)) {
        found.largest = copy[at];
        found.row = a_.place(band.begin + at);
      }
      if (has_diagonal) copy[diagonal] = found.diagonal;
    }
    return found;
  }

  // Column j of the step comes from a copy that was made before the exchange.
  [[gnu::noinline]] void store(const Step& step, Index j, T* copy) const {
    const Index origin = a_.place({step.first, a_.order()}).begin;
    exchange(copy[a_.place(step.last()) - origin], copy[a_.place(step.other) - origin]);
    const Range rows{j, a_.order()};
    copy_column({copy + a_.place(rows).begin - origin, rows.size()}, a_.column(rows, j).data);
  }

  // For a column that was too long to keep.
  void update_in_place(Index j) const {
    T factors[kMostColumns];
    find_factors(j, factors);
    update({j, a_.order()}, factors, a_.column({j, a_.order()}, j).data);
  }

  [[gnu::noinline]] void take_steps(Index end) {
    alignas(kCacheLine) T copies[2][kLongestCopy];
    while (end_ < min(end, a_.order())) {
      const Index k = end_;
      const Survey<T> own = survey(k, copies[0]);
      Survey<T> other{};
      const Step step = choose_step(k, own, [&](Index j) { return other = survey(j, copies[1]); });
      const bool leads_with_own = step.size == 2 || step.other == k;
      exchange_symmetrically(context_, a_, step, first_);
      if (a_.order() - k <= longest_copy()) {
        store(step, k, copies[leads_with_own ? 0 : 1]);
        if (step.size == 2) store(step, k + 1, copies[1]);
      } else {
        for (Index j = k; j < step.end(); ++j) update_in_place(j);
        // The pivot must be the very number that was chosen.
        a_(step.last(), k) = step.size == 2 ? own.largest : (leads_with_own ? own : other).diagonal;
      }
      blocks_[count_++] = finish(a_, step);
      end_ = step.end();
    }
  }

  // The panel's own rows of W become those of L.
  void divide_triangle() const {
    for (Index i = first_ + 1; i < end_; ++i)
      along_row(i, i, [](Index, T& x, T& y, const PivotBlock<T>& d) { d.divide(x, y); });
  }

  // W becomes L = W * inverse(D). Its columns lie as the panel's do.
  void divide(const Matrix<T>& w) const {
    const bool backwards = a_.uplo() == Uplo::kUpper;
    T* x = &w(0, backwards ? w.columns - 1 : 0);
    const Index next = backwards ? -w.ld : w.ld, rows = w.rows;
    for (const PivotBlock<T>& block : blocks()) {
      const PivotBlock<T> d = block;  // A copy, which no store to W can change.
      T* const y = x + (d.size - 1) * next;
      if (d.size == 1 && d.scales[0].is_one_factor()) {
        context_.vectors<T>().scal(rows, d.scales[0].factor(), x);
      } else {
        for (Index i = 0; i < rows; ++i) d.divide(x[i], y[i]);
      }
      x = y + next;
    }
  }

  // A22 -= W * transpose(L). `space` holds so many rows of L at a time, which changes no bit. They
  // take the place of W's, which no later column needs.
  [[gnu::noinline]] void update_rest(T* space, Index most_rows) const {
    const Range panel{first_, end_};
    for (const Range own : Partition::by({end_, a_.order()}, most_rows, 1)) {
      const Matrix<T> w = a_.block(own, panel), l{space, w.rows, w.columns, w.rows};
      copy(context_, w, l);
      divide(l);
      const Matrix<T> right = l.transposed().conjugate(a_.is_hermitian());
      gemm_part(context_, -1, w, right, 1, a_.block(own, own), a_.uplo());
      if (const Range below{own.end, a_.order()}; below.size() != 0)
        gemm_part(context_, -1, a_.block(below, panel), right, 1, a_.block(below, own));
      copy(context_, l, w);
    }
  }

  [[gnu::noinline]] void update_rest() const {
    constexpr Index kOnStack = 2048 / kBytes<T>;
    const Index rows = a_.order() - end_, columns = end_ - first_;
    if (rows == 0) return;
    if (rows * columns > kOnStack) {
      const Scratch scratch(rows * columns * kBytes<T>);
      if (T* const space = scratch.data<T>()) return update_rest(space, rows);
    }
    alignas(kCacheLine) T space[kOnStack];
    update_rest(space, kOnStack / columns);
  }

  const Context& context_;
  const Indefinite<T> a_;
  Index first_, end_, count_ = 0;
  PivotBlock<T> blocks_[kMostColumns];
};

// Wide panels suit gemm, and narrow ones leave less to gemv.
template <class T>
Index panel_width(const Tuning& tuning, Index rest) {
  constexpr Index kRowsPerColumn = 10, kUnit = 8;
  const Index least = tuning.indefinite_panel / kParts<T>;
  return min(max(round_down(rest / kRowsPerColumn, kUnit), least), 4 * least);
}

// Returns the first column that it has left.
template <class T>
[[gnu::noinline]] Index factor_panels(const Context& context, const Indefinite<T>& a, Index left) {
  const Index n = a.order();
  return with_crew_for<T>(context, n, n, n / 6, [&] {
    Index k = 0;
    while (n - k > left) k = Panel<T>(context, a, k).factor(panel_width<T>(context.tuning, n - k));
    return k;
  });
}

}  // namespace

template <class T>
Index sytrf(const Context& context, const Indefinite<T>& a) {
  const Index small = context.tuning.indefinite_by_elements / kParts<T>;
  factor_by_elements(context, a, a.order() > small ? factor_panels(context, a, small) : 0);
  for (Index j = 0; j < a.order(); ++j) {
    const T pivot = a(j, j);
    if ((pivot == T(0) || std::isnan(magnitude(pivot))) && a.step_from(j).size == 1)
      return a.place(j) + 1;
  }
  return 0;
}

#define KERF_INSTANTIATE(T) template Index sytrf(const Context&, const Indefinite<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
