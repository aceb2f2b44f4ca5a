#include "driver/level2/points.h"

#include "driver/level2/blocks.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// A multiple of what any kernel takes at once.
constexpr Index kBlockOfPoints = 64;

// For at most kMostCoordinates columns. The points that are left over go to gemm's tiles.
template <class T>
[[gnu::noinline]] void map_in_kernel(const Context& context, const DirectGemm<T>& given) {
  constexpr Index kParted = 512 / kBytes<T>;  // Points at a time, where A must be parted first.
  alignas(kCacheLine) T parted[kMostCoordinates * kParted];
  T dense_b[kMostCoordinates * kMostCoordinates];

  const bool c_by_columns = given.c.row_stride == 1;
  DirectGemm<T> p = given.copy();
  // Beyond L1, the narrower vectors stream better.
  if (c_by_columns && p.a.row_stride == 1 && borrows_points<T>(context) &&
      p.m * (p.k + p.n) * kBytes<T> <= context.tuning.l1_bytes) {
    p.walk = Walk::kDown;
    return context.gemm<T>().outer(p);
  }
  const View<T> b{dense_b, c_by_columns ? 1 : p.n, c_by_columns ? p.k : 1};
  for (Index j = 0; j < p.n; ++j)
    for (Index l = 0; l < p.k; ++l) b(l, j) = given.b(l, j);
  p.b = b.read_only();
  const Index step = kMappedVectors * context.points<T>().lanes;
  for (Index done = 0; done < given.m; done += p.m) {
    const bool is_left_over = given.m - done < step;
    p.m = is_left_over ? given.m - done : (given.m - done) & -step;
    p.a = given.a.from(done, 0);
    p.c = given.c.from(done, 0);
    // The kernel needs A's columns to be contiguous if C's are not, and gemm's tiles if they are.
    if (p.a.row_stride != 1 && c_by_columns == is_left_over) {
      p.m = min(p.m, kParted);
      context.copies<T>().copy(p.a, p.m, p.k, parted, kParted);
      p.a = {parted, 1, kParted};
    }
    if (is_left_over) return context.gemm<T>().outer(c_by_columns ? p.copy() : p.transposed());
    context.points<T>().map(p);
  }
}

// Level 1's dot product has several chains of sums, so its runs may be longer.
template <class T>
constexpr Index kRunOfDots = 2 * kTermsInARun* kCacheLine / kBytes<T>;

template <class T>
[[gnu::noinline]] PointSums<T> dot_columns(const Context& context, const PointPair<T>& p,
                                           Range run) {
  Contiguous<const T, kRunOfDots<T>> x(context, {p.b.data, p.b.row_stride}, run);
  PointSums<T> sums{};
  for (Index i = 0; i < p.m; ++i)
    sums.elements[i] =
        context.vectors<T>().dot(run.size(), p.a.at(run.begin, i), x.data(), p.conjugate_a);
  return sums;
}

template <class T>
[[gnu::noinline]] PointSums<T> sum_in_runs(const Context& context, const PointPair<T>& p,
                                           Summing summing, Range own) {
  constexpr Index kRun = kTermsInARun * kCacheLine / kBytes<T>;
  return sum_of_runs(own, summing == Summing::kByDots ? kRunOfDots<T> : kRun, [&](Range run) {
    if (summing == Summing::kByDots) return dot_columns(context, p, run);
    return context.points<T>().sum(
        {run.size(), p.m, p.n, p.a.from(run.begin, 0), p.b.from(run.begin, 0), p.conjugate_a});
  });
}

// Threads take slices of the points.
template <class T>
[[gnu::noinline]] PointSums<T> sum_in_slices(const Context& context, const PointPair<T>& p,
                                             Summing summing, Index bytes) {
  const Partition slices =
      Partition::into({0, p.points}, slices_of(bytes, kSliceBytes), kBlockOfPoints);
  return reduce_parts(
      demand_for_traffic(bytes), slices.count(),
      [&](Index slice) { return sum_in_runs(context, p, summing, slices[slice]); },
      [](const PointSums<T>& left, const PointSums<T>& right) { return left + right; });
}

}  // namespace

template <class T>
void map_points(const Context& context, const DirectGemm<T>& given) {
  const DirectGemm<T> p =
      given.m > min(given.n, kMostCoordinates) ? given.copy() : given.transposed();
  const auto map = [&](Range rows) {
    DirectGemm<T> part = p.copy();
    part.m = rows.size();
    part.a = p.a.from(rows.begin, 0);
    for (Index j = 0; j < p.n; j += kMostCoordinates) {
      part.n = min(kMostCoordinates, p.n - j);
      part.b = p.b.from(0, j);
      part.c = p.c.from(rows.begin, j);
      map_in_kernel(context, part);
    }
  };
  const Index bytes = p.m * (p.k + 2 * p.n) * kBytes<T>;
  if (bytes < 2 * kSliceBytes) return map({0, p.m});
  const Demand demand = demand_for_traffic(bytes);
  const Partition parts = Partition::into(
      {0, p.m}, round_up(slices_of(bytes, kSliceBytes), demand.threads), kBlockOfPoints);
  for_each_task(
      demand, parts.count(), [&](Index part) { map(parts[part]); }, next_direction());
}

template <class T>
void sum_over_points(const Context& context, const DirectGemm<T>& given, Summing summing) {
  const DirectGemm<T> p = given.m >= given.n ? given.copy() : given.transposed();
  const PointPair<T> pair{p.k, p.m, p.n, p.a.transposed(), p.b, p.conjugate_a};
  const Index bytes = (p.m + p.n) * p.k * kBytes<T>;
  const PointSums<T> sums = bytes < 2 * kSliceBytes ? sum_in_runs(context, pair, summing, {0, p.k})
                                                    : sum_in_slices(context, pair, summing, bytes);
  for (Index j = 0; j < p.n; ++j) {
    for (Index i = 0; i < p.m; ++i) {
      const T term = scaled(p.alpha, sums.elements[j * p.m + i]);
      p.c(i, j) = p.beta == T(0) ? term : scaled(p.beta, p.c(i, j)) + term;
    }
  }
}

#define KERF_INSTANTIATE(T)                                       \
  template void map_points(const Context&, const DirectGemm<T>&); \
  template void sum_over_points(const Context&, const DirectGemm<T>&, Summing);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
