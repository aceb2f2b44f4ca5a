// The plain Fortran names of the four functions that return a complex number. gfortran returns it
// in registers. Intel's compilers, and so MKL, pass its address before the other arguments.
#include <atomic>

#include "driver/runtime/host/survey.h"
#include "interface/host/conventions.h"
#include "kernel/scalar.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

namespace kerf {
namespace {

// Only gfortran's convention is ever settled.
bool caller_is_intels(const void* caller) {
  static constinit std::atomic<bool> settled{false};
  if (settled.load(std::memory_order_relaxed)) return false;
  const Convention intels = result_comes_first(caller);
  if (intels.is_settled) settled = true;
  return intels.holds;
}

template <class T>
using Dot = T(const void* n, const void* x, const void* incx, const void* y, const void* incy);

// A library with a BLAS inside it, as PyTorch has MKL, was built for that one's convention.
template <class Function>
Function* callers_own(const void* caller, const char* name) {
  const std::optional<Library> library = library_at(caller);
  return library && library->find("kerf_version") == nullptr ? library->find<Function>(name)
                                                             : nullptr;
}

// The sixth argument is in a register, which is harmless to read if the caller passed only five.
template <class T>
KERF_INLINE T serve(const char* name, Dot<T>* dot, void* first, void* second, void* third,
                    void* fourth, void* fifth, void* sixth) {
  using Either = T(void*, void*, void*, void*, void*, void*);
  if (Either* own = callers_own<Either>(__builtin_return_address(0), name))
    return own(first, second, third, fourth, fifth, sixth);
  if (!caller_is_intels(__builtin_return_address(0)))
    return dot(first, second, third, fourth, fifth);
  return *static_cast<T*>(first) = dot(second, third, fourth, fifth, sixth);
}

}  // namespace

// interface/blas/level1.cpp defines each kerf_ name, in gfortran's convention.
#define KERF_COMPLEX_FUNCTION(name, T)                                                          \
  extern "C" Dot<T> kerf_##name;                                                                \
  extern "C" [[gnu::visibility("default")]] T name(void* a, void* b, void* c, void* d, void* e, \
                                                   void* f) {                                   \
    return serve<T>(#name, kerf_##name, a, b, c, d, e, f);                                      \
  }
KERF_COMPLEX_FUNCTION(cdotu_, Complex<float>)
KERF_COMPLEX_FUNCTION(cdotc_, Complex<float>)
KERF_COMPLEX_FUNCTION(zdotu_, Complex<double>)
KERF_COMPLEX_FUNCTION(zdotc_, Complex<double>)

}  // namespace kerf
