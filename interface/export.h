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
#include "interface/host/conventions.h"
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
  // An int takes a whole register or stack slot, all of which is kept in case the caller's are
  // wider.
  using Type = std::conditional_t<kByAddress, const Value*, V>;

  KERF_INLINE static P read(Type passed) {
    if constexpr (kAsLetter) {
      return {flag_from_letter<V>(*passed)};
    } else if constexpr (kByAddress) {
      return {*passed};
    } else {
      return {static_cast<Value>(passed)};
    }
  }
};

// What the caller gets back, once any fault is reported.
template <class Value>
KERF_INLINE auto conclude(const Routine& routine, const Outcome<Value>& outcome) {
  if (outcome.fault != nullptr) reject(routine, outcome.fault);
  if constexpr (!std::is_same_v<Value, NoValue>) return outcome.value;
}

// The first call, and every traced one. Routines with the same parameters share it.
template <class Value, class... P>
[[gnu::cold, gnu::noinline]] auto serve_traced(const Routine& routine,
                                               Outcome<Value> (*function)(const Context&, P...),
                                               P... arguments) {
  const Argument shown[] = {show(arguments)...};
  const TracedCall traced(routine.name, shown);
  const auto outcome = function(current_context(), arguments...);
  traced.finish(outcome.done);
  return conclude(routine, outcome);
}

// Whether the callers of the names with 32-bit integers were built for a library in which they
// take 64.
inline bool plain_names_are_wide() {
  const Convention wide = wide_integers();
  if (wide.is_settled) narrow_context = untraced_context.load();
  return wide.holds;
}

// Only pointers to integers change their type.
template <class R, class... Wide, class... Passed>
KERF_INLINE R call_as_wide(R (*entry)(Wide...), Passed... passed) {
  return entry((Wide)passed...);
}

template <Language kLanguage, class Int, auto& kFunction,
          class = std::remove_reference_t<decltype(kFunction)>>
struct Entry;

template <Language kLanguage, class Int, auto& kFunction, class Value, class... P>
struct Entry<kLanguage, Int, kFunction, Outcome<Value>(const Context&, P...)> {
  using Result = std::conditional_t<std::is_same_v<Value, NoValue>, void, Value>;
  using Signature = Result(typename Passing<kLanguage, Int, P>::Type...);

  static constexpr bool kIsWide = sizeof(Int) == sizeof(Index);

  static consteval Routine describe(const char* name) {
    return {name, kNamesOf<P...>.data(), kLanguage == Language::kFortran, kIsWide};
  }

  // kWide is the same routine's entry point with 64-bit integers.
  template <const Routine& kRoutine, auto& kWide>
  KERF_INLINE static Result call(typename Passing<kLanguage, Int, P>::Type... passed) {
    const Context* context =
        (kIsWide ? untraced_context : narrow_context).load(std::memory_order_relaxed);
    if (context == nullptr) [[unlikely]]
      return call_slowly<kRoutine, kWide>(passed...);
    return conclude(kRoutine, kFunction(*context, Passing<kLanguage, Int, P>::read(passed)...));
  }

  template <const Routine& kRoutine, auto& kWide>
  [[gnu::cold, gnu::noinline]] static Result call_slowly(
      typename Passing<kLanguage, Int, P>::Type... passed) {
    if (!kIsWide && plain_names_are_wide()) return call_as_wide(kWide, passed...);
    return serve_traced(kRoutine, &kFunction, Passing<kLanguage, Int, P>::read(passed)...);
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
#define KERF_ENTRY(symbol, wide, names, language, Integer, ...)                                   \
  namespace entry_##symbol {                                                                      \
  using Int = Integer;                                                                            \
  using Self = Entry<Language::language, Int, __VA_ARGS__>;                                       \
  constexpr Routine kRoutine = Self::describe(#symbol);                                           \
  extern "C" Self::Signature kerf_##symbol;                                                       \
  template <class>                                                                                \
  struct Definition;                                                                              \
  template <class R, class... P>                                                                  \
  struct Definition<R(P...)> {                                                                    \
    [[gnu::used]] friend R kerf_##symbol(P... passed) {                                           \
      return Self::call<kRoutine, entry_##wide::kerf_##wide>(passed...);                          \
    }                                                                                             \
  };                                                                                              \
  template struct Definition<Self::Signature>;                                                    \
  [[gnu::used]] constexpr auto* kInstantiated = kerf_##symbol;                                    \
  names                                                                                           \
  }
#define KERF_NAME(name, symbol) KERF_PUBLIC Self::Signature name __attribute__((alias("kerf_" #symbol)));
#define KERF_WEAK_NAME(name, symbol) KERF_PUBLIC Self::Signature name __attribute__((weak, alias("kerf_" #symbol)));
#define KERF_NAMES(symbol, second) KERF_NAME(symbol, symbol) KERF_NAME(second, symbol)

#define KERF_CBLAS(name, ...)                                                                     \
  KERF_ENTRY(cblas_##name##_64, cblas_##name##_64, KERF_NAMES(cblas_##name##_64, cblas_##name##64_) \
             KERF_NAME(scipy_cblas_##name##64_, cblas_##name##_64), kC, Index, __VA_ARGS__)       \
  KERF_ENTRY(cblas_##name, cblas_##name##_64, KERF_NAMES(cblas_##name, scipy_cblas_##name), kC, int, __VA_ARGS__)
#define KERF_FORTRAN_AS(narrow_names, wide_names, name, ...)                                      \
  KERF_ENTRY(name##_64_, name##_64_, wide_names, kFortran, Index, __VA_ARGS__)                    \
  KERF_ENTRY(name##_, name##_64_, narrow_names, kFortran, int, __VA_ARGS__)
#define KERF_FORTRAN_WITH(narrow_names, name, ...) KERF_FORTRAN_AS(narrow_names, KERF_NAMES(name##_64_, scipy_##name##_64_), name, __VA_ARGS__)
// Weak, since a static program links a whole LAPACK too.
#define KERF_WEAK_NAMES(symbol) KERF_WEAK_NAME(symbol, symbol) KERF_WEAK_NAME(scipy_##symbol, symbol)
#define KERF_FORTRAN_WEAK(name, ...) KERF_FORTRAN_AS(KERF_WEAK_NAMES(name##_), KERF_WEAK_NAMES(name##_64_), name, __VA_ARGS__)
#define KERF_FORTRAN(name, ...) KERF_FORTRAN_WITH(KERF_NAMES(name##_, scipy_##name##_), name, __VA_ARGS__)

#define KERF_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, __VA_ARGS__)
#define KERF_MATRIX_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, ColumnMajor<__VA_ARGS__>::call)

// apply(letter, type) for each type.
#define KERF_REAL_TYPES(apply) apply(s, float) apply(d, double)
#define KERF_COMPLEX_TYPES(apply) apply(c, Complex<float>) apply(z, Complex<double>)
#define KERF_ALL_TYPES(apply) KERF_REAL_TYPES(apply) KERF_COMPLEX_TYPES(apply)
// clang-format on
