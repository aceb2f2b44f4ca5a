// An operand's panel in shared memory, and the asynchronous copies that fill it.
#pragma once

#include <cstdint>

#include "kernel/cuda/job.h"
#include "kernel/cuda/primitives.h"

namespace kerf::cuda {

// kRows × kDepth elements, of an operand whose rows are contiguous if kAlongK.
template <class T, int kRows_, int kDepth_, bool kAlongK_>
struct Panel {
  static constexpr int kRows = kRows_, kDepth = kDepth_;
  static constexpr bool kAlongK = kAlongK_;
  // An operand is read in contiguous lines.
  static constexpr int kLength = kAlongK ? kDepth : kRows, kLines = kAlongK ? kRows : kDepth;
  // Floats are read four rows at once, so lines along k are turned round as they are copied.
  static constexpr bool kTurned = kAlongK && sizeof(T) == sizeof(float);
  static constexpr bool kStoredAlongK = kAlongK && !kTurned;
  // With four more, the 4 × 8 floats or 4 × 4 doubles of one access all lie in different banks.
  static constexpr int kPitch = (kStoredAlongK ? kDepth : kRows) + 4;
  static constexpr int kSize = (kStoredAlongK ? kRows : kDepth) * kPitch;

  KERF_ON_GPU static constexpr int at(int row, int k) {
    return kStoredAlongK ? row * kPitch + k : k * kPitch + row;
  }
};

template <class T>
KERF_ON_GPU bool allows_packs(const T* data, int ld) {
  return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && ld % kWidest<T> == 0;
}

// One thread's share in copying an operand, a panel at a time. What lies outside it becomes zero.
template <class T, class P, int kThreads>
class PanelStream {
 public:
  // `rows` remain from `first_row` on, and `depth` from `first_k`.
  KERF_ON_GPU PanelStream(const Operand<T>& operand, int product, int first_row, int rows,
                          int first_k, int depth)
      : ld_(operand.ld), whole_rows_(rows >= P::kRows) {
    const T* matrix = operand.data + product * operand.batch_stride;
    const bool lines_end_with_a_pack = (P::kAlongK    ? depth
                                        : whole_rows_ ? 0
                                                      : rows) %
                                           kWidest<T> ==
                                       0;
    packs_ = !P::kTurned && allows_packs(matrix, ld_) && lines_end_with_a_pack;
    const int along = packs_ ? Share<kWidest<T>>::along() : Share<1>::along();
    const int line = packs_ ? Share<kWidest<T>>::line() : Share<1>::line();
    from_ = matrix + (P::kAlongK ? first_k : first_row) + along +
            (Index{P::kAlongK ? first_row : first_k} + line) * ld_;
    to_ = kept(offset(along, line));
    rows_left_ = kept(rows - (P::kAlongK ? line : along));
  }

  // Copies the next panel, however it lies. `depth` remains of k.
  KERF_ON_GPU void copy_any(T* panel, int depth) {
    const bool whole = whole_rows_ && depth >= P::kDepth;
    if (packs_) {
      whole ? copy<kWidest<T>, true>(panel) : copy<kWidest<T>, false>(panel, depth);
    } else {
      whole ? copy<1, true>(panel) : copy<1, false>(panel, depth);
    }
    advance();
  }

  // Whether its panels of full depth need no checks, and go by the widest copies that they can.
  KERF_ON_GPU bool is_plain() const { return whole_rows_ && (packs_ || P::kTurned); }

  // Copies one of so many parts of the next panel, which is plain. They must go in order.
  KERF_ON_GPU void copy_plain(T* panel, int part, int parts) {
    copy<P::kTurned ? 1 : kWidest<T>, true>(panel, P::kDepth, part, parts);
    if (part == parts - 1) advance();
  }

 private:
  // The threads stand kAbreast along a line, on kThreads / kAbreast lines.
  template <int kWidth>
  struct Share {
    static constexpr int kMost = P::kTurned ? 8 : kWarp;
    static constexpr int kAbreast = P::kLength / kWidth < kMost ? P::kLength / kWidth : kMost;
    static constexpr int kSpan = kAbreast * kWidth, kLines = kThreads / kAbreast;

    KERF_ON_GPU static int along() { return thread_index() % kAbreast * kWidth; }
    KERF_ON_GPU static int line() { return thread_index() / kAbreast; }
  };

  KERF_ON_GPU static constexpr int offset(int along, int line) {
    return P::kAlongK ? P::at(line, along) : P::at(along, line);
  }

  template <int kWidth, bool kWhole>
  KERF_ON_GPU void copy(T* panel, int depth = P::kDepth, int part = 0, int parts = 1) const {
    using S = Share<kWidth>;
    static_assert(P::kLength % S::kSpan == 0);
    const int length_left = P::kAlongK ? depth - S::along() : rows_left_;
    const int lines_left = P::kAlongK ? rows_left_ : depth - S::line();
    KERF_UNROLL
    for (int line = 0; line < P::kLines; line += S::kLines) {
      if (line * parts / P::kLines != part) continue;
      if (line + S::kLines > P::kLines && S::line() + line >= P::kLines) break;
      KERF_UNROLL
      for (int along = 0; along < P::kLength; along += S::kSpan) {
        copy_async<sizeof(T) * kWidth>(panel + to_ + offset(along, line),
                                       from_ + Index{line} * ld_ + along,
                                       kWhole || (line < lines_left && along < length_left));
      }
    }
  }

  KERF_ON_GPU void advance() { from_ += P::kAlongK ? P::kDepth : Index{P::kDepth} * ld_; }

  const T* from_;
  int ld_;
  bool whole_rows_, packs_;
  int to_, rows_left_;  // Of this thread's first element.
};

}  // namespace kerf::cuda
