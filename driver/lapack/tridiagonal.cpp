// The reduction of a Hermitian matrix to tridiagonal form. Each step makes a reflector of one
// column, and applies it to both sides of the rest of the matrix:
//
//   y = tau * A * v
//   w = y - (tau / 2) * (adjoint(y) * v) * v
//   A -= v * adjoint(w) + w * adjoint(v)
//
// That update is put off, and done in the same pass as the next step's product, which takes room
// for two vectors. Without memory, tau holds one, and each step takes two passes.
#include "driver/lapack/lapack.h"
#include "driver/level2/blocks.h"

namespace kerf {
namespace {

// An upper triangle is a lower one read backwards. This gives the stored place of a place in the
// lower one.
struct Reversal {
  Range all;
  bool is_wanted;

  Index operator()(Index i) const { return is_wanted ? all.begin + all.end - 1 - i : i; }
  Range operator()(Range part) const {
    return is_wanted ? Range{(*this)(part.end - 1), (*this)(part.begin - 1)} : part;
  }
};

// Over the square on the diagonal that has these rows and columns. As in symv, a large one is cut
// into blocks, and threads take slices of the columns of each.
template <class T>
void run_pass(const Context& context, const TridiagonalPass<T>& pass, Range all) {
  const auto kernel = context.panels<T>().tridiagonal;
  const Index bytes = all.size() * all.size() * kBytes<T> / 2;
  if (!pass.multiplies || bytes < context.tuning.reduction_slice_bytes)
    return kernel(pass, all, all);
  const bool lower = pass.uplo == Uplo::kLower;
  const Partition blocks =
      Partition::by(all, context.tuning.reduction_sums_bytes / kBytes<T>, kBlockUnit);
  for (Index j = 0; j < blocks.count(); ++j) {
    for (Index i = j; i < blocks.count(); ++i) {
      const Range rows = blocks[lower ? i : j], columns = blocks[lower ? j : i];
      const Index own_bytes = rows.size() * columns.size() * kBytes<T> / (i == j ? 2 : 1);
      const Index slices = slices_of(own_bytes, context.tuning.reduction_slice_bytes);
      add_slices<T>(
          context, 3 * own_bytes, slices, {pass.y_rows + rows.begin, rows.size()},
          [&](Index slice, T* sums) {
            TridiagonalPass<T> own = pass;
            own.y_rows = sums - rows.begin;
            if (i != j)
              return kernel(own, rows, Partition::into(columns, slices, 8).part_or_empty(slice));
            own.y_columns = own.y_rows;
            // Counted from the triangle's point, where the kernel's groups begin.
            const Range part = part_of_triangle(rows.size(), /*lower=*/false, slice, slices, 8);
            kernel(own, rows,
                   Reversal{rows, lower}(Range{rows.begin + part.begin, rows.begin + part.end}));
          });
    }
  }
}

// Where each step keeps its y, which is indexed as a column is.
template <class T>
struct Room {
  T* by_turns[2];

  bool holds_two() const { return by_turns[0] != by_turns[1]; }
};

template <class T>
Room<T> room_in_tau(Uplo uplo, T* tau) {
  // The y of a lower triangle has no first element, and that of an upper one no last.
  T* const y = uplo == Uplo::kLower ? tau - 1 : tau;
  return {{y, y}};
}

template <class T>
void reduce(const Context& context, const Triangle<T>& triangle, Real<T>* d, Real<T>* e, T* tau,
            Room<T> room) {
  const Matrix<T>& a = triangle.matrix;
  const Index n = a.rows;
  const Reversal stored{{0, n}, triangle.uplo == Uplo::kUpper};
  TridiagonalPass<T> pass{a.data, a.ld, triangle.uplo};
  for (Index step = 0; step + 1 < n; ++step) {
    const Index j = stored(step), next = stored(step + 1);
    const Range rest = stored(Range{step + 1, n}), beyond = stored(Range{step + 2, n});
    d[j] = real(a(j, j));
    a(j, j) = d[j];
    const Reflector<T> h = make_reflector(context, a(next, j), a.column(j).part(beyond));
    if (step == 0 && h.tau == T(0)) {  // As in every real matrix of order 2.
      e[min(j, next)] = h.beta;
      tau[min(j, next)] = 0;
      continue;
    }
    a(next, j) = 1;

    T* const y = room.by_turns[step % 2];
    const Vector<T> v = a.column(j).part(rest), w{y + rest.begin, rest.size()};
    __builtin_memset(static_cast<void*>(w.data), 0, w.size * sizeof(T));
    pass.multiplies = true;
    pass.x = &a(0, j);
    pass.y_rows = pass.y_columns = y;
    run_pass(context, pass, rest);
    const T along =
        Real<T>(-0.5) * h.tau * conjugate(h.tau) * dot<T>(context, w, v, /*conjugate_x=*/true);
    context.vectors<T>().axpby(w.size, along, v.data, h.tau, w.data);

    // The next column cannot wait.
    pass.v = pass.x;
    pass.w = y;
    pass.updates = true;
    pass.multiplies = false;
    context.panels<T>().tridiagonal(pass, rest, {next, next + 1});
    if (!room.holds_two()) {
      run_pass(context, pass, beyond);
      pass.updates = false;
    }
    a(next, j) = e[min(j, next)] = h.beta;
    tau[min(j, next)] = h.tau;
  }
  const Index last = stored(n - 1);
  d[last] = real(a(last, last));
  a(last, last) = d[last];
}

template <class T>
void find_room_and_reduce(const Context& context, const Triangle<T>& a, Real<T>* d, Real<T>* e,
                          T* tau) {
  constexpr Index kLine = kCacheLine / kBytes<T>, kLongestOnStack = 2048 / kBytes<T>;
  if (a.order() == 0) return;
  // The vectors are aligned at the end where the kernel's are.
  const Index apart = round_up(a.order(), kLine);
  const Index offset = a.uplo == Uplo::kLower ? apart - a.order() : 0;
  const auto room_in = [=](T* spare) { return Room<T>{{spare + offset, spare + offset + apart}}; };
  if (apart <= kLongestOnStack) {
    alignas(kCacheLine) T spare[2 * kLongestOnStack];
    return reduce(context, a, d, e, tau, room_in(spare));
  }
  const Scratch scratch(2 * apart * kBytes<T>);
  T* const spare = scratch.data<T>();
  reduce(context, a, d, e, tau, spare != nullptr ? room_in(spare) : room_in_tau(a.uplo, tau));
}

}  // namespace

template <class T>
void sytrd(const Context& context, const Triangle<T>& a, Real<T>* d, Real<T>* e, T* tau) {
  with_crew(cycles_of_reduction<T>(a.order(), a.order() / 2),
            [&, d, e, tau] { find_room_and_reduce(context, a, d, e, tau); });
}

#define KERF_INSTANTIATE(T) \
  template void sytrd<T>(const Context&, const Triangle<T>&, Real<T>*, Real<T>*, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
