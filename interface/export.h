// Gives a routine its public names. A routine is a plain function of the kernel set, flags, Index,
// scalars and pointers; the C and Fortran signatures are derived from its own.
//
//   KERF_MATRIX_ROUTINE(dgemm, (gemm<double>), transa, transb, m, n, ...)
//
// defines these, of which the C ones take a layout first:
//
//   32-bit integers   cblas_dgemm, scipy_cblas_dgemm                        dgemm_, scipy_dgemm_
//   64-bit integers   cblas_dgemm_64, cblas_dgemm64_, scipy_cblas_dgemm64_  dgemm_64_,
//   scipy_dgemm_64_
#pragma once

#include <tuple>
#include <type_traits>

#include "driver/context.h"
#include "interface/errors.h"
#include "interface/trace/trace.h"

namespace kerf {

// How C passes a parameter of type P, where its integers are Int.
template <class P, class Int>
struct FromC {
  using Type = std::conditional_t<std::is_same_v<P, Index>, Int, P>;
  static P read(Type value) { return value; }
};

template <class R, class Int>
struct FromC<Complex<R>, Int> {
  using Type = const Complex<R>*;
  static Complex<R> read(Type address) { return *address; }
};

// Fortran passes everything by address, and flags as letters. Their hidden lengths may be absent.
template <class P, class Int>
struct FromFortran {
  using Value = std::conditional_t<std::is_enum_v<P>, char,
                                   std::conditional_t<std::is_same_v<P, Index>, Int, P>>;
  using Type = std::conditional_t<std::is_pointer_v<P>, P, const Value*>;
  static P read(Type address) {
    if constexpr (std::is_pointer_v<P>) {
      return address;
    } else if constexpr (std::is_enum_v<P>) {
      return flag_from_letter<P>(*address);
    } else {
      return *address;
    }
  }
};

// What the caller gets back, once any fault is reported.
template <class Value>
KERF_INLINE Value conclude(const Routine& /*routine*/, Value value) {
  return value;
}

KERF_INLINE void conclude(const Routine& routine, Fault fault) {
  if (fault.sentence != nullptr) reject(routine, fault);
}

template <class Value>
KERF_INLINE Value conclude(const Routine& routine, Checked<Value> checked) {
  conclude(routine, Fault(checked));
  return checked.value;
}

template <auto& kFunction, class... P>
KERF_INLINE auto call(const Routine& routine, const KernelSet& set, P... arguments) {
  if constexpr (std::is_void_v<decltype(kFunction(set, arguments...))>) {
    kFunction(set, arguments...);
  } else {
    return conclude(routine, kFunction(set, arguments...));
  }
}

template <auto& kFunction, class = std::remove_reference_t<decltype(kFunction)>>
struct Signature;

template <auto& kFunction, class R, class... P>
struct Signature<kFunction, R(const KernelSet&, P...)> {
  using Result = decltype(call<kFunction>({}, {}, std::declval<P>()...));
  template <std::size_t kFollowing>
  using Parameter = std::tuple_element_t<sizeof...(P) - 1 - kFollowing, std::tuple<P...>>;
};

// The first call, and every traced one. Out of line, so that the usual call need not keep its
// arguments safe across another.
template <auto& kFunction, class... P>
[[gnu::noinline]] auto serve_slowly(const Routine& routine, P... arguments) {
  const Argument shown[] = {show(arguments)...};
  const TracedCall traced(routine, shown, sizeof...(P));
  return call<kFunction>(routine, kernel_set(), arguments...);
}

template <auto& kFunction, class... P>
KERF_INLINE auto serve(const Routine& routine, P... arguments) {
  const KernelSet* set = untraced_set.load(std::memory_order_relaxed);
  if (set == nullptr) [[unlikely]]
    return serve_slowly<kFunction>(routine, arguments...);
  return call<kFunction>(routine, *set, arguments...);
}

}  // namespace kerf

// KERF_EACH(apply, x, a, b) is apply(x, a, 1), apply(x, b, 0), with the count of those that follow.
// clang-format off
#define KERF_EACH(apply, x, ...) KERF_RESCAN(KERF_EACH_STEP(apply, x, __VA_ARGS__))
#define KERF_EACH_STEP(apply, x, first, ...) \
  apply(x, first, KERF_COUNT(__VA_ARGS__)) __VA_OPT__(, KERF_EACH_AGAIN KERF_PARENTHESES(apply, x, __VA_ARGS__))
#define KERF_EACH_AGAIN() KERF_EACH_STEP
#define KERF_PARENTHESES ()
#define KERF_RESCAN(...) KERF_RESCAN_4(KERF_RESCAN_4(KERF_RESCAN_4(KERF_RESCAN_4(__VA_ARGS__))))
#define KERF_RESCAN_4(...) KERF_RESCAN_1(KERF_RESCAN_1(KERF_RESCAN_1(KERF_RESCAN_1(__VA_ARGS__))))
#define KERF_RESCAN_1(...) __VA_ARGS__
#define KERF_COUNT(...) KERF_TWENTIETH(__VA_ARGS__ __VA_OPT__(,) 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define KERF_TWENTIETH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, count, ...) count

#define KERF_PASSED(From, following) From<Types::Parameter<following>, Int>
#define KERF_DECLARE(From, name, following) KERF_PASSED(From, following)::Type name
#define KERF_READ(From, name, following) KERF_PASSED(From, following)::read(name)
#define KERF_NO_LAYOUT()
#define KERF_COLUMN_MAJOR() Layout::kColumnMajor,

#define KERF_PUBLIC extern "C" [[gnu::visibility("default")]]
#define KERF_ALIAS(other, symbol) KERF_PUBLIC decltype(symbol) other __attribute__((alias(#symbol)));

// `function` is in parentheses, and may name Int, the type of this entry point's integers.
#define KERF_ENTRY(symbol, aliases, Integer, From, is_fortran, implied, function, ...) \
  namespace entry_##symbol {                                                           \
  using Int = Integer;                                                                 \
  using Types = Signature<KERF_RESCAN_1 function>;                                     \
  constexpr Routine kRoutine{#symbol, #__VA_ARGS__, is_fortran, sizeof(Int) == 8};     \
  KERF_PUBLIC Types::Result symbol(KERF_EACH(KERF_DECLARE, From, __VA_ARGS__)) {       \
    return serve<KERF_RESCAN_1 function>(kRoutine, implied() KERF_EACH(KERF_READ, From, __VA_ARGS__)); \
  }                                                                                    \
  aliases                                                                              \
  }

#define KERF_CBLAS(name, ...)                                                                      \
  KERF_ENTRY(cblas_##name, KERF_ALIAS(scipy_cblas_##name, cblas_##name),                           \
             int, FromC, false, KERF_NO_LAYOUT, __VA_ARGS__)                                       \
  KERF_ENTRY(cblas_##name##_64, KERF_ALIAS(cblas_##name##64_, cblas_##name##_64)                   \
                                KERF_ALIAS(scipy_cblas_##name##64_, cblas_##name##_64),            \
             Index, FromC, false, KERF_NO_LAYOUT, __VA_ARGS__)
#define KERF_FORTRAN_WITH(implied, name, ...)                                                      \
  KERF_ENTRY(name##_, KERF_ALIAS(scipy_##name##_, name##_), int, FromFortran, true, implied, __VA_ARGS__) \
  KERF_ENTRY(name##_64_, KERF_ALIAS(scipy_##name##_64_, name##_64_), Index, FromFortran, true, implied, __VA_ARGS__)
#define KERF_FORTRAN(name, ...) KERF_FORTRAN_WITH(KERF_NO_LAYOUT, name, __VA_ARGS__)

#define KERF_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, __VA_ARGS__)
#define KERF_MATRIX_ROUTINE(name, function, ...)  \
  KERF_CBLAS(name, function, layout, __VA_ARGS__) \
  KERF_FORTRAN_WITH(KERF_COLUMN_MAJOR, name, function, __VA_ARGS__)

// apply(letter, type) for each type.
#define KERF_REAL_TYPES(apply) apply(s, float) apply(d, double)
#define KERF_COMPLEX_TYPES(apply) apply(c, Complex<float>) apply(z, Complex<double>)
#define KERF_ALL_TYPES(apply) KERF_REAL_TYPES(apply) KERF_COMPLEX_TYPES(apply)
// clang-format on
