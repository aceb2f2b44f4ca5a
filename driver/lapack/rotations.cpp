// Sequences of plane rotations, which the QR iterations apply to their vectors.
#include "driver/lapack/lapack.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"

namespace kerf {
namespace {

// For the sweeps of the QR iterations, on a matrix too small for the kernels.
template <class T>
KERF_INLINE void rotate_neighbors(const Real<T>* cosines, const Real<T>* sines, Index first,
                                  Index step, const Matrix<T>& a) {
  const View<T> view = a.view();
  for (Index turn = 0, i = first; turn + 1 < a.rows; ++turn, i += step) {
    const Real<T> c = cosines[i], s = sines[i];
    if (c == 1 && s == 0) continue;
    for (Index j = 0; j < a.columns; ++j) {
      const T x = view(i, j), y = view(i + 1, j);
      view(i, j) = c * x + s * y;
      view(i + 1, j) = c * y - s * x;
    }
  }
}

template <class T>
[[gnu::noinline]] void rotate_in_kernels(const Context& context, Plane plane, Direction direction,
                                         const Real<T>* cosines, const Real<T>* sines,
                                         const Matrix<T>& a) {
  const Index count = a.rows - 1;
  // Where the shared row is the lower of the two, the rotation is the kernel's with its sine
  // negated.
  const bool forward = direction == Direction::kForward, moves = plane == Plane::kVariable;
  const bool shares_last = moves ? !forward : plane == Plane::kBottom;
  const Index first = forward ? 0 : count - 1, step = forward ? 1 : -1;
  const auto rotate = [&](Range columns) {
    const View<T> part = a.view().from(0, columns.begin);
    const Rotations<T> r{part.at(shares_last ? count : 0, 0),
                         part.at(shares_last ? first : first + 1, 0),
                         step * part.row_stride,
                         count,
                         {cosines + first, step},
                         {sines + first, step},
                         shares_last,
                         moves};
    if (a.by_columns()) return context.strided<T>().rotate_rows(r, columns.size(), a.ld);
    context.panels<T>().rotate_columns({parts_of(r.shared), parts_of(r.other), r.step * kParts<T>,
                                        count, r.cosines, r.sines, r.negated, moves},
                                       columns.size() * kParts<T>);
  };
  if (a.rows * a.columns < 16384) return rotate({0, a.columns});
  const Demand demand =
      demand_for_traffic(a.rows * a.columns * kBytes<T> * (a.by_columns() ? 4 : 1));
  const Partition shares = Partition::into({0, a.columns}, demand.threads, 16);
  for_each_task(demand, shares.count(), [&](Index share) { rotate(shares[share]); });
}

}  // namespace

template <class T>
void lasr(const Context& context, Plane plane, Direction direction, const Real<T>* cosines,
          const Real<T>* sines, const Matrix<T>& a) {
  if (a.rows <= 1 || a.columns == 0) return;
  constexpr Index kMostWithoutKernels = 12;  // Pairs of real numbers.
  const Index pairs = (a.rows - 1) * a.columns * kParts<T>;
  if (plane != Plane::kVariable || pairs > kMostWithoutKernels)
    return rotate_in_kernels(context, plane, direction, cosines, sines, a);
  const bool forward = direction == Direction::kForward;
  rotate_neighbors(cosines, sines, forward ? 0 : a.rows - 2, forward ? 1 : -1, a);
}

#define KERF_INSTANTIATE(T)                                                               \
  template void lasr<T>(const Context&, Plane, Direction, const Real<T>*, const Real<T>*, \
                        const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
