// For code that is compiled once for each small size.
#pragma once

#include <utility>

// Tiles live in registers only if every loop over them is unrolled.
#define KERF_UNROLL _Pragma("GCC unroll 32")

namespace kerf {

template <class Entry, int kCount>
struct Table {
  Entry entries[kCount];
};

template <class Make, int... kIndex>
constexpr auto table_by_size(Make make, std::integer_sequence<int, kIndex...> /*indices*/) {
  using Entry = decltype(make.template operator()<1>());
  return Table<Entry, sizeof...(kIndex)>{{make.template operator()<kIndex + 1>()...}};
}

// Element i is make.operator()<i + 1>(): a table of functions, indexed by a size less one.
template <int kCount, class Make>
constexpr auto table_by_size(Make make) {
  return table_by_size(make, std::make_integer_sequence<int, kCount>());
}

}  // namespace kerf
