// The tiles that ship. Each row becomes four kernels, one for each pair of transpositions.
//
// The paces are a least-squares fit of driver/cuda/plan.cpp's model to times on an H200, of a
// prototype of each tile at each slicing, over 23 square, skinny and batched shapes.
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
    Choice{{128, 128, 16, 3, 2, 4, 1,  2}, {1871, 64.36,  957, 39.1, 0.0182}},
    Choice{{128,  64, 16, 3, 2, 2, 1,  3}, { 171, 34.25, 2928, 20.5, 0.0218}},
    Choice{{ 64,  64, 32, 3, 1, 2, 2,  3}, { 166, 19.56, 2681, 11.2, 0.0280}},
    Choice{{ 64,  32, 32, 3, 1, 1, 4,  3}, { 480, 10.18, 1256,  6.8, 0.0143}},
    Choice{{ 64,  16, 32, 4, 1, 1, 4,  5}, { 150,  6.17, 1293,  3.5, 0.0516}},
    Choice{{ 32,  16, 16, 3, 1, 1, 2, 12}, {  73,  3.20,  729,  9.4, 0.0438}},
};

template <>
inline constexpr auto kMenu<double> = std::array{
    Choice{{128, 128, 16, 4, 2, 4, 1,  1}, {3132, 78.33, 1448,  3.0, 0.0003}},
    Choice{{ 64,  64, 16, 3, 2, 2, 1,  3}, { 815, 19.64,  652, 10.4, 0.0005}},
    Choice{{ 64,  32, 16, 4, 2, 2, 1,  4}, { 228, 10.36,  958,  8.8, 0.0124}},
    Choice{{ 32,  32, 32, 3, 1, 2, 2,  4}, { 163,  5.66,  888,  6.1, 0.0008}},
    Choice{{ 64,  16, 32, 3, 4, 1, 1,  3}, {  34,  6.25,  970,  9.5, 0.0123}},
    Choice{{ 16,  16, 16, 3, 1, 2, 1, 14}, {  90,  2.34,   32, 12.9, 0.0092}},
};
// clang-format on

}  // namespace kerf::cuda
