// The threads of the libraries that run what Kerf does not serve.
#pragma once

namespace kerf {

// The names of the functions by which a library's thread count is read and set.
struct ThreadControl {
  char getter[34], setter[34];  // Pointers would each take a relocation.
};

// Wheels rename them.
inline constexpr ThreadControl kOpenBlasControls[] = {
    {"openblas_get_num_threads", "openblas_set_num_threads"},
    {"openblas_get_num_threads64_", "openblas_set_num_threads64_"},
    {"scipy_openblas_get_num_threads", "scipy_openblas_set_num_threads"},
    {"scipy_openblas_get_num_threads64_", "scipy_openblas_set_num_threads64_"}};

// Lowers to `most` the count of each OpenBLAS, MKL and PyTorch, and of those to come. It raises
// none above its own count, which 0 gives back.
void limit_other_libraries(int most);

// For a library whose constructors are about to run: limits those that have come and are ready.
void limit_new_libraries(const void* starting_code);

}  // namespace kerf
