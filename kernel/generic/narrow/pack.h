// Packing narrow elements: gathering them into words, and widening those.
#pragma once

#include "kernel/generic/narrow/formats.h"

namespace kerf::KERF_SET {

// A format whose words stay narrow.
template <class F>
struct Unwidened : Format<typename F::Sums, F::kEach, 1> {
  template <class V>
  KERF_INLINE static V arranged(V words) {
    return F::arranged(words);
  }
};

// Spare lanes repeat the last row.
template <class Rows>
struct RowsUpTo {
  Rows rows;
  Index last;

  KERF_INLINE Index row(int vector, int lane) const { return min(rows.row(vector, lane), last); }
};

// Stores what is to be a column of a panel, as one column or as two.
template <class F, class Rows>
KERF_INLINE Slot* put_widened(Rows rows, typename Rows::V arranged, Slot* to, Index width) {
  KERF_UNROLL
  for (int which = 0; which < F::kWidening; ++which, to += width)
    rows.put(to, 0, F::part(arranged, which));
  return to;
}

// The word that begins a row of k elements.
template <class F>
KERF_INLINE std::uint32_t word_at(const char* from, Index stride, Index k) {
  using Element = std::conditional_t<F::kEach == 1, std::uint8_t, std::uint16_t>;
  std::uint32_t word = 0;
  for (int i = 0; i < F::kPerWord && i < k; ++i)
    word |= std::uint32_t{load<Element>(from + i * stride)} << 8 * F::kEach * i;
  return word;
}

// A word of each row, from a matrix whose columns are contiguous. They are read in runs of four
// rows, or of eight, which two pieces share.
template <class F, class V, int kLane = 0, class Rows>
KERF_INLINE V zip_columns(Rows rows, const char* from, Index stride) {
  if constexpr (sizeof(V) > kPieceBytes) {
    return join(zip_columns<F, Half<V>, kLane>(rows, from, stride),
                zip_columns<F, Half<V>, kLane + kLanesOf<V> / 2>(rows, from, stride));
  } else {
    constexpr int kRun = std::is_same_v<Rows, WholeVectors<Slot, 1>> ? min(Rows::kWidth, 8) : 4;
    const auto column = [&](int j) __attribute__((always_inline)) {
      const char* run = from + rows.row(0, kLane - kLane % kRun) * F::kEach + j * stride;
      using Run = std::conditional_t<kRun * F::kEach == 4, std::uint32_t, std::uint64_t>;
      if constexpr (kRun * F::kEach == kPieceBytes) {
        return load<V>(run);
      } else {
        return Simd<Run, kPieceLanes<Run>>{load<Run>(run)};
      }
    };
    const auto halves = [&](int which) __attribute__((always_inline)) {
      if constexpr (F::kEach == 2) {
        return as_lanes<short>(column(which));
      } else {
        return as_lanes<short>(interleave<1, false>(as_lanes<char>(column(2 * which)),
                                                    as_lanes<char>(column(2 * which + 1))));
      }
    };
    return as_lanes<Slot>(interleave<1, kLane % kRun != 0>(halves(0), halves(1)));
  }
}

// Packs whole vectors of whole words from such a matrix. It takes a few columns at a time from top
// to bottom, which are long runs for the prefetchers, and few enough for one set of L1.
template <class F, int kRows>
void pack_columns_in_words(NarrowView from, Index rows, Index words, Index width, Index depth,
                           Slot* to) {
  using Rows = RowsFor<Slot, kRows>;
  constexpr Index kGroup = 8 / F::kPerWord;
  const Index stride = from.column_stride, next_word = F::kPerWord * stride;
  for (Index first = 0; first < words; first += kGroup) {
    const char* top = from.data + first * next_word;
    Slot* panel = to + first * F::kWidening * width;
    const Index count = min(kGroup, words - first);
    for (Index i = 0, within = 0; i < rows; i += kRows, within += kRows, top += kRows * F::kEach) {
      if (within == width) {
        within = 0;
        panel += width * depth;
      }
      // Each vector fetches its share of the next columns.
      constexpr Index kShare = ceil_div(8 * kRows * F::kEach, kCacheLine);
      KERF_UNROLL
      for (Index share = 0; share < kShare; ++share)
        __builtin_prefetch(top + (8 + ((i / kRows * kShare + share) & 7)) * stride, 0, 2);
      Slot* column = panel + within;
      KERF_UNROLL
      for (Index j = 0; j < kGroup; ++j) {
        if (j == count) break;
        const auto zipped =
            zip_columns<F, typename Rows::V>(Rows(kRows), top + j * next_word, stride);
        column = put_widened<F>(Rows(kRows), F::arranged(zipped), column, width);
      }
    }
  }
}

// Packs up to kRows rows, which one vector holds.
template <class F, int kRows>
KERF_INLINE void pack_vector(NarrowView from, Index height, Index k, Index width, Slot* to) {
  using Rows = RowsFor<Slot, kRows>;
  using V = typename Rows::V;
  constexpr int kPiece = kPieceBytes / F::kEach;
  const Rows rows(kRows);
  Index j = 0;
  if (from.column_stride == F::kEach) {
    const RowsUpTo<Rows> own{rows, height - 1};
    for (const char* piece = from.data; j + kPiece <= k; j += kPiece, piece += kPieceBytes) {
      keep_in_one_register(piece);
      V words[kPieceLanes<Slot>];
      KERF_UNROLL
      for (int i = 0; i < kPieceLanes<Slot>; ++i)
        words[i] = gather_pieces<V>(own, piece, from.row_stride, i);
      transpose_pieces(words);
      KERF_UNROLL
      for (const V column : words) to = put_widened<F>(rows, F::arranged(column), to, width);
      if (j * F::kEach % kCacheLine == 0) {
        const char* next = piece + 2 * kRows * from.row_stride;
        for (int i = 0; i < kRows; ++i, next += from.row_stride) __builtin_prefetch(next, 0, 2);
      }
    }
  }
  for (; j < k; j += F::kPerWord) {
    std::uint32_t words[kRows];
    for (Index i = 0; i < kRows; ++i)
      words[i] = i < height ? word_at<F>(from.at(i, j), from.column_stride, k - j) : words[i - 1];
    to = put_widened<F>(rows, F::arranged(rows.get(reinterpret_cast<Slot*>(words), 0)), to, width);
  }
}

template <class F, int kRows>
void pack_in_vectors(NarrowView from, Index rows, Index k, Index width, Slot* to) {
  const Index depth = ceil_div(k, F::kPerWord) * F::kWidening;
  const bool by_columns = from.row_stride == F::kEach && from.column_stride != F::kEach;
  const Index zipped = by_columns ? round_down(rows, kRows) : 0, words = k / F::kPerWord;
  if (by_columns) pack_columns_in_words<F, kRows>(from, zipped, words, width, depth, to);
  for (Index i = 0, within = 0; i < rows; i += kRows, within += kRows) {
    if (within == width) {
      within = 0;
      to += width * depth;
    }
    const Index done = i < zipped ? words : 0, j = done * F::kPerWord;
    if (j < k)
      pack_vector<F, kRows>(from.from(i, j), min(kRows, rows - i), k - j, width,
                            to + within + done * F::kWidening * width);
  }
}

template <class F, int kNr>
void pack_narrow(const NarrowView& from, Index rows, Index k, Index width, void* to) {
  constexpr int kWhole = kLanes<Slot>, kOfB = min(kNr, kWhole);
  static_assert(kNr % kOfB == 0, "a panel of B is one vector at most, or whole vectors");
  (width == kNr ? pack_in_vectors<F, kOfB> : pack_in_vectors<F, kWhole>)(from, rows, k, width,
                                                                         static_cast<Slot*>(to));
}

template <class F>
void pack_lines(const NarrowView& from, Index rows, Index k, Index ld, void* lines) {
  auto* to = static_cast<Slot*>(lines);
  const auto put = [](Slot * line, Words words) __attribute__((always_inline)) {
    if constexpr (F::kWidening == 1) return store(line, words);
    constexpr int kCount = kLanes<Slot>;
    const Words x = F::part(F::arranged(words), 0), y = F::part(F::arranged(words), 1);
    store(line, shuffle<[](int lane) { return lane / 2 + lane % 2 * kCount; }>(x, y));
    store(line + kCount,
          shuffle<[](int lane) { return (lane + kCount) / 2 + lane % 2 * kCount; }>(x, y));
  };
  const Index bytes = k * F::kEach, whole = round_down(bytes, kVectorBytes),
              stride = from.row_stride;
  for (Index i = 0; i < rows; ++i, to += ld) {
    const char* row = from.at(i, 0);
    for (Index at = 0; at < whole; at += kVectorBytes) {
      __builtin_prefetch(row + at + 4 * stride, 0, 2);
      put(add_bytes(to, at * F::kWidening), load<Words>(row + at));
    }
    if (whole == bytes) continue;
    Words last{};
    Slot widened[2 * kLanes<Slot>];
    __builtin_memcpy(&last, row + whole, bytes - whole);
    put(widened, last);
    __builtin_memcpy(add_bytes(to, whole * F::kWidening), widened,
                     round_up(bytes - whole, kWordBytes) * F::kWidening);
  }
}

template <class F, int kMr>
void widen_panel(const void* narrow, Index rows, Index depth, Index width, void* widened) {
  const auto* from = static_cast<const Slot*>(narrow);
  auto* to = static_cast<Slot*>(widened);
  const WholeVectors<Slot, 1> vector(kLanes<Slot>);
  const auto widen = [&](Index height) __attribute__((always_inline)) {
    for (; depth != 0; --depth, from += kMr, to += F::kWidening * width) {
      KERF_UNROLL
      for (Index i = 0; i < kMr; i += kLanes<Slot>) {
        if (i % (kCacheLine / kBytes<Slot>) == 0) __builtin_prefetch(add_bytes(from + i, 2048));
        if (i < height) put_widened<F>(vector, load<Words>(from + i), to + i, width);
      }
    }
  };
  rows == kMr ? widen(kMr) : widen(rows);
}

}  // namespace kerf::KERF_SET
