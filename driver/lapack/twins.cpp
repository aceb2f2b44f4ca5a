// Equal rows and equal columns, which blocked LU rounds differently, so that they do not cancel.
#include <initializer_list>

#include "driver/lapack/singular.h"

namespace kerf {
namespace {

// Of elements that are spread evenly along the line.
template <int kSamples, class T>
std::uint64_t signature_of(Vector<const T> line) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const Index step = line.size / kSamples;
  std::uint64_t signature = 0;
#pragma GCC unroll 4
  for (int sample = 0; sample < kSamples; ++sample) {
    const Index i = step / 2 + sample * step;
    for (int part = 0; part < kParts<T>; ++part) {
      const double number = parts_of(&line[i])[part] + Real<T>(0);  // Which makes -0 into 0.
      signature = (std::rotl(signature, 29) ^ std::bit_cast<std::uint64_t>(number)) * kGoldenRatio;
    }
  }
  return signature;
}

// Finds equal columns by a hash table of their signatures. False if too many unequal ones collide.
template <int kSamples, class T>
[[gnu::noinline]] bool search_columns(const Matrix<const T> a, Twins& found) {
  struct Entry {
    std::uint32_t tag, column_after;  // The latter is 0 if it is vacant.
  };
  constexpr Index kMostEntries = 4096, kEntriesForEach = 4;
  Entry table[kMostEntries];
  const Index n = a.columns, passes = ceil_div(kEntriesForEach * n, kMostEntries);
  const Index entries = min(kEntriesForEach * n, kMostEntries);
  Index patience = 8 * n;
  // Each pass takes those whose place in a table for all of them falls within this one.
  for (Index pass = 0; pass < passes; ++pass) {
    __builtin_memset(table, 0, entries * sizeof(Entry));
    for (Index j = 0; j < n; ++j) {
      const std::uint64_t signature = signature_of<kSamples>(a.column(j));
      const auto tag = static_cast<std::uint32_t>(signature >> 20);
      Index place = static_cast<Index>((signature >> 32) * passes * entries >> 32) - pass * entries;
      if (place < 0 || place >= entries) continue;
      for (; table[place].column_after != 0; place = place + 1 < entries ? place + 1 : 0) {
        const Index other = table[place].column_after - 1;
        Index same = 0;
        while (table[place].tag == tag && same < n && a(same, other) == a(same, j)) ++same;
        if (same == n) found = {other, j, !a.by_columns()};
        patience -= 1 + same;
        if (same == n || patience < 0) return same == n;
      }
      table[place] = {tag, static_cast<std::uint32_t>(j + 1)};
    }
  }
  return true;
}

// Where the exchanges have left a row.
Index final_place(Index row, const Pivots& pivots, Index order) {
  for (Index j = 0; j < order; ++j) row = row == j ? pivots[j] : row == pivots[j] ? j : row;
  return row;
}

}  // namespace

template <class T>
Twins find_twins(const Matrix<const T>& a) {
  // The second is for matrices with few distinct values.
  constexpr Index kFewSamples = 3, kManySamples = kLargestDecidedOrder;
  Twins found;
  for (const Matrix<const T>& lines : {a, a.transposed()})
    if (found.second == 0 && !search_columns<kFewSamples>(lines, found))
      search_columns<kManySamples>(lines, found);
  return found;
}

template <class T>
Index make_twins_cancel(const Twins& twins, const Matrix<T>& lu, const Pivots& pivots) {
  const Index n = lu.rows;
  if (!twins.are_rows) {
    for (Index i = 0; i <= twins.second; ++i)
      lu(i, twins.second) = i <= twins.first ? lu(i, twins.first) : T(0);
    return twins.second + 1;
  }
  // Once one has been a pivot's row, only rounding errors are left of the other.
  const Index one = final_place(twins.first, pivots, n), two = final_place(twins.second, pivots, n);
  const Index first = min(one, two), second = max(one, two);
  for (Index j = 0; j < n; ++j) lu(second, j) = j < first ? lu(first, j) : T(j == first);
  return second + 1;
}

#define KERF_INSTANTIATE(T)                          \
  template Twins find_twins(const Matrix<const T>&); \
  template Index make_twins_cancel(const Twins&, const Matrix<T>&, const Pivots&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
