// A wrong layout that the kernels and the emulator shared would still give right answers there. So
// the layouts are checked against NVIDIA's own description, in CuTe.
#include <gtest/gtest.h>

#include <cute/atom/mma_traits_sm80.hpp>
#include <cute/atom/mma_traits_sm90.hpp>

#include "kernel/cuda/primitives.h"

namespace kerf::cuda {
namespace {

// CuTe numbers the elements of A and C down their columns, and those of B along its rows.
template <class Operation>
void expect_same_layouts(int half) {
  using Traits = cute::MMA_Traits<Operation>;
  const typename Traits::ALayout a;
  const typename Traits::BLayout b;
  const typename Traits::CLayout c;
  const int rows = cute::size<0>(typename Traits::Shape_MNK()), first_row = half * rows;
  const int in_c = cute::size<1>(c);
  for (int lane = 0; lane < kWarp; ++lane) {
    for (int i = 0; i < cute::size<1>(a); ++i) {
      const Place place = place_in_a(lane, half + i);
      EXPECT_EQ(place.row - first_row + rows * place.column, a(lane, i));
    }
    EXPECT_EQ(place_in_b(lane).column + 8 * place_in_b(lane).row, b(lane, 0));
    for (int i = 0; i < in_c; ++i) {
      const Place place = place_in_c(lane, half * in_c + i);
      EXPECT_EQ(place.row - first_row + rows * place.column, c(lane, i));
    }
  }
}

TEST(MmaLayouts, AgreeWithCuteOnSm90) { expect_same_layouts<cute::SM90_16x8x4_F64F64F64F64_TN>(0); }

TEST(MmaLayouts, EachHalfAgreesWithCuteOnSm80) {
  expect_same_layouts<cute::SM80_8x8x4_F64F64F64F64_TN>(0);
  expect_same_layouts<cute::SM80_8x8x4_F64F64F64F64_TN>(1);
}

}  // namespace
}  // namespace kerf::cuda
