// A call's arguments without their types, so that one function can trace every routine.
#pragma once

#include "interface/errors.h"
#include "kernel/scalar.h"

namespace kerf {

union Argument {
  Index integer;  // Or a flag.
  const void* address;
  unsigned char scalar[sizeof(Complex<double>)];  // As it came: converting it could raise a flag.
};

template <class V>
KERF_INLINE void erase(V value, Argument& argument) {
  if constexpr (std::is_pointer_v<V>) {
    argument.address = static_cast<const void*>(value);
  } else if constexpr (std::is_enum_v<V> || std::is_integral_v<V>) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): the offsets of int8 gemm are signed numbers.
    argument.integer = static_cast<Index>(value);
  } else {
    __builtin_memcpy(argument.scalar, &value, sizeof value);
  }
}

template <class V>
KERF_INLINE V restore(const Argument& argument) {
  if constexpr (std::is_pointer_v<V>) {
    return static_cast<V>(const_cast<void*>(argument.address));
  } else if constexpr (std::is_enum_v<V> || std::is_integral_v<V>) {
    return static_cast<V>(argument.integer);
  } else {
    V value;
    __builtin_memcpy(&value, argument.scalar, sizeof value);
    return value;
  }
}

// How a trace shows a parameter.
struct Notation {
  enum Kind : char { kHidden, kFlag, kSize, kInteger, kSingle, kDouble, kComplex, kDoubleComplex };

  Kind kind = kHidden;
  // Of a flag, its first value: it has a letter for that and each that follows. Of an integer, its
  // bytes, or 0 if it has the size of its language's integers.
  unsigned char detail = 0;
  char letters[6] = {};

  bool is_in_shape() const { return kind == kFlag || kind == kSize; }
};

template <class P, class V = ValueOf<P>>
consteval Notation notation_of() {
  if constexpr (std::is_pointer_v<V> || std::is_same_v<V, Integers>) {
    return {};
  } else if constexpr (std::is_enum_v<V>) {
    Notation flag{Notation::kFlag, FlagTraits<V>::kFirst};
    for (unsigned at = 0; at < kValuesOf<V>; ++at) flag.letters[at] = FlagTraits<V>::kLetters[at];
    return flag;
  } else if constexpr (std::is_integral_v<V>) {
    static_assert(std::is_same_v<V, Index> || std::is_same_v<V, std::int8_t>);
    return {std::is_base_of_v<Size, P> ? Notation::kSize : Notation::kInteger,
            std::is_same_v<V, Index> ? 0 : 1};
  } else if constexpr (kIsComplex<V>) {
    return {std::is_same_v<Real<V>, float> ? Notation::kComplex : Notation::kDoubleComplex};
  } else {
    return {std::is_same_v<V, float> ? Notation::kSingle : Notation::kDouble};
  }
}

template <class... P>
constexpr const Notation* kNotationsOf = kShared<std::array{notation_of<P>()...}>.data();

// The values of the parameters P.
template <class... P>
struct Arguments {
  KERF_INLINE explicit Arguments(P... given) {
    Argument* next = values;
    (erase<ValueOf<P>>(given, *next++), ...);
  }

  Argument values[sizeof...(P)];
};

}  // namespace kerf
