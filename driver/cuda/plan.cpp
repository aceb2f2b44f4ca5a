#include "driver/cuda/plan.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace kerf::cuda {
namespace {

// Times are in nanoseconds, fitted on an H200 as the paces are. Only their ratios matter.
constexpr double kBytesPerNanosecond = 4300;
constexpr double kSecondLaunch = 2500, kEachSlice = 27, kSliceBytesPerNanosecond = 3300;

double fourth_power(double x) { return x * x * x * x; }

// The cost model, for one tile and one batch.
template <class T>
class Estimate {
 public:
  Estimate(const TileKernels<T>& kernels, const Products<T>& p, const Gpu& gpu)
      : tiling_(kernels.tiling), pace_(kernels.pace), k_(p.k), sms_(gpu.sms) {
    const int shared_bytes = kernels.multiply[p.a.along_k][p.b.along_k].shared_bytes;
    residents = std::min(tiling_.residents, gpu.shared_bytes / shared_bytes);
    busy_per_k_ = pace_.busy_per_k + pace_.per_row_along_k * (p.a.along_k * tiling_.rows +
                                                              p.b.along_k * tiling_.columns);
    const double elements = 1.0 * p.m * p.n + (1.0 * p.m + p.n) * p.k;
    traffic_ = elements * p.count * sizeof(T) / kBytesPerNanosecond;
  }

  // No plan of so many tiles is quicker.
  double least(Index tiles) const { return std::max(busy_per_k_ * k_ * tiles / sms_, traffic_); }

  double of(const Grid& grid) const {
    const double blocks = time_for(grid.whole_tiles, round_up(k_, tiling_.depth)) +
                          time_for(grid.sliced_tiles * grid.slices, grid.slice_depth);
    // Whichever is longer, and a little more where they are close.
    const double first = std::sqrt(std::sqrt(fourth_power(blocks) + fourth_power(traffic_)));
    if (grid.sliced_tiles == 0) return first;
    const double bytes = sizeof(T) * tiling_.rows * tiling_.columns * grid.sliced_tiles;
    return first + kSecondLaunch + grid.slices * (kEachSlice + bytes / kSliceBytesPerNanosecond);
  }

  int residents;

 private:
  // The busiest SM takes its blocks in waves.
  double time_for(int blocks, Index depth) const {
    const Index most = ceil_div(blocks, sms_), waves = ceil_div(most, residents);
    return most * (pace_.busy + busy_per_k_ * depth) +
           waves * (pace_.idle + pace_.idle_per_k * depth);
  }

  const Tiling& tiling_;
  const Pace& pace_;
  int k_, sms_;
  double busy_per_k_, traffic_;
};

}  // namespace

Grid make_grid(const Tiling& tiling, int m, int n, int k, int count, int sliced_tiles, int slices) {
  const int down = ceil_div(m, tiling.rows), across = ceil_div(n, tiling.columns);
  const int depth = slices > 1 ? round_up(ceil_div(k, slices), tiling.depth) : 0;
  return {down,
          across,
          down * across * count - sliced_tiles,
          sliced_tiles,
          slices > 1 ? static_cast<int>(ceil_div(k, depth)) : 1,
          depth};
}

template <class T>
Plan<T> plan_for(const Products<T>& given, const Gpu& gpu) {
  Plan<T> best{};
  double least = INFINITY;
  for (const TileKernels<T>& kernels : tile_kernels<T>()) {
    const Tiling& tiling = kernels.tiling;
    // An oblong tile lies the way that wastes less, and upright if neither does.
    const auto tiles_for = [&](int m, int n) {
      return saturating_product(ceil_div(m, tiling.rows) * ceil_div(n, tiling.columns),
                                given.count);
    };
    const bool transposed = tiles_for(given.n, given.m) < tiles_for(given.m, given.n);
    const Products<T> p = transposed ? transpose(given) : given;
    const Index tiles = tiles_for(p.m, p.n);
    const Estimate<T> estimate(kernels, p, gpu);
    if (estimate.residents == 0 || tiles > INT_MAX / 2 || estimate.least(tiles) >= least) continue;

    const auto consider = [&](int sliced_tiles, int slices) {
      const Grid grid = make_grid(tiling, p.m, p.n, p.k, p.count, sliced_tiles, slices);
      if (const double time = estimate.of(grid); time < least) {
        least = time;
        best = {&kernels, transposed, grid};
      }
    };
    consider(0, 1);
    if (!gpu.has_memory_pools || estimate.least(tiles) + kSecondLaunch >= least) continue;
    // The tiles of a last, partial wave are sliced so as to give each SM a whole number of blocks.
    // Whole tiles must fill their waves, or the GPU would spread them unevenly among the slices.
    const int rest = tiles % (gpu.sms * estimate.residents);
    for (int each = 1; rest > 0 && each <= 2 * estimate.residents + 2; each += 1 + each / 4) {
      const int slices = std::min(gpu.sms * each / rest, p.k / (2 * tiling.depth));
      if (slices > 1) consider(rest, slices);
    }
  }
  return best;
}

template Plan<float> plan_for(const Products<float>&, const Gpu&);
template Plan<double> plan_for(const Products<double>&, const Gpu&);

}  // namespace kerf::cuda
