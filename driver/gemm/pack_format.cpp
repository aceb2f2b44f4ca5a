#include "driver/gemm/pack_format.h"

namespace kerf {
namespace {

// Packs a source whose elements are of type T.
template <class T>
class Packer {
 public:
  using R = Real<T>;

  Packer(const PackFormat<R>& recipe, View<const R> source, Index width, const Kernels<R>& kernels)
      : recipe_(recipe),
        source_{reinterpret_cast<const T*>(source.data), source.row_stride, source.column_stride},
        width_(width),
        doubling_(recipe.encoding == Encoding::kExpanded ? 1 : 0),
        kernels_(kernels) {}

  void pack(Range real_rows, Range real_depth, R* to) const {
    const Range rows{real_rows.begin >> doubling_, real_rows.end >> doubling_};
    const Range depth{real_depth.begin / kParts<T>, real_depth.end / kParts<T>};
    if constexpr (!kIsComplex<T>) {
      if (const bool below = rows.begin >= depth.end; below || rows.end <= depth.begin)
        return kernels_.pack(side(below).from(rows.begin, depth.begin), rows.size(), depth.size(),
                             width_, to);
    }
    const Index height = width_ >> doubling_;
    for (Index top = rows.begin; top < rows.end; top += height, to += width_ * real_depth.size()) {
      const Range panel{top, min(top + height, rows.end)};
      if (recipe_.symmetry == Symmetry::kNone) {
        place(source_.from(top, depth.begin), panel.size(), depth.size(), false, to);
        continue;
      }
      for (Index i = top; i < panel.end; i += kStrip)
        pack_symmetric({i, min(i + kStrip, panel.end)}, depth, to + ((i - top) << doubling_));
    }
  }

 private:
  static constexpr Index kStrip = 16;

  View<const T> side(bool below) const {
    return below == recipe_.lower ? source_ : source_.transposed();
  }
  bool is_conjugated(bool below) const {
    return recipe_.symmetry == Symmetry::kHermitian && below != recipe_.lower;
  }

  // Left and right of the diagonal, a strip is a plain matrix. Its square on the diagonal is made
  // one.
  void pack_symmetric(Range rows, Range depth, R* to) const {
    const auto clip = [&](Index column) { return min(max(column, depth.begin), depth.end); };
    const Range square{clip(rows.begin), clip(rows.end)};
    const auto put = [&](View<const T> from, Range columns, bool conjugated) {
      if (columns.size() > 0)
        place(from, rows.size(), columns.size(), conjugated,
              to + (columns.begin - depth.begin) * kParts<T> * width_);
    };
    const View<const T> left = side(true), right = side(false);
    T dense[kStrip * kStrip];
    for (Index j = square.begin; j < square.end; ++j) {
      T* column = dense + (j - square.begin) * kStrip;
      for (Index i = rows.begin; i < j; ++i)
        *column++ = conjugate(right(i, j), is_conjugated(false));
      *column++ = recipe_.symmetry == Symmetry::kHermitian ? T(real(source_(j, j))) : source_(j, j);
      for (Index i = j + 1; i < rows.end; ++i)
        *column++ = conjugate(left(i, j), is_conjugated(true));
    }
    put(left.from(rows.begin, depth.begin), {depth.begin, square.begin}, is_conjugated(true));
    put(right.from(rows.begin, square.end), {square.end, depth.end}, is_conjugated(false));
    put({dense, 1, kStrip}, square, false);
  }

  void place(const View<const T>& from, Index rows, Index columns, [[maybe_unused]] bool conjugated,
             R* to) const {
    if constexpr (kIsComplex<T>) {
      const Expansion<R>& how = recipe_.expansion;
      conjugated = conjugated != how.conjugate;
      if (recipe_.encoding == Encoding::kSplit)
        return kernels_.split(from, rows, columns, conjugated, to, width_);
      kernels_.expand(from, rows, columns, {how.alpha, conjugated, how.conjugate_b}, to, width_);
    } else {
      kernels_.copy(from, rows, columns, to, width_);
    }
  }

  const PackFormat<R>& recipe_;
  View<const T> source_;
  Index width_;
  int doubling_;
  const Kernels<R>& kernels_;
};

}  // namespace

template <class R>
void pack_by_recipe(const PackFormat<R>& recipe, View<const R> source, Range rows, Range depth,
                    Index width, const Kernels<R>& kernels, R* to) {
  if (recipe.encoding == Encoding::kReal)
    return Packer<R>(recipe, source, width, kernels).pack(rows, depth, to);
  Packer<Complex<R>>(recipe, source, width, kernels).pack(rows, depth, to);
}

#define KERF_INSTANTIATE(R)                                                              \
  template void pack_by_recipe(const PackFormat<R>&, View<const R>, Range, Range, Index, \
                               const Kernels<R>&, R*);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
