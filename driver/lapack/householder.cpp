#include "driver/lapack/householder.h"

#include <cmath>

#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/tiny/tiny.h"
#include "driver/runtime/crew.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

// sum_of_squares, without the kernel.
template <class T>
KERF_INLINE Real<T> sum_of_few_squares(Vector<T> x) {
  using Limits = SquareLimits<Real<T>>;
  const auto square = [](Real<T> part) {
    const Real<T> size = Limits::clamp(magnitude(part), Limits::kLeast, Limits::kMost);
    return size * size;
  };
  Real<T> sum = 0;
  for (Index i = 0; i < x.size; ++i)
    sum += kIsComplex<T> ? square(real(x[i])) + square(imaginary(x[i])) : square(real(x[i]));
  return sum;
}

// `length` is the norm of (alpha, x). Beta gets the sign that keeps alpha - beta from cancelling.
template <class T>
KERF_INLINE Reflector<T> reflector_of_length(const Context& context, T alpha, Vector<T> x,
                                             Real<T> length) {
  const Real<T> beta = -std::copysign(length, real(alpha));
  const T scale = inverse_of(alpha - beta);
  if (x.size < tiny::kMostRows<T>) {
    for (Index i = 0; i < x.size; ++i) x[i] = scale * x[i];
  } else {
    scal(context, scale, x);
  }
  if constexpr (kIsComplex<T>) {
    return {{(beta - alpha.re) / beta, -alpha.im / beta}, beta, scale};
  } else {
    return {(beta - alpha) / beta, beta, scale};
  }
}

// For lengths whose squares are out of range. At either end of the range itself, the vector is
// first scaled by a power of two, which changes neither v nor tau.
template <class T>
[[gnu::cold, gnu::noinline]] Reflector<T> make_extreme_reflector(const Context& context, T alpha,
                                                                 Vector<T> x) {
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  constexpr R kTiny = Limits::min() / Limits::epsilon(), kHuge = Limits::max() / 4;
  const R rest = nrm2<T>(context, x);
  if (rest == 0 && imaginary(alpha) == 0) return {0, real(alpha), 1};
  const auto length_of = [](T first, R others) {
    const KeepErrno keep;
    if (std::isnan(magnitude(first) + others)) return magnitude(first) + others;
    return std::hypot(std::hypot(real(first), imaginary(first)), others);
  };
  const R length = length_of(alpha, rest);
  const R factor = length < kTiny ? 1 / kTiny : length > kHuge ? R(0.125) : 1;
  if (factor == 1) return reflector_of_length(context, alpha, x, length);
  for (Index i = 0; i < x.size; ++i) x[i] = factor * x[i];
  alpha = factor * alpha;
  const Reflector<T> h =
      reflector_of_length(context, alpha, x, length_of(alpha, nrm2<T>(context, x)));
  return {h.tau, h.beta / factor, 0};
}

// One reflector on a column-major C: w = transpose(adjoint(v) * C), and C -= tau * v *
// transpose(w).
template <class T>
[[gnu::noinline]] void reflect_by_one(const Context& context, const Reflectors<T>& h,
                                      const Matrix<T>& c) {
  constexpr Index kLongest = 2048 / kBytes<T>;
  const T tau = conjugate(h.tau_of(0), h.is_adjoint);
  if (tau == T(0)) return;
  const Range below{1, c.rows};
  const Vector<const T> v = h.v.column(0).part(below);
  if (c.columns <= 2 && !h.v.conjugated) {
    for (Index j = 0; j < c.columns; ++j) {
      const Vector<T> rest = c.column(j).part(below);
      const T taken = tau * (c(0, j) + dot<T>(context, v, rest, /*conjugate_x=*/true));
      c(0, j) = c(0, j) - taken;
      axpy(context, -taken, v, rest);
    }
    return;
  }
  // gemv conjugates only its matrix, and so gives conjugate(w) unless v is conjugated already.
  const bool turned = kIsComplex<T> && !h.v.conjugated;
  T w[kLongest];
  for (const Range columns : Partition::by({0, c.columns}, kLongest, 8)) {
    const Matrix<T> rest = c.block(below, columns);
    const Vector<T> sums{w, columns.size()}, top = c.row(0).part(columns);
    for (Index j = 0; j < sums.size; ++j) w[j] = conjugate(top[j], turned);
    if (!rest.empty())
      gemv_in_blocks<T>(context, 1, rest.transposed().conjugate(turned), v.view(), 1, sums.view());
    for (Index j = 0; j < sums.size; ++j) {
      w[j] = tau * conjugate(w[j], turned);
      top[j] = top[j] - w[j];
    }
    const OuterProduct<T> term{.alpha = -1, .x = v, .conjugate_x = h.v.conjugated, .y = sums};
    if (!rest.empty()) ger_in_blocks(context, &term, 1, BandMatrix<T>(rest).stored);
  }
}

// A row-major C gets all the reflectors in one band of columns, while that is in L1.
template <class T>
void reflect_in_bands(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const PanelKernels<T>& kernels = context.panels<T>();
  const Index width = 4 * kernels.lanes * max(1, 64 / c.rows);
  for (Index first = 0; first < c.columns; first += width) {
    for (Index turn = 0; turn < q.count(); ++turn) {
      const Index r = q.in_turn(turn);
      const RowReflector<T> h{q.v.column(r).view().from(r), q.v.conjugated, c.rows - r,
                              conjugate(q.tau_of(r), q.is_adjoint)};
      if (h.tau != T(0)) kernels.reflect_rows(h, &c(r, first), c.ld, min(width, c.columns - first));
    }
  }
}

// The columns of C are independent, so threads share them.
template <class T>
void reflect_in_kernel(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const auto finish = [&](Range columns) {
    if (!c.by_columns()) return reflect_in_bands(context, q, c.columns_in(columns));
    context.panels<T>().reflect(
        {q.v.data, q.v.ld, c.rows, q.count(), q.tau, q.tau_conjugated, q.is_adjoint},
        &c(0, columns.begin), c.ld, columns.size());
  };
  if (c.columns <= 4 || c.rows * c.columns * q.count() < 32768) return finish({0, c.columns});
  const Demand demand = demand_for(cycles_for<T>(context, c.rows, c.columns, 4 * q.count()));
  const Partition shares = Partition::into({0, c.columns}, demand.threads, c.by_columns() ? 4 : 32);
  for_each_task(demand, shares.count(), [&](Index share) { finish(shares[share]); });
}

// Whether a kernel can apply them, and sooner than gemm would a block.
template <class T>
bool suits_a_kernel(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const Index least_order = context.tuning.reflector_block_order / kParts<T>;
  if (!c.by_columns()) return q.count() < 4 || c.rows < least_order / 2;
  if (!q.v.by_columns() || q.v.conjugated || is_tall_panel<T>(context.tuning, c.rows)) return false;
  return q.count() < reflectors_in_a_block<T>(context) || min(c.rows, c.columns) < least_order;
}

template <class T>
void reflect_in_parts(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const Index block = reflectors_in_a_block<T>(context);
  const bool one_by_one = c.by_columns() && min(q.count(), c.columns) < min(4, block);
  const Partition parts = Partition::by({0, q.count()}, one_by_one ? 1 : block, 8);
  for (Index turn = 0; turn < parts.count(); ++turn) {
    const Range part = parts[q.is_adjoint ? turn : parts.count() - 1 - turn];
    (one_by_one ? reflect_by_one<T> : reflect_as_block<T>)(context, q.part(part),
                                                           c.rows_in({part.begin, c.rows}));
  }
}

}  // namespace

template <class T>
Reflector<T> make_reflector(const Context& context, T alpha, Vector<T> x) {
  using Limits = SquareLimits<Real<T>>;
  if (x.size == 0 && imaginary(alpha) == 0) return {0, real(alpha), 1};
  const Real<T> sum =
      x.size < tiny::kMostRows<T> ? sum_of_few_squares(x) : sum_of_squares<T>(context, x);
  const Real<T> size = Complex<Real<T>>(alpha).larger_part();
  if (!is_undistorted(sum, x.size) || !(size < Limits::kMost)) [[unlikely]]
    return make_extreme_reflector(context, alpha, x);
  return reflector_of_length(context, alpha, x, square_root(real(alpha * conjugate(alpha)) + sum));
}

template <class T>
void reflect(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  if (c.empty() || q.count() == 0) return;
  if (tiny::can_factor(c)) return tiny::reflect(q, c);
  if (suits_a_kernel(context, q, c)) return reflect_in_kernel(context, q, c);
  with_crew_for<T>(context, c.rows, c.columns, 2 * q.count(),
                   [&] { reflect_in_parts(context, q, c); });
}

#define KERF_INSTANTIATE(T)                                           \
  template Reflector<T> make_reflector(const Context&, T, Vector<T>); \
  template void reflect(const Context&, const Reflectors<T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
