// The reduction to bidiagonal form. Each step makes a reflector u of a column, and then one v of a
// row, and applies them to the rest of the matrix:
//
//   y = tauq * adjoint(A) * u
//   x = taup * (A - u * adjoint(y)) * v
//   A -= u * adjoint(y) + x * adjoint(v)
//
// One pass does the last step's update and both products. v is not known until the pass is over, so
// A is multiplied by the row that it will be made of, and the sums are scaled afterwards.
#include <cmath>

#include "driver/lapack/lapack.h"
#include "driver/lapack/tiny/tiny.h"
#include "driver/level2/blocks.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// A term of the sums is a product of two elements of A, which may be out of range. This is a large
// power of two that the row can be multiplied by with no overflow, or 0 if none will do. The
// reflectors keep every element below A's norm. What undoes it keeps all its digits above the
// subnormals, which a program may flush to zero.
template <class T>
Real<T> factor_for_sums(const Context& context, const Matrix<T>& a) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr int kRoom = Limits::max_exponent - Limits::digits - 8;
  const Real<T> norm = lange<T>(context, Norm::kFrobenius, a, nullptr);
  if (!std::isfinite(norm) || norm == 0 || std::ilogb(norm) >= kRoom) return 0;
  return std::scalbn(Real<T>(1), kRoom - 2 * static_cast<int>(max(std::ilogb(norm), 0)));
}

template <class T>
class Reduction {
 public:
  // `x` and `y` have room for a column and a row. So has `row`, or it is null.
  Reduction(const Context& context, const Matrix<T>& a, T* x, T* y, T* row)
      : context_(context),
        a_(a),
        x_(x),
        row_(row),
        pass_{.a = a.data,
              .ld = a.ld,
              .dots = true,
              .x = x,
              .y = y,
              .factor = factor_for_sums(context, a)} {}

  static Index space_for(const Context& context, const Matrix<T>& a) {
    return a.rows * (slices_for(context, a.rows, a.columns) + 1);
  }

  // To upper bidiagonal form. `space` is null, or as much as space_for asks. x and y may lie in the
  // taus, since a step writes only those of its own number, and after its last use of them.
  void run(Real<T>* d, Real<T>* e, T* tauq, T* taup, T* space) {
    for (Index j = 0; j < min(a_.rows, a_.columns); ++j) {
      const Range below{j + 1, a_.rows}, right{j + 1, a_.columns};
      const Reflector<T> h = make_reflector(context_, a_(j, j), a_.column(j).part(below));
      Reflector<T> g{};
      if (right.size() != 0) {
        a_(j, j) = 1;
        g = step(j, h.tau, space);
        a_(j, j + 1) = e[j] = g.beta;
      }
      a_(j, j) = d[j] = h.beta;
      tauq[j] = h.tau;
      taup[j] = conjugate(g.tau);
    }
  }

 private:
  static Index slices_for(const Context& context, Index rows, Index columns) {
    const Index bytes = rows * columns * kBytes<T>;
    return max(slices_of(bytes, max(context.tuning.reduction_slice_bytes, 32 * rows * kBytes<T>)),
               slices_for_accuracy(columns));
  }

  // The row's reflector is made of the row as it stands, and so is the conjugate of LAPACK's. That
  // is what LAPACK stores. pass_.y holds conjugate(y).
  Reflector<T> step(Index j, T tauq, T* space) {
    const Range below{j + 1, a_.rows}, beyond{j + 2, a_.columns};
    const Vector<T> row = row_ != nullptr ? Vector<T>{row_, a_.columns} : a_.row(j);
    const auto kernel = context_.panels<T>().bidiagonal;
    pass_.u = &a_(0, j);
    pass_.tau = tauq;
    pass_.row = row.view();
    kernel(pass_, {j, a_.rows}, {j + 1, j + 2});

    const Index slices = slices_for(context_, below.size(), beyond.size());
    const Partition parts = Partition::into(beyond, slices, 8);
    const Vector<T> x{x_ + below.begin, below.size()};
    if (space != nullptr) {
      add_in_one_pass(j, parts, space);
    } else {
      kernel(pass_, {j, a_.rows}, beyond);
      add_in_second_pass(below, parts, pass_.factor, x);
    }
    Vector<T> sums = space != nullptr ? Vector<T>{space, x.size} : x;
    const Reflector<T> g = make_reflector(context_, row[j + 1], row.part(beyond));
    // The sums have kept their digits if their terms are no smaller than those of A * v.
    T scale = 1;
    if (g.scale != T(0) && magnitude(g.beta) * pass_.factor >= 1) [[likely]] {
      scale = 1 / pass_.factor * conjugate(g.scale);
    } else if (x.size != 0) {
      add_in_second_pass(below, parts, 1, sums);
    }

    // x = taup * (first column + scale * sums - u * (adjoint(y) * v))
    const T taup = conjugate(g.tau);
    const Vector<T> y = Vector<T>{pass_.y, a_.columns}.part(beyond);
    const T along = pass_.y[j + 1] + dot<T>(context_, row.part(beyond), y, /*conjugate_x=*/true);
    if (x.size != 0) {
      const VectorKernels<T>& vectors = context_.vectors<T>();
      T *u = &a_(j + 1, j), *first = u + a_.ld;
      vectors.axpby(x.size, taup, first, taup * scale, sums.data);
      vectors.axpy(x.size, -(taup * along), u, sums.data);
      if (space != nullptr) __builtin_memcpy(x.data, space, x.size * sizeof(T));
      // The next column cannot wait.
      vectors.axpy(x.size, -pass_.y[j + 1], u, first);
      vectors.axpy(x.size, -1, x.data, first);
    }
    if (row_ != nullptr)
      for (Index c = beyond.begin; c < beyond.end; ++c) a_.data[c * a_.ld + j] = row_[c];
    pass_.updates = true;
    pass_.old_u = pass_.u;
    pass_.old_row = {row.data, row.stride};
    return g;
  }

  // Each slice of the columns has sums of its own, which are added in order to the first's.
  void add_in_one_pass(Index j, const Partition& parts, T* space) const {
    const Index count = a_.rows - j - 1;
    const auto add = [&](Index slice) {
      BidiagonalPass<T> own = pass_;
      __builtin_memset(static_cast<void*>(space + slice * count), 0, count * sizeof(T));
      own.adds = true;
      own.sums = space + slice * count - (j + 1);
      context_.panels<T>().bidiagonal(own, {j, a_.rows}, parts[slice]);
    };
    if (parts.count() == 1) return add(0);
    for_each_task(demand_for_traffic(3 * count * (a_.columns - j) * kBytes<T>), parts.count(), add,
                  j % 2 != 0);
    add_all_sums<T>(context_, space + count, parts.count() - 1, count, {space, count});
  }

  // The same sums with no memory, of the row as it now stands.
  [[gnu::noinline]] void add_in_second_pass(Range rows, const Partition& parts, Real<T> factor,
                                            Vector<T> total) const {
    scale_by_beta(context_, 0, total);
    const Index longest = context_.tuning.reduction_sums_bytes / kBytes<T>;
    for (const Range band : Partition::by(rows, longest, kBlockUnit)) {
      const Vector<T> own = total.part({band.begin - rows.begin, band.end - rows.begin});
      add_slices_on_stack(context_, parts.count(), own, [&](Index slice, T* sums) {
        scale_by_beta<T>(context_, 0, {sums, own.size});
        context_.panels<T>().bidiagonal({.a = a_.data,
                                         .ld = a_.ld,
                                         .adds = true,
                                         .row = pass_.row,
                                         .factor = factor,
                                         .sums = sums - band.begin},
                                        band, parts[slice]);
      });
    }
  }

  const Context& context_;
  Matrix<T> a_;
  T *x_, *row_;
  BidiagonalPass<T> pass_;
};

template <class T>
void reduce(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq, T* taup,
            Reduction<T> reduction) {
  constexpr Index kMostOnStack = 4096 / kBytes<T>;
  const Index needed = Reduction<T>::space_for(context, a);
  if (needed <= kMostOnStack) {
    alignas(kCacheLine) T space[kMostOnStack];
    return reduction.run(d, e, tauq, taup, space);
  }
  const Scratch scratch(needed * kBytes<T>);
  reduction.run(d, e, tauq, taup, scratch.data<T>());
}

template <class T>
void reduce_any_shape(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq,
                      T* taup, T* work) {
  if (a.rows >= a.columns)
    return reduce(context, a, d, e, tauq, taup, Reduction<T>(context, a, work, taup, tauq));
  // A wide matrix begins with a row. After that it is the same, with d and e in each other's place.
  const Matrix<T> first = a.rows_in({0, 1}), rest = a.rows_in({1, a.rows});
  gelqf(context, first, taup);
  d[0] = real(a(0, 0));
  reflect(context, Reflectors<T>{first.adjoint(), taup}.adjoint().conjugate(), rest.transposed());
  reduce(context, rest, e, d + 1, tauq, taup + 1, Reduction<T>(context, rest, tauq, work, nullptr));
  tauq[a.rows - 1] = 0;
}

}  // namespace

template <class T>
void gebrd(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq, T* taup,
           T* work) {
  if (a.empty()) return;
  if (tiny::can_factor(a) && tiny::can_factor(a.transposed()))
    return tiny::gebrd(context, a, d, e, tauq, taup);
  with_crew(cycles_of_reduction<T>(a.rows, a.columns),
            [&] { reduce_any_shape(context, a, d, e, tauq, taup, work); });
}

#define KERF_INSTANTIATE(T) \
  template void gebrd<T>(const Context&, const Matrix<T>&, Real<T>*, Real<T>*, T*, T*, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
