// What the program around Kerf expects of its BLAS. A preloaded Kerf takes calls that were compiled
// for another library, so it follows that library's conventions.
#pragma once

namespace kerf {

struct Convention {
  bool holds;
  bool is_settled;  // The answer is the same for every later call.
};

// The plain names take 64-bit integers.
Convention wide_integers();

// For code at this address, Fortran's complex functions store through a first argument.
Convention result_comes_first(const void* caller);

// cblas_xerbla takes a name and then a position.
bool has_mkls_cblas_xerbla();

}  // namespace kerf
