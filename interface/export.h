// Gives a routine its public names. A routine is a plain function of flags, Index, scalars and
// pointers; the C and Fortran signatures are derived from its own.
//
//   KERF_MATRIX_ROUTINE(dgemm, gemm<double>, transa, transb, m, n, ...)
//
// defines cblas_dgemm, which takes a layout first, and dgemm_, which is always column-major.
#pragma once

#include <tuple>
#include <type_traits>

#include "driver/machine.h"
#include "interface/errors.h"

namespace kerf {

// How C passes a parameter of type P, where its integers are Int.
template <class P, class Int>
struct FromC {
  using Type = std::conditional_t<std::is_same_v<P, Index>, Int, P>;
  static P read(Type value) { return value; }
};

// Fortran passes everything by address, and flags as letters. Their hidden lengths may be absent.
template <class P, class Int>
struct FromFortran {
  using Value = std::conditional_t<std::is_enum_v<P>, char, typename FromC<P, Int>::Type>;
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
  using Result = decltype(call<kFunction>({}, {}, P()...));
  template <std::size_t kFollowing>
  using Parameter = std::tuple_element_t<sizeof...(P) - 1 - kFollowing, std::tuple<P...>>;
};

// Out of line, so that the usual call need not keep its arguments safe across another.
template <auto& kFunction, class... P>
[[gnu::noinline, gnu::cold]] auto serve_first(const Routine& routine, P... arguments) {
  return call<kFunction>(routine, choose_set(), arguments...);
}

template <auto& kFunction, class... P>
KERF_INLINE auto serve(const Routine& routine, P... arguments) {
  const KernelSet* set = chosen_set.load(std::memory_order_relaxed);
  if (set == nullptr) [[unlikely]]
    return serve_first<kFunction>(routine, arguments...);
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

// `function` may name Int, the type of this entry point's integers.
#define KERF_ENTRY(symbol, Integer, From, is_fortran, implied, function, ...)          \
  namespace entry_##symbol {                                                           \
  using Int = Integer;                                                                 \
  using Types = Signature<KERF_RESCAN_1 function>;                                     \
  constexpr Routine kRoutine{#symbol, #__VA_ARGS__, is_fortran};                       \
  extern "C" [[gnu::visibility("default")]] Types::Result symbol(KERF_EACH(KERF_DECLARE, From, __VA_ARGS__)) { \
    return serve<KERF_RESCAN_1 function>(kRoutine, implied() KERF_EACH(KERF_READ, From, __VA_ARGS__)); \
  }                                                                                    \
  }

#define KERF_CBLAS(name, function, ...) \
  KERF_ENTRY(cblas_##name, int, FromC, false, KERF_NO_LAYOUT, function, __VA_ARGS__)
#define KERF_FORTRAN(name, implied, function, ...) \
  KERF_ENTRY(name##_, int, FromFortran, true, implied, function, __VA_ARGS__)

#define KERF_MATRIX_ROUTINE(name, function, ...)     \
  KERF_CBLAS(name, (function), layout, __VA_ARGS__) \
  KERF_FORTRAN(name, KERF_COLUMN_MAJOR, (function), __VA_ARGS__)
// clang-format on
