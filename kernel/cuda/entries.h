// The kernels' entry points, for every row of kMenu. sgemm.cu and dgemm.cu each make one type's.
#pragma once

#include <array>
#include <utility>

#include "kernel/cuda/block.h"
#include "kernel/cuda/menu.h"

namespace kerf::cuda {

// By its row, since nvcc takes no structure as the template argument of a kernel.
template <class T, int kRow>
constexpr Tiling kTilingOf = kMenu<T>[kRow].tiling;

template <class T, int kRow, bool kAAlongK, bool kBAlongK>
KERF_KERNEL((kThreadsOf<kTilingOf<T, kRow>>), (kTilingOf<T, kRow>.residents))
void multiply_tiles(const Job<T> job) {
  Block<T, kTilingOf<T, kRow>, kAAlongK, kBAlongK>::run(job);
}

template <class T, int kRow>
KERF_KERNEL(kAddingThreads, 1)
void finish_sliced_tiles(const Job<T> job) {
  add_slices<kTilingOf<T, kRow>>(job);
}

template <class T, int kRow, bool kAAlongK, bool kBAlongK>
constexpr Kernel<T> variant() {
  using Its = Block<T, kTilingOf<T, kRow>, kAAlongK, kBAlongK>;
  return {multiply_tiles<T, kRow, kAAlongK, kBAlongK>, Its::kThreads, Its::kSharedBytes};
}

template <class T, int... kRow>
constexpr std::array<TileKernels<T>, sizeof...(kRow)> table(std::integer_sequence<int, kRow...>) {
  return {TileKernels<T>{kMenu<T>[kRow],
                         {
                           {variant<T, kRow, false, false>(), variant<T, kRow, false, true>()}, {
                             variant<T, kRow, true, false>(), variant<T, kRow, true, true>()
                           }
                         },
                         {finish_sliced_tiles<T, kRow>, kAddingThreads, 0}}...};
}

template <class T>
std::span<const TileKernels<T>> tile_kernels() {
  static constexpr auto kTable = table<T>(std::make_integer_sequence<int, kMenu<T>.size()>());
  return kTable;
}

}  // namespace kerf::cuda
