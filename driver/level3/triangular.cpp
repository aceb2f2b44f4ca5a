// The triangle is halved until its blocks on the diagonal are small. All between them is a product
// for the engine. A small block takes X one panel at a time, through L1 and the fused tile.
#include "driver/level3/triangular.h"

#include <limits>

#include "driver/level1/vectors.h"
#include "driver/level2/gemv.h"
#include "driver/level3/copies.h"
#include "driver/level3/symmetric.h"
#include "driver/partition.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// The widest panel of this order, 192 bytes for each real column, fits on the stack.
template <class T>
constexpr Index kLargestOrder = 128 / kParts<T>;

// A recursive factorization makes most of its calls this small.
template <class T>
void apply_by_elements(const TriangularProblem<T>& p, Real<T> alpha) {
  for (Index turn = 0; turn < p.order; ++turn) {
    const Index j = p.upper == p.solve ? turn : p.order - 1 - turn;
    const Range others = p.upper ? Range{0, j} : Range{j + 1, p.order};
    for (Index i = 0; i < p.count; ++i) {
      T sum = 0;
      for (Index l = others.begin; l < others.end; ++l)
        sum = sum + p.x(i, l) * conjugate(p.t(l, j), p.conjugated);
      T own = p.solve ? alpha * p.x(i, j) - sum : p.x(i, j);
      // A zero stays zero where it would in trsv.
      if (!p.unit && !(p.solve && own == T(0) && p.t.row_stride != 1))
        own = p.solve ? own / conjugate(p.t(j, j), p.conjugated)
                      : own * conjugate(p.t(j, j), p.conjugated);
      p.x(i, j) = p.solve ? own : alpha * (own + sum);
    }
  }
}

template <class T>
void apply_row_by_row(const KernelSet& set, const TriangularProblem<T>& p, Real<T> alpha) {
  const bool by_columns = p.t.row_stride == 1, lower = by_columns != p.upper;
  const Banded<const T> a{p.t.data,
                          p.order,
                          p.order,
                          by_columns ? p.t.column_stride : p.t.row_stride,
                          0,
                          lower ? p.order - 1 : 0,
                          lower ? 0 : p.order - 1};
  for (Index i = 0; i < p.count; ++i) {
    const Strided<T> row{p.x.at(i, 0), p.x.column_stride};
    Level1<T>::scale_by_beta(set, p.order, alpha, row);
    Level2<T>::triangular(set, a, {lower, by_columns, p.conjugated, p.unit}, p.solve, row);
  }
}

template <class T>
[[gnu::noinline]] void apply_to_panels(const KernelSet& set, const TriangularProblem<T>& p,
                                       const Triangle<T>& triangle, Range rows) {
  const TypedKernels<T>& kernels = set.typed<T>();
  const Index lanes = set.of<T>().blocking.lanes / kParts<T>;
  StackSpace<T> space;
  for (const Range panel : Partition::by(rows, kernels.panel_vectors * lanes, lanes)) {
    const Index height = panel.size(), vectors = ceil_div(height, lanes),
                ld = vectors * lanes * kParts<T>;
    const View<T> x = p.x.from(panel.begin, 0);
    copy_matrix<T>(set, x.read_only(), height, p.order, space.data, ld);
    // Spare lanes repeat a real one, and so raise no flag of their own.
    for (Index i = height; i < vectors * lanes; ++i)
      for (Index j = 0; j < p.order; ++j) space.data[i + j * ld] = space.data[j * ld];
    kernels.triangular_panel(triangle, p.solve, space.data + (p.upper ? 0 : (p.order - 1) * ld),
                             p.upper ? ld : -ld, vectors);
    if (x.row_stride == 1) {
      copy_matrix<T>(set, {space.data, 1, ld}, height, p.order, x.data, x.column_stride);
    } else {
      copy_matrix<T>(set, {space.data, ld, 1}, p.order, height, x.data, x.row_stride);
    }
  }
}

template <class T>
[[gnu::noinline]] void apply_small_triangle(const KernelSet& set, const TriangularProblem<T>& p,
                                            Real<T> alpha) {
  // Read backwards, a lower triangle is an upper one.
  const View<const T> upper = p.upper ? p.t
                                      : View<const T>{p.t.at(p.order - 1, p.order - 1),
                                                      -p.t.row_stride, -p.t.column_stride};
  T diagonal[kLargestOrder<T>];
  for (Index j = 0; j < p.order && !p.unit; ++j) {
    diagonal[j] = conjugate(upper(j, j), p.conjugated);
    if (!p.solve) continue;
    // Only division is safe with a pivot whose inverse is out of range.
    constexpr Real<T> kTiny = 4 * std::numeric_limits<Real<T>>::min();
    if (magnitude(diagonal[j]) < kTiny || magnitude(diagonal[j]) > 1 / kTiny)
      return apply_row_by_row(set, p, alpha);
    diagonal[j] = T(1) / diagonal[j];
  }
  const Triangle<T> triangle{upper, p.order, p.conjugated, p.unit ? nullptr : diagonal, alpha};
  const Demand demand = demand_for(cycles_for<T>(set, p.count, p.order, p.order / 2 + 16));
  const Index panel = set.typed<T>().panel_vectors * set.of<T>().blocking.lanes / kParts<T>;
  const Partition shares =
      Partition::into({0, p.count}, demand.threads == 1 ? 1 : 2 * demand.threads, panel);
  for_each_task(demand, shares.count(),
                [&](Index share, int) { apply_to_panels(set, p, triangle, shares[share]); });
}

template <class T>
void apply_by_halves(const KernelSet& set, const TriangularProblem<T>& p, Real<T> alpha) {
  // A few rows leave a panel's lanes idle, so more of their work is left to the engine.
  const bool few = p.count * kParts<T> < 2 * set.of<T>().blocking.lanes;
  if (p.order <= (few ? 48 / kParts<T> : kLargestOrder<T>))
    return apply_small_triangle(set, p, alpha);
  const Partition halves = Partition::into({0, p.order}, 2, p.order > 192 ? 48 : 16 / kParts<T>);
  // `trail` depends on `lead`.
  const Range lead = halves[p.upper ? 0 : 1], trail = halves[p.upper ? 1 : 0];
  const auto recurse = [&](Range part, Real<T> factor) {
    apply_by_halves<T>(set,
                       {p.count, part.size(), p.x.from(0, part.begin),
                        p.t.from(part.begin, part.begin), p.upper, p.conjugated, p.unit, p.solve},
                       factor);
  };
  recurse(p.solve ? lead : trail, alpha);
  multiply<T>(set, p.count, trail.size(), lead.size(), p.solve ? -1 : alpha,
              {p.x.from(0, lead.begin).read_only()},
              {p.t.from(lead.begin, trail.begin), p.conjugated}, p.solve ? alpha : 1,
              p.x.from(0, trail.begin));
  recurse(p.solve ? trail : lead, p.solve ? 1 : alpha);
}

}  // namespace

template <class T>
void apply_triangle(const KernelSet& set, const TriangularProblem<T>& p, T alpha) {
  if (p.count == 0 || p.order == 0) return;
  if (alpha == T(0) || imaginary(alpha) != 0) {
    multiply<T>(set, p.count, p.order, 0, 0, {}, {}, alpha, p.x);
    if (alpha == T(0)) return;
    alpha = 1;
  }
  if ((p.count | p.order) < 8 && p.count * p.order * p.order <= 64)
    return apply_by_elements(p, real(alpha));
  if (p.count == 1) return apply_row_by_row(set, p, real(alpha));
  apply_by_halves(set, p, real(alpha));
}

#define KERF_INSTANTIATE(T) \
  template void apply_triangle(const KernelSet&, const TriangularProblem<T>&, T);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
