// The tiles that ship. Each row becomes four kernels, one for each pair of transpositions.
//
// The paces are a least-squares fit of driver/cuda/plan.cpp's model to times on an H200, of each
// tile at each slicing, over 133 shapes of each type. They never affect what is right.
#pragma once

#include <array>

#include "kernel/cuda/table.h"

namespace kerf::cuda {

template <class T>
constexpr auto kMenu = nullptr;

// clang-format off
// Rows, columns, depth, stages; warps down, across and deep; residents. Then the pace.
template <>
inline constexpr auto kMenu<float> = std::array{
    Choice{{128, 128, 16, 3, 2, 4, 1,  2}, {2034, 66.59,   44, 29.7, 0.0178}},
    Choice{{128,  64, 16, 3, 2, 2, 1,  3}, { 691, 32.77, 1350, 24.4, 0.0453}},
    Choice{{ 64,  64, 32, 3, 1, 2, 2,  3}, { 496, 17.03, 1045, 15.1, 0.0136}},
    Choice{{ 64,  32, 32, 3, 1, 1, 4,  3}, { 642,  8.91,  393,  7.7, 0.0204}},
    Choice{{ 64,  16, 32, 4, 1, 1, 4,  5}, { 293,  5.95,  427,  4.2, 0.0398}},
    Choice{{ 32,  16, 16, 3, 1, 1, 2, 12}, { 113,  3.81,  184,  8.1, 0.0234}},
};

template <>
inline constexpr auto kMenu<double> = std::array{
    Choice{{128, 128, 16, 4, 2, 4, 1,  1}, {3126, 75.27, 1550,  3.0, 0.0003}},
    Choice{{ 64,  64, 16, 3, 2, 2, 1,  3}, {1049, 15.22,   65, 17.2, 0.0002}},
    Choice{{ 64,  32, 16, 4, 2, 2, 1,  4}, { 625,  8.29,  155, 12.3, 0.0098}},
    Choice{{ 32,  32, 32, 3, 1, 2, 2,  4}, { 423,  5.75,  103,  5.9, 0.0004}},
    Choice{{ 64,  16, 32, 3, 4, 1, 1,  3}, { 480,  6.32,   29,  7.0, 0.0057}},
    Choice{{ 32,  32, 16, 3, 2, 2, 1,  5}, { 263,  5.49,  215, 11.4, 0.0056}},
};
// clang-format on

}  // namespace kerf::cuda
