#include "driver/gemm/pack_format.h"

namespace kerf {
namespace {

template <class T>
class Packer {
 public:
  using R = Real<T>;

  Packer(const Context& context, const Operand<T>& operand, const PackFormat<R>& format,
         Index width)
      : copies_(context.copies<T>()),
        format_(format),
        source_(operand.view()),
        structure_(operand.structure),
        stored_(operand.uplo),
        width_(width),
        doubling_(format.expanded ? 1 : 0) {}

  void pack(Range real_rows, Range real_depth, R* to) const {
    const Range rows{real_rows.begin >> doubling_, real_rows.end >> doubling_};
    const Range depth{real_depth.begin / kParts<T>, real_depth.end / kParts<T>};
    if constexpr (!kIsComplex<T>) {
      if (const bool below = rows.begin >= depth.end; below || rows.end <= depth.begin)
        return copies_.pack(side(below ? Uplo::kLower : Uplo::kUpper).from(rows.begin, depth.begin),
                            rows.size(), depth.size(), width_, to);
    }
    const Index height = width_ >> doubling_;
    if (structure_ == Structure::kGeneral) {
      // A few contiguous columns at a time, from top to bottom, are long runs for the prefetchers.
      const Index group =
          source_.row_stride == 1 && rows.size() > 2 * height ? kStrip : depth.size();
      for (Index j = depth.begin; j < depth.end; j += group) {
        R* panel = to + (j - depth.begin) * kParts<T> * width_;
        for (Index top = rows.begin; top < rows.end;
             top += height, panel += width_ * real_depth.size())
          place(source_.from(top, j), min(height, rows.end - top), min(group, depth.end - j),
                /*conjugated=*/false, panel);
      }
      return;
    }
    for (Index top = rows.begin; top < rows.end; top += height, to += width_ * real_depth.size()) {
      const Range panel{top, min(top + height, rows.end)};
      for (Index i = top; i < panel.end; i += kStrip)
        pack_symmetric({i, min(i + kStrip, panel.end)}, depth, to + ((i - top) << doubling_));
    }
  }

 private:
  static constexpr Index kStrip = 16;

  // The view that gives the elements below the diagonal, or those above it.
  View<const T> side(Uplo wanted) const {
    return wanted == stored_ ? source_ : source_.transposed();
  }
  bool is_conjugated(Uplo wanted) const {
    return structure_ == Structure::kHermitian && wanted != stored_;
  }

  // Left and right of the diagonal, a strip of rows is a plain matrix. Its square on the diagonal
  // is first filled out, from the stored half.
  void pack_symmetric(Range rows, Range depth, R* to) const {
    const auto clip = [&](Index column) { return min(max(column, depth.begin), depth.end); };
    const Range square{clip(rows.begin), clip(rows.end)};
    const auto put = [&](View<const T> from, Range columns, bool conjugated) {
      if (columns.size() > 0)
        place(from, rows.size(), columns.size(), conjugated,
              to + (columns.begin - depth.begin) * kParts<T> * width_);
    };
    const View<const T> left = side(Uplo::kLower), right = side(Uplo::kUpper);
    T dense[kStrip * kStrip];
    for (Index j = square.begin; j < square.end; ++j) {
      T* column = dense + (j - square.begin) * kStrip;
      for (Index i = rows.begin; i < j; ++i)
        *column++ = conjugate(right(i, j), is_conjugated(Uplo::kUpper));
      *column++ = structure_ == Structure::kHermitian ? T(real(source_(j, j))) : source_(j, j);
      for (Index i = j + 1; i < rows.end; ++i)
        *column++ = conjugate(left(i, j), is_conjugated(Uplo::kLower));
    }
    put(left.from(rows.begin, depth.begin), {depth.begin, square.begin},
        is_conjugated(Uplo::kLower));
    put(right.from(rows.begin, square.end), {square.end, depth.end}, is_conjugated(Uplo::kUpper));
    put({dense, 1, kStrip}, square, /*conjugated=*/false);
  }

  void place(const View<const T>& from, Index rows, Index columns, [[maybe_unused]] bool conjugated,
             R* to) const {
    if constexpr (kIsComplex<T>) {
      const Expansion<R>& how = format_.expansion;
      conjugated = conjugated != how.conjugate;
      if (!format_.expanded)
        return copies_.split(from, rows, columns, conjugated, {to, to + width_, 2 * width_});
      copies_.expand(from, rows, columns, {how.alpha, conjugated, how.conjugate_b}, to, width_);
    } else {
      copies_.copy(from, rows, columns, to, width_);
    }
  }

  const CopyKernels<T>& copies_;
  const PackFormat<R>& format_;
  View<const T> source_;
  Structure structure_;
  Uplo stored_;
  Index width_;
  int doubling_;  // The shift from rows of the source to packed rows.
};

}  // namespace

template <class T>
void pack_in_format(const Context& context, const Operand<T>& operand,
                    const PackFormat<Real<T>>& format, Range rows, Range depth, Index width,
                    Real<T>* to) {
  Packer<T>(context, operand, format, width).pack(rows, depth, to);
}

#define KERF_INSTANTIATE(T)                                                                   \
  template void pack_in_format(const Context&, const Operand<T>&, const PackFormat<Real<T>>&, \
                               Range, Range, Index, Real<T>*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
