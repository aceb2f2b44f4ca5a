// The GPU's planner, which multiplies nothing.
#include "driver/cuda/plan.h"

#include <climits>
#include <random>
#include <set>

#include "test/support/environment.h"

namespace kerf::cuda {
namespace {

constexpr Gpu kH100{132, 227 << 10};

template <class T>
Plan<T> plan(int m, int n, int k, int count = 1, const Gpu& gpu = kH100) {
  return plan_for<T>({m, n, k, count, 1, 0, {}, {.along_k = true}, {}}, gpu);
}

Index blocks_of(const Grid& grid) { return grid.whole_tiles + grid.sliced_tiles * grid.slices; }

TEST(GpuPlan, CoversEveryShapeOnceWithinTheGpusMeans) {
  test::for_real_types([]<class T>() {
    std::mt19937 random(1);
    const auto size = [&](int bits) { return 1 + int(random() % (1U << random() % bits)); };
    std::set<const TileKernels<T>*> used;
    for (int trial = 0; trial < 20000; ++trial) {
      const Gpu gpu{size(9), trial % 2 == 0 ? 99 << 10 : 227 << 10};
      int m = size(16), n = size(16);
      const int k = size(32) - 1, count = size(8);
      SCOPED_TRACE(testing::Message() << m << " " << n << " " << k << " " << count);
      const auto [kernels, transposed, grid] = plan<T>(m, n, k, count, gpu);
      ASSERT_NE(kernels, nullptr);
      used.insert(kernels);
      const Tiling& tiling = kernels->tiling;
      if (transposed) std::swap(m, n);
      ASSERT_TRUE(!transposed || tiling.rows != tiling.columns);
      ASSERT_LE(kernels->multiply[transposed][!transposed].shared_bytes, gpu.shared_bytes);
      ASSERT_EQ(grid.whole_tiles + grid.sliced_tiles,
                ceil_div(m, tiling.rows) * ceil_div(n, tiling.columns) * count);
      if (grid.sliced_tiles == 0) continue;
      ASSERT_EQ(ceil_div(k, grid.slice_depth), grid.slices);
      ASSERT_EQ(grid.slice_depth % tiling.depth, 0);
      ASSERT_LE(sizeof(T) * tiling.rows * tiling.columns * grid.sliced_tiles * grid.slices,
                gpu.sms * (512U << 10));
    }
    EXPECT_EQ(used.size(), tile_kernels<T>().size()) << "a tile is never chosen";
  });
}

TEST(GpuPlan, GivesEverySmWork) {
  test::for_real_types([]<class T>() {
    for (const auto [m, n, k] : {std::array{8, 8, 1 << 20}, {100, 300, 50000}, {3, 2000, 30000}})
      EXPECT_GE(blocks_of(plan<T>(m, n, k).grid), kH100.sms * 9 / 10) << m << " " << n;
    // One tile too many for a wave is not left to run alone.
    EXPECT_GT(plan<T>(128 * 53, 128 * 5, 8192).grid.slices, 4);
  });
}

TEST(GpuPlan, NeedsNoScratchWhereThereAreNoPools) {
  EXPECT_EQ(plan<float>(8, 8, 1 << 20, 1, {132, 99 << 10, false}).grid.sliced_tiles, 0);
}

TEST(GpuPlan, FitsTheTileToTheShape) {
  test::for_real_types([]<class T>() {
    EXPECT_GE(plan<T>(9000, 9000, 9000).kernels->tiling.rows, 128);
    EXPECT_LE(plan<T>(10, 10, 10, 100000).kernels->tiling.rows, 32);
    EXPECT_LE(plan<T>(20000, 5, 5000).kernels->tiling.columns, 16);
    EXPECT_LE(plan<T>(5, 20000, 5000).kernels->tiling.columns, 16);
  });
}

TEST(GpuPlan, RefusesMoreTilesThanALaunchHolds) {
  EXPECT_EQ(plan<float>(INT_MAX, INT_MAX, INT_MAX, INT_MAX).kernels, nullptr);
}

}  // namespace
}  // namespace kerf::cuda
