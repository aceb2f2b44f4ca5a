// syr2k and her2k: a product and its mirror image, added to one triangle of C.
#include "driver/level3/symmetric.h"

#include "driver/gemm/strips.h"
#include "driver/level3/copies.h"

namespace kerf {
namespace {

// The largest order of a square.
template <class T>
constexpr Index kLargestOrder = kBytes<T> == 4   ? 56
                                : kBytes<T> == 8 ? 40
                                                 : 28;

template <class T>
struct alignas(kCacheLine) SquareBuffer {
  static_assert(kLargestOrder<T> * kLargestOrder<T> * kBytes<T> <= kRank2kSquareBytes);
  T data[kLargestOrder<T> * kLargestOrder<T>];
};

// Out of line, so that its buffer and gemm's are never on the stack together.
template <class T>
[[gnu::noinline]] void add_with_mirror_image(const Context& context, const Product<T>& p,
                                             const Matrix<const T>& square) {
  SquareBuffer<T> buffer;
  const Index n = p.n();
  const Matrix<T> sum{buffer.data, n, n, n};
  copy(context, square.transposed(), sum);
  const Vector<T> all{buffer.data, n * n};
  if (kIsComplex<T> && p.mirror == Mirror::kAdjoint)
    scal<Real<T>>(context, -1, {parts_of(all.data) + 1, all.size, 2});
  axpy(context, 1, parts_of(Vector<const T>{square.data, all.size}), parts_of(all));
  if (imaginary(p.beta) != 0) paths::scale(context, p);
  context.gemm<Real<T>>().merge(parts_of(sum).read_only(), p.real_m(), n, 1, p.real_beta(),
                                p.real_c(), p.mask());
}

// One whole product has the terms of both triangles, and no tile is wasted on the diagonal.
template <class T>
[[gnu::noinline]] void update_from_square(const Context& context, const Product<T>& p) {
  SquareBuffer<T> buffer;
  const Matrix<T> square{buffer.data, p.n(), p.n(), p.n()};
  multiply<T>(context, {p.alpha, p.a, p.b, 0, square});
  add_with_mirror_image<T>(context, p, square);
}

}  // namespace

template <class T>
void rank_2k_update(const Context& context, const Product<T>& p) {
  if (p.only_scales()) return paths::scale(context, p);
  if (p.n() <= kLargestOrder<T>) return update_from_square(context, p);
  const Range all{0, p.n()};
  if (p.n() <= 3 * kLargestOrder<T>)
    return multiply_in_strips(context, p,
                              Partition::by(all, kLargestOrder<T>, kCacheLine / kBytes<T>),
                              update_from_square<T>);
  if (p.k() * kParts<T> <= context.tuning.joined_depth) return multiply(context, p);
  // A long k is cut into blocks anyway, and each is a pass over C.
  with_crew_for<T>(context, p.n(), p.n(), p.k(),
                   [&] { multiply_by_terms(context, p, all, all, p.uplo); });
}

#define KERF_INSTANTIATE(T) template void rank_2k_update(const Context&, const Product<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
