// Gives a routine its public names. A routine is one function, of the context and the types in
// parameters.h, and its C and Fortran signatures are derived from that.
//
//   KERF_MATRIX_ROUTINE(dgemm, gemm<double>)
//
// defines all these. The Fortran ones take no layout, and are column-major.
//
//              32-bit integers                  64-bit integers
//   C          cblas_dgemm, scipy_cblas_dgemm   cblas_dgemm_64, cblas_dgemm64_,
//   scipy_cblas_dgemm64_ Fortran    dgemm_, scipy_dgemm_             dgemm_64_, scipy_dgemm_64_
#pragma once

#include "driver/context.h"
#include "interface/trace/trace.h"

namespace kerf {

template <class P>
struct ValueOf {
  using Type = typename P::Value;
};
template <class T>
struct ValueOf<T*> {
  using Type = T*;
};

enum class Language { kC, kFortran };

// How a language whose integers are Int passes a parameter of type P.
template <Language kLanguage, class Int, class P, class V = typename ValueOf<P>::Type>
struct Passing {
  static constexpr bool kFortran = kLanguage == Language::kFortran;
  // Fortran's flags are letters. The hidden lengths that follow them may be absent, and are not
  // read.
  static constexpr bool kAsLetter = kFortran && std::is_enum_v<V>;
  static constexpr bool kByAddress = !std::is_pointer_v<V> && (kFortran || kIsComplex<V>);
  using Value =
      std::conditional_t<kAsLetter, char, std::conditional_t<std::is_same_v<V, Index>, Int, V>>;
  using Type = std::conditional_t<kByAddress, const Value*, Value>;

  KERF_INLINE static P read(Type passed) {
    if constexpr (kAsLetter) {
      return {flag_from_letter<V>(*passed)};
    } else if constexpr (kByAddress) {
      return {*passed};
    } else {
      return {passed};
    }
  }
};

// What the caller gets back, once any fault is reported.
template <class Value>
KERF_INLINE auto conclude(const Routine& routine, const Outcome<Value>& outcome) {
  if (outcome.fault != nullptr) reject(routine, outcome.fault);
  if constexpr (!std::is_same_v<Value, NoValue>) return outcome.value;
}

// The first call, and every traced one. Out of line, so that the usual call need not keep its
// arguments safe across another.
template <auto& kFunction, class... P>
[[gnu::noinline]] auto serve_slowly(const Routine& routine, P... arguments) {
  const Argument shown[] = {show(arguments)...};
  const TracedCall traced(routine.name, shown);
  const auto outcome = kFunction(current_context(), arguments...);
  traced.finish(outcome.done);
  return conclude(routine, outcome);
}

template <auto& kFunction, class... P>
KERF_INLINE auto serve(const Routine& routine, P... arguments) {
  const Context* context = untraced_context.load(std::memory_order_relaxed);
  if (context == nullptr) [[unlikely]]
    return serve_slowly<kFunction>(routine, arguments...);
  return conclude(routine, kFunction(*context, arguments...));
}

template <Language kLanguage, class Int, auto& kFunction,
          class = std::remove_reference_t<decltype(kFunction)>>
struct Entry;

template <Language kLanguage, class Int, auto& kFunction, class Value, class... P>
struct Entry<kLanguage, Int, kFunction, Outcome<Value>(const Context&, P...)> {
  using Result = std::conditional_t<std::is_same_v<Value, NoValue>, void, Value>;
  using Signature = Result(typename Passing<kLanguage, Int, P>::Type...);

  static consteval Routine describe(const char* name) {
    return {name, kNamesOf<P...>, kLanguage == Language::kFortran, sizeof(Int) == sizeof(Index)};
  }
  KERF_INLINE static Result call(const Routine& routine,
                                 typename Passing<kLanguage, Int, P>::Type... passed) {
    return serve<kFunction>(routine, Passing<kLanguage, Int, P>::read(passed)...);
  }
};

// A routine without its first parameter, the layout.
template <auto& kFunction, class = std::remove_reference_t<decltype(kFunction)>>
struct ColumnMajor;

template <auto& kFunction, class R, class... P>
struct ColumnMajor<kFunction, R(const Context&, LayoutFlag, P...)> {
  KERF_INLINE static R call(const Context& context, P... arguments) {
    return kFunction(context, {Layout::kColumnMajor}, arguments...);
  }
};

}  // namespace kerf

// clang-format off
#define KERF_PUBLIC extern "C" [[gnu::visibility("default")]]

// A function with C linkage cannot be a template, but it can be defined as the friend of one, which
// lets it take a pack of parameters. Its public names are aliases. The function comes last, and may
// name Int, the type of this entry point's integers.
#define KERF_ENTRY(symbol, other_names, language, Integer, ...)                                   \
  namespace entry_##symbol {                                                                      \
  using Int = Integer;                                                                            \
  using Self = Entry<Language::language, Int, __VA_ARGS__>;                                       \
  constexpr Routine kRoutine = Self::describe(#symbol);                                           \
  extern "C" Self::Signature kerf_##symbol;                                                       \
  template <class>                                                                                \
  struct Definition;                                                                              \
  template <class R, class... P>                                                                  \
  struct Definition<R(P...)> {                                                                    \
    [[gnu::used]] friend R kerf_##symbol(P... passed) { return Self::call(kRoutine, passed...); } \
  };                                                                                              \
  template struct Definition<Self::Signature>;                                                    \
  [[gnu::used]] constexpr auto* kInstantiated = kerf_##symbol;                                    \
  KERF_NAME(symbol, symbol) other_names                                                           \
  }
#define KERF_NAME(name, symbol) KERF_PUBLIC Self::Signature name __attribute__((alias("kerf_" #symbol)));

#define KERF_CBLAS(name, ...)                                                                     \
  KERF_ENTRY(cblas_##name, KERF_NAME(scipy_cblas_##name, cblas_##name), kC, int, __VA_ARGS__)     \
  KERF_ENTRY(cblas_##name##_64, KERF_NAME(cblas_##name##64_, cblas_##name##_64)                   \
             KERF_NAME(scipy_cblas_##name##64_, cblas_##name##_64), kC, Index, __VA_ARGS__)
#define KERF_FORTRAN(name, ...)                                                                   \
  KERF_ENTRY(name##_, KERF_NAME(scipy_##name##_, name##_), kFortran, int, __VA_ARGS__)            \
  KERF_ENTRY(name##_64_, KERF_NAME(scipy_##name##_64_, name##_64_), kFortran, Index, __VA_ARGS__)

#define KERF_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, __VA_ARGS__)
#define KERF_MATRIX_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, ColumnMajor<__VA_ARGS__>::call)

// apply(letter, type) for each type.
#define KERF_REAL_TYPES(apply) apply(s, float) apply(d, double)
#define KERF_COMPLEX_TYPES(apply) apply(c, Complex<float>) apply(z, Complex<double>)
#define KERF_ALL_TYPES(apply) KERF_REAL_TYPES(apply) KERF_COMPLEX_TYPES(apply)
// clang-format on
