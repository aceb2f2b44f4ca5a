// The way of a Fortran name to serve_traced. All its arguments are addresses, so one function serves
// every routine that has as many, and the routine's own code is only a jump there.
#pragma once

#include <bit>

#include "interface/trace/trace.h"

namespace kerf {

// Passed in a floating-point register, an address leaves the routine's arguments where they are.
template <class T>
struct Aside {
  double bits;

  KERF_INLINE Aside(T* address)
      : bits(std::bit_cast<double>(address)) {}  // NOLINT(google-explicit-constructor)
  KERF_INLINE T* get() const { return std::bit_cast<T*>(bits); }
};

// Reads the values at so many addresses, as `Passing` would.
template <class Int>
void read_fortran_arguments(const Notation* notations, const void* const* addresses,
                            std::size_t count, Argument* arguments);

template <class Int, class Result, class... Address>
[[gnu::noinline]] Result serve_fortran(Aside<const char> routine, Aside<const char> parameters,
                                       Aside<ErasedFunction> function,
                                       Aside<const Notation> notations, Address... passed) {
  const void* const addresses[] = {passed...};
  Argument with_layout[1 + sizeof...(Address)];
  erase(Layout::kColumnMajor, with_layout[0]);
  Argument* const arguments = with_layout + 1;
  read_fortran_arguments<Int>(notations.get(), addresses, sizeof...(Address), arguments);
  [[maybe_unused]] const Argument value =
      serve_traced(routine.get(), parameters.get(), function.get(), notations.get(), arguments);
  if constexpr (!std::is_void_v<Result>) return restore<Result>(value);
}

}  // namespace kerf
