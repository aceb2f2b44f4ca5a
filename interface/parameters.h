// The types of a routine's parameters. Each knows its name and its kind, so a routine's signature
// is all that it takes to check its arguments, number a bad one, and trace the call.
#pragma once

#include <type_traits>

#include "interface/flags.h"

namespace kerf {

template <class V>
struct Parameter {
  using Value = V;
  V value;

  KERF_INLINE constexpr operator V() const { return value; }  // NOLINT(google-explicit-constructor)
};

template <class P>
struct Unwrapped {
  using Type = typename P::Value;
};
template <class T>
struct Unwrapped<T*> {
  using Type = T*;
};
template <class P>
using ValueOf = typename Unwrapped<P>::Type;

// The kinds, which errors.h checks. A call's flags and sizes are its shape in a summary.
template <class Enum>
struct Flag : Parameter<Enum> {};
struct Size : Parameter<Index> {};
struct Increment : Parameter<Index> {};
struct LeadingDimension : Parameter<Index> {};
struct BatchStride : Parameter<Index> {};
struct WorkLength : Parameter<Index> {};
// One that the reference reads only for some jobs, and so may have a null address.
template <class V>
struct Optional : Parameter<V> {};

#define KERF_PARAMETER(Type, Kind, name)   \
  struct Type : Kind {                     \
    static constexpr char kName[] = #name; \
  }

KERF_PARAMETER(LayoutFlag, Flag<Layout>, layout);
KERF_PARAMETER(SideFlag, Flag<Side>, side);
KERF_PARAMETER(UploFlag, Flag<Uplo>, uplo);
KERF_PARAMETER(DiagFlag, Flag<Diag>, diag);
KERF_PARAMETER(TransFlag, Flag<Trans>, trans);
KERF_PARAMETER(TransAFlag, Flag<Trans>, transa);
KERF_PARAMETER(TransBFlag, Flag<Trans>, transb);
KERF_PARAMETER(M, Size, m);
KERF_PARAMETER(N, Size, n);
KERF_PARAMETER(K, Size, k);
KERF_PARAMETER(BatchSize, Size, batch_size);
KERF_PARAMETER(IncX, Increment, incx);
KERF_PARAMETER(IncY, Increment, incy);
KERF_PARAMETER(Lda, LeadingDimension, lda);
KERF_PARAMETER(Ldb, LeadingDimension, ldb);
KERF_PARAMETER(Ldc, LeadingDimension, ldc);
KERF_PARAMETER(StrideA, BatchStride, stridea);
KERF_PARAMETER(StrideB, BatchStride, strideb);
KERF_PARAMETER(StrideC, BatchStride, stridec);
template <class T>
KERF_PARAMETER(Alpha, Parameter<T>, alpha);
template <class T>
KERF_PARAMETER(Beta, Parameter<T>, beta);

// An array needs a name only where it can be at fault. Elsewhere it is a plain pointer.
template <class T>
KERF_PARAMETER(ArrayA, Parameter<const T*>, a);
template <class T>
KERF_PARAMETER(ArrayB, Parameter<const T*>, b);
template <class T>
KERF_PARAMETER(ArrayC, Parameter<T*>, c);

// An array of the caller's integers. It knows their size, so that one function serves both sizes.
struct Integers {
  using Value = Integers;
  static constexpr char kName[] = "";

  void* data;
  bool are_wide;
};

// An array of P's values, one for each group of a batch. It stands for P in an error.
template <class P, class Element = typename P::Value>
struct Each : Parameter<const Element*> {
  static constexpr auto& kName = P::kName;

  P operator[](Index group) const {
    if constexpr (std::is_same_v<Element, char>) {
      return {flag_from_letter<typename P::Value>(this->value[group])};
    } else {
      return {this->value[group]};
    }
  }
};

}  // namespace kerf
