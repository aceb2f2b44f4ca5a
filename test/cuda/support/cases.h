// Products to check, on the fake runtime or on a real GPU. Their elements are small integers, so
// that every order of summing gives the one exact answer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/cuda/plan.h"
#include "kerf_cuda.h"

namespace kerf::test {

struct Case {
  int m, n, k;
  bool transa = false, transb = false, row_major = false;
  double alpha = 1, beta = 0;
  int count = 1, gap = 0;  // Products in the batch, and the elements between them.
  bool shares_a = false;
  // Leading dimensions are rounded up to a multiple, and then padded. Operands start at an offset.
  int multiple = 4, padding = 0, offset = 0;
  // A tile of the table takes the planner's place, unless this is -1. The case is then
  // column-major.
  int tile = -1;
  bool transposed_plan = false;
  int sliced_tiles = 0, slices = 1;

  std::string describe() const;
};

// Whether the bytes are elements of an operand that may be so used. Other memory is not judged.
using Bounds = std::function<bool(const void* address, std::size_t bytes, bool writes)>;

// Returns what is wrong, or nothing. Meanwhile `*bounds` is set for the operands.
template <class T>
std::string run_case(const Case& one, Bounds* bounds = nullptr);

// Every kernel of a tile: each tail of m, n and k, and each way of copying, slicing and writing.
std::vector<Case> cases_for_tile(int tile, const cuda::Tiling& tiling);

// Calls of the public functions, with sizes up to `largest`.
std::vector<Case> random_cases(int count, int largest);

// Whether a product tells 1 + epsilon from 1, which TF32 would not.
template <class T>
bool keeps_every_bit();

// The function of kerf_cuda.h for T.
template <class T, class... Arguments>
kerf_cuda_status gpu_gemm(Arguments... arguments) {
  constexpr bool kIsBatch = sizeof...(Arguments) > 15;
  if constexpr (sizeof(T) == sizeof(float)) {
    if constexpr (kIsBatch)
      return kerf_cuda_sgemm_batch_strided(arguments...);
    else
      return kerf_cuda_sgemm(arguments...);
  } else {
    if constexpr (kIsBatch)
      return kerf_cuda_dgemm_batch_strided(arguments...);
    else
      return kerf_cuda_dgemm(arguments...);
  }
}

}  // namespace kerf::test
