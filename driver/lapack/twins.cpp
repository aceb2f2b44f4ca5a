// Equal rows and equal columns, which blocked LU rounds differently, so that they do not cancel.
#include <initializer_list>

#include "driver/lapack/singular.h"
#include "driver/runtime/scratch.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// Columns are hashed side by side, so that no step waits for the last.
constexpr Index kAbreast = 16;

// Of so many elements of each column, spread evenly along it.
template <class T>
KERF_INLINE void hash_columns(const Matrix<const T>& a, Index samples, Index step,
                              std::uint64_t (&hashes)[kAbreast]) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  for (Index i = step / 2; samples > 0; --samples, i += step) {
    const Vector<const T> row = a.row(i);
    for (Index j = 0; j < row.size; ++j) {
      for (int part = 0; part < kParts<T>; ++part) {
        const double number = parts_of(&row[j])[part] + Real<T>(0);  // Which makes -0 into 0.
        hashes[j] =
            (std::rotl(hashes[j], 29) ^ std::bit_cast<std::uint64_t>(number)) * kGoldenRatio;
      }
    }
  }
}

// How many of the first elements are equal.
template <class T>
Index agreement(const Matrix<const T>& a, Index one, Index other) {
  Index same = 0;
  while (same < a.rows && a(same, one) == a(same, other)) ++same;
  return same;
}

struct Entry {
  std::uint32_t tag, column_after;  // The latter is 0 if it is vacant.
};
constexpr Index kEntriesForEach = 4;

// Finds the first column that equals an earlier one. False if too many unequal ones collide.
template <class T>
bool search_by_hash(const Matrix<const T> a, Index samples, Entry* table, Twins& found) {
  const Index n = a.columns, entries = kEntriesForEach * n, step = n / samples;
  __builtin_memset(table, 0, entries * sizeof(Entry));
  Index patience = 8 * n;
  for (Index first = 0; first < n; first += kAbreast) {
    const Range columns{first, min(first + kAbreast, n)};
    std::uint64_t hashes[kAbreast] = {};
    hash_columns(a.columns_in(columns), samples, step, hashes);
    for (Index j = first; j < columns.end; ++j) {
      const auto tag = static_cast<std::uint32_t>(hashes[j - first] >> 20);
      auto place = static_cast<Index>((hashes[j - first] >> 32) * entries >> 32);
      for (; table[place].column_after != 0; place = place + 1 < entries ? place + 1 : 0) {
        const Index other = table[place].column_after - 1;
        const Index same = table[place].tag == tag ? agreement(a, other, j) : 0;
        if (same == n) found = {other, j, !a.by_columns()};
        patience -= 1 + same;
        if (same == n || patience < 0) return same == n;
      }
      table[place] = {tag, static_cast<std::uint32_t>(j + 1)};
    }
  }
  return true;
}

// The same, slowly, with no table.
template <class T>
Twins search_by_pairs(const Matrix<const T>& a) {
  for (Index j = 1; j < a.columns; ++j)
    for (Index other = 0; other < j; ++other)
      if (agreement(a, other, j) == a.rows) return {other, j, !a.by_columns()};
  return {};
}

// A few elements tell most matrices' lines apart. Whole lines collide only if they hold a NaN.
template <class T>
Twins search(const Matrix<const T>& a, Entry* table) {
  constexpr Index kFewSamples = 3;
  Twins found;
  for (const Matrix<const T>& lines : {a, a.transposed()}) {
    if (table == nullptr) {
      found = search_by_pairs(lines);
    } else if (!search_by_hash(lines, kFewSamples, table, found)) {
      search_by_hash(lines, lines.rows, table, found);
    }
    if (found.second != 0) return is_finite(a) ? found : Twins{};
  }
  return found;
}

// Where the exchanges have left a row.
Index final_place(Index row, const Pivots& pivots, Index order) {
  for (Index j = 0; j < order; ++j) row = row == j ? pivots[j] : row == pivots[j] ? j : row;
  return row;
}

}  // namespace

template <class T>
Twins set_twin_aside(const Matrix<T>& a) {
  StackBuffer<Entry> on_stack;
  const Index bytes = kEntriesForEach * a.rows * kBytes<Entry>;
  const Twins twins = bytes <= kStackBytes ? search<T>(a, on_stack.data)
                                           : search<T>(a, Scratch(bytes).data<Entry>());
  const Vector<T> line = twins.are_rows ? a.row(twins.second) : a.column(twins.second);
  for (Index i = 0; i < line.size && twins.second != 0; ++i) line[i] = 0;
  return twins;
}

template <class T>
void restore_twin(const Twins& twins, const Matrix<T>& lu, const Pivots& pivots) {
  const Index n = lu.rows;
  if (!twins.are_rows) {
    for (Index i = 0; i <= twins.first; ++i) lu(i, twins.second) = lu(i, twins.first);
    return;
  }
  const Index kept = final_place(twins.first, pivots, n),
              own = final_place(twins.second, pivots, n);
  for (Index j = 0; j < min(kept, own); ++j) lu(own, j) = lu(kept, j);
  if (kept < own) lu(own, kept) = 1;
  // If it comes first, it stood on top of a column of zeros, and no row was eliminated with it. Its
  // row of U is what was left of the other at that step.
  for (Index j = own + 1; j < n && own < kept; ++j) {
    lu(own, j) = sum_of_terms({own + 1, min(kept, j) + 1}, [&](Index i) {
      return i == kept ? lu(i, j) : lu(kept, i) * lu(i, j);
    });
  }
}

#define KERF_INSTANTIATE(T)                        \
  template Twins set_twin_aside(const Matrix<T>&); \
  template void restore_twin(const Twins&, const Matrix<T>&, const Pivots&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
