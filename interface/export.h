// Gives a routine its public names. A routine is one function, of the context and the types in
// parameters.h, and its C and Fortran signatures are derived from that.
//
//   KERF_MATRIX_ROUTINE(dgemm, gemm<double>)
//
// defines all these. The Fortran ones take no layout, and are column-major.
//
//            32-bit integers                  64-bit integers
//   C        cblas_dgemm, scipy_cblas_dgemm   cblas_dgemm_64, cblas_dgemm64_, scipy_cblas_dgemm64_
//   Fortran  dgemm_, scipy_dgemm_             dgemm_64_, scipy_dgemm_64_
#pragma once

#include "driver/context.h"
#include "interface/names.h"
#include "interface/trace/fortran.h"

namespace kerf {

enum class Language { kC, kFortran };

constexpr std::size_t kArgumentsInRegisters = 6;

// How a language whose integers are Int passes a parameter of type P.
template <Language kLanguage, class Int, class P, class V = ValueOf<P>>
struct Passing {
  static constexpr bool kFortran = kLanguage == Language::kFortran;
  // Fortran's flags are letters. Their hidden lengths may be absent, and are not read.
  static constexpr bool kAsLetter = kFortran && std::is_enum_v<V>;
  static constexpr bool kByAddress = !std::is_pointer_v<V> && (kFortran || kIsComplex<V>);
  using Value =
      std::conditional_t<kAsLetter, char, std::conditional_t<std::is_same_v<V, Index>, Int, V>>;
  using Type = std::conditional_t<kByAddress, const Value*, Value>;

  KERF_INLINE static P read(Type passed) {
    if constexpr (kAsLetter) {
      return {flag_from_letter<V>(*passed)};
    } else if constexpr (std::is_base_of_v<Optional<V>, P>) {
      return {passed == nullptr ? Value{} : *passed};
    } else if constexpr (kByAddress) {
      return {*passed};
    } else {
      return {passed};
    }
  }
};

template <Language kLanguage, class Int>
struct Passing<kLanguage, Int, Integers> {
  using Type = Int*;

  KERF_INLINE static Integers read(Type passed) { return {passed, sizeof(Int) == sizeof(Index)}; }
};

// A routine's function as an ErasedFunction, which all its entry points share.
template <auto& kFunction, class Value, class... P>
[[gnu::cold, gnu::noinline]] Outcome<Argument> call_erased(const Context& context,
                                                           const Argument* arguments) {
  const Outcome<Value> outcome = [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    return kFunction(context, P{restore<ValueOf<P>>(arguments[kAt])}...);
  }
  (std::index_sequence_for<P...>());
  Outcome<Argument> erased(outcome.done);
  erased.fault = outcome.fault;
  if constexpr (!std::is_same_v<Value, NoValue>) erase(outcome.value, erased.value);
  return erased;
}

// A Fortran name that has no layout shares that of its C name. serve_fortran has put a layout before
// its arguments.
template <auto& kFunction, class Value, class... P>
[[gnu::cold]] Outcome<Argument> call_erased_with_layout(const Context& context,
                                                        const Argument* arguments) {
  return call_erased<kFunction, Value, LayoutFlag, P...>(context, arguments - 1);
}

// kWhole is the function itself, or the one of which it is the ColumnMajor form.
template <Language kLanguage, class Int, auto& kFunction, auto& kWhole = kFunction,
          class = std::remove_reference_t<decltype(kFunction)>>
struct Entry;

template <Language kLanguage, class Int, auto& kFunction, auto& kWhole, class Value, class... P>
struct Entry<kLanguage, Int, kFunction, kWhole, Outcome<Value>(const Context&, P...)> {
  using Result = std::conditional_t<std::is_same_v<Value, NoValue>, void, Value>;
  using Signature = Result(typename Passing<kLanguage, Int, P>::Type...);

  static constexpr NameKind kKind = kLanguage == Language::kC      ? NameKind::kRoutine
                                    : std::is_same_v<Value, float> ? NameKind::kReturnsFloat
                                    : kIsComplex<Value>            ? NameKind::kReturnsComplex
                                                                   : NameKind::kRoutine;

  // A routine with a workspace, or more parameters than gemm, is too slow to gain from a direct call,
  // whose code would double its entry's.
  static constexpr bool kIsAlwaysErased = sizeof...(P) >
                                          ((... || std::is_base_of_v<WorkLength, P>) ? 8 : 14);

  static constexpr ErasedFunction* erased() {
    if constexpr (std::is_same_v<decltype(kFunction), decltype(kWhole)>) {
      return call_erased<kFunction, Value, P...>;
    } else {
      return call_erased_with_layout<kWhole, Value, P...>;
    }
  }

  template <class Symbol>
  KERF_INLINE static Result call(typename Passing<kLanguage, Int, P>::Type... passed) {
    const Context* context = untraced_context.load(std::memory_order_relaxed);
    if (kIsAlwaysErased || context == nullptr) [[unlikely]] {
      if constexpr (kLanguage == Language::kFortran) {
        return serve_fortran<Int, Result>(Symbol::kName, kNamesOf<P...>.data(), erased(),
                                          kNotationsOf<P...>, static_cast<const void*>(passed)...);
      } else if constexpr (sizeof...(P) <= kArgumentsInRegisters) {
        // A few arguments in registers need no frame, unless this is inline.
        return call_slowly_apart<Symbol>(passed...);
      } else {
        return call_slowly<Symbol>(passed...);
      }
    }
    const auto outcome = kFunction(*context, Passing<kLanguage, Int, P>::read(passed)...);
    if (outcome.fault != nullptr) reject(Symbol::kName, kNamesOf<P...>.data(), outcome.fault);
    if constexpr (!std::is_void_v<Result>) return outcome.value;
  }

  template <class Symbol>
  [[gnu::cold, gnu::noinline]] static Result call_slowly_apart(
      typename Passing<kLanguage, Int, P>::Type... passed) {
    return call_slowly<Symbol>(passed...);
  }

  template <class Symbol>
  KERF_INLINE static Result call_slowly(typename Passing<kLanguage, Int, P>::Type... passed) {
    const Arguments<P...> arguments{Passing<kLanguage, Int, P>::read(passed)...};
    [[maybe_unused]] const Argument value = serve_traced(
        Symbol::kName, kNamesOf<P...>.data(), erased(), kNotationsOf<P...>, arguments.values);
    if constexpr (!std::is_void_v<Result>) return restore<Result>(value);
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
// A function with C linkage cannot be a template, but it can be defined as the friend of one, which
// lets it take a pack of parameters. The function comes last, and may name Int, the type of this
// entry point's integers.
#define KERF_ENTRY(symbol, language, Integer, ...)                                                \
  namespace entry_##symbol {                                                                      \
  using Int = Integer;                                                                            \
  using Self = Entry<Language::language, Int, __VA_ARGS__>;                                       \
  struct Symbol { static constexpr const char* kName = #symbol; };                                \
  KERF_KIND(kerf_kind_##symbol, Self::kKind)                                                      \
  extern "C" Self::Signature kerf_##symbol;                                                       \
  template <class>                                                                                \
  struct Definition;                                                                              \
  template <class R, class... P>                                                                  \
  struct Definition<R(P...)> {                                                                    \
    [[gnu::used]] friend R kerf_##symbol(P... passed) { return Self::call<Symbol>(passed...); }   \
  };                                                                                              \
  template struct Definition<Self::Signature>;                                                    \
  [[maybe_unused]] constexpr auto* kInstantiated = kerf_##symbol;                                 \
  }

// Only a plain name leaves the size of its integers open.
#define KERF_PLAIN_NAME(linkage, symbol, wide) KERF_STUB(linkage, symbol, kerf_##symbol, kerf_##wide, kerf_kind_##symbol)
#define KERF_FIXED_NAME(linkage, name, symbol) KERF_STUB(linkage, name, kerf_##symbol, kerf_##symbol, kerf_kind_##symbol)

#define KERF_CBLAS(name, ...)                                                                     \
  KERF_ENTRY(cblas_##name, kC, int, __VA_ARGS__)                                                  \
  KERF_ENTRY(cblas_##name##_64, kC, Index, __VA_ARGS__)                                           \
  KERF_EXPORT(KERF_PLAIN_NAME(globl, cblas_##name, cblas_##name##_64)                             \
              KERF_FIXED_NAME(globl, scipy_cblas_##name, cblas_##name)                            \
              KERF_FIXED_NAME(globl, cblas_##name##_64, cblas_##name##_64)                        \
              KERF_FIXED_NAME(globl, cblas_##name##64_, cblas_##name##_64)                        \
              KERF_FIXED_NAME(globl, scipy_cblas_##name##64_, cblas_##name##_64))
#define KERF_FORTRAN_AS(linkage, name, ...)                                                       \
  KERF_ENTRY(name##_, kFortran, int, __VA_ARGS__)                                                 \
  KERF_ENTRY(name##_64_, kFortran, Index, __VA_ARGS__)                                            \
  KERF_EXPORT(KERF_PLAIN_NAME(linkage, name##_, name##_64_)                                       \
              KERF_FIXED_NAME(linkage, scipy_##name##_, name##_)                                  \
              KERF_FIXED_NAME(linkage, name##_64_, name##_64_)                                    \
              KERF_FIXED_NAME(linkage, scipy_##name##_64_, name##_64_))
#define KERF_FORTRAN(name, ...) KERF_FORTRAN_AS(globl, name, __VA_ARGS__)
// Since a static program links a whole LAPACK too.
#define KERF_FORTRAN_WEAK(name, ...) KERF_FORTRAN_AS(weak, name, __VA_ARGS__)

#define KERF_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, __VA_ARGS__)
#define KERF_MATRIX_ROUTINE(name, ...) KERF_CBLAS(name, __VA_ARGS__) KERF_FORTRAN(name, ColumnMajor<__VA_ARGS__>::call, __VA_ARGS__)

// apply(letter, type) for each type.
#define KERF_REAL_TYPES(apply) apply(s, float) apply(d, double)
#define KERF_COMPLEX_TYPES(apply) apply(c, Complex<float>) apply(z, Complex<double>)
#define KERF_ALL_TYPES(apply) KERF_REAL_TYPES(apply) KERF_COMPLEX_TYPES(apply)
// clang-format on
