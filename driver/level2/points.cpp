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
  constexpr Index kRoom = (8 << 10) / kBytes<T>;  // For where A must be parted first.
  alignas(kCacheLine) T parted[kRoom];
  T dense_b[kMostCoordinates * kMostCoordinates];

  const bool c_by_columns = given.c.row_stride == 1;
  DirectGemm<T> p = given.copy();
  const View<T> b{dense_b, c_by_columns ? 1 : p.n, c_by_columns ? p.k : 1};
  for (Index j = 0; j < p.n; ++j)
    for (Index l = 0; l < p.k; ++l) b(l, j) = given.b(l, j);
  p.b = b.read_only();
  const Index step = kMappedVectors * context.points<T>().lanes;
  const bool a_is_dense = p.a.row_stride == p.k && p.a.column_stride == 1;
  for (Index done = 0; done < given.m; done += p.m) {
    // If C is not read, the last points can overlap those before them.
    if (p.beta == T(0) && given.m >= step) done = min(done, given.m - step);
    const bool is_left_over = given.m - done < step;
    p.m = is_left_over ? given.m - done : (given.m - done) & -step;
    p.a = given.a.from(done, 0);
    p.c = given.c.from(done, 0);
    // The kernel can part a dense A if it need not part C. gemm's tiles take any A as their B.
    const bool takes_a = is_left_over ? !c_by_columns : c_by_columns && a_is_dense;
    if (p.a.row_stride != 1 && !takes_a) {
      const Index ld = min(round_up(p.m, kBlockOfPoints), kRoom / p.k & -kBlockOfPoints);
      p.m = min(p.m, ld);
      context.copies<T>().copy(p.a, p.m, p.k, parted, ld);
      p.a = {parted, 1, ld};
    }
    if (is_left_over) return context.gemm<T>().outer(c_by_columns ? p.copy() : p.transposed());
    context.points<T>().map(p);
  }
}

// With its two or more chains, the kernel for columns can take longer runs.
template <class T>
constexpr Index kRunOfColumns = 2 * kTermsInARun* kCacheLine / kBytes<T>;

template <class T>
KERF_INLINE PointSums<T> sum_of_run(const Context& context, const PointPair<T>& p, Range run,
                                    View<const T> b) {
  if (p.in_columns && p.m == 1)
    return {context.vectors<T>().dot(run.size(), p.a.at(run.begin, 0), b.data, p.conjugate_a)};
  return context.points<T>().sum(
      {run.size(), p.m, p.n, p.a.from(run.begin, 0), b, p.conjugate_a, p.in_columns});
}

// The kernel may overlap backwards from a short last run, so the copy of B begins a vector early. The
// first run is never so short.
template <class T>
[[gnu::noinline]] PointSums<T> sum_with_copy(const Context& context, const PointPair<T>& p,
                                             Range run) {
  constexpr Index kWidest = kCacheLine / kBytes<T>;
  const Index early = min(run.begin, kWidest);
  Contiguous<const T, kWidest + kRunOfColumns<T>> x(context, {p.b.data, p.b.row_stride},
                                                    {run.begin - early, run.end});
  return sum_of_run(context, p, run, {x.data() + early, 1, 0});
}

template <class T>
[[gnu::noinline]] PointSums<T> sum_in_runs(const Context& context, const PointPair<T>& p,
                                           Range own) {
  return sum_of_runs(own, p.in_columns ? kRunOfColumns<T> : kRunOfColumns<T> / 2, [&](Range run) {
    if (p.n == 1 && p.b.row_stride != 1) return sum_with_copy(context, p, run);
    return sum_of_run(context, p, run, p.b.from(run.begin, 0));
  });
}

// Threads take slices of the points.
template <class T>
[[gnu::noinline]] PointSums<T> sum_in_slices(const Context& context, const PointPair<T>& p,
                                             Index bytes) {
  const Partition slices =
      Partition::into({0, p.points}, slices_of(bytes, kSliceBytes), kBlockOfPoints);
  return reduce_parts(
      demand_for_traffic(bytes), slices.count(),
      [&](Index slice) { return sum_in_runs(context, p, slices[slice]); },
      [](const PointSums<T>& left, const PointSums<T>& right) { return left + right; });
}

// Threads take parts of the points.
template <class T>
[[gnu::noinline]] void map_in_parts(const Context& context, const DirectGemm<T>& p, Index bytes) {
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
  if (bytes < 2 * kSliceBytes) return map({0, p.m});
  const Demand demand = demand_for_traffic(bytes);
  const Partition parts = Partition::into(
      {0, p.m}, round_up(slices_of(bytes, kSliceBytes), demand.threads), kBlockOfPoints);
  for_each_task(
      demand, parts.count(), [&](Index part) { map(parts[part]); }, next_direction());
}

}  // namespace

template <class T>
void map_points(const Context& context, const DirectGemm<T>& p) {
  const Index bytes = p.m * (p.k + 2 * p.n) * kBytes<T>;
  if (p.n <= kMostCoordinates && bytes < 2 * kSliceBytes) return map_in_kernel(context, p);
  map_in_parts(context, p, bytes);
}

template <class T>
void sum_over_points(const Context& context, const DirectGemm<T>& given, Summing summing) {
  const DirectGemm<T> p = given.m >= given.n ? given.copy() : given.transposed();
  const PointPair<T> pair{
      p.k, p.m, p.n, p.a.transposed(), p.b, p.conjugate_a, summing == Summing::kInColumns};
  const Index bytes = (p.m + p.n) * p.k * kBytes<T>;
  const PointSums<T> sums = bytes < 2 * kSliceBytes ? sum_in_runs(context, pair, {0, p.k})
                                                    : sum_in_slices(context, pair, bytes);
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
