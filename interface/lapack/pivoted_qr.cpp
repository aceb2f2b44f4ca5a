// QR with column pivoting, and least squares by it. A complex routine keeps its columns' norms in
// `rwork`, and a real one at the end of `work`.
#include "driver/solvers/solvers.h"
#include "interface/lapack/conventions.h"

namespace kerf::routines {
namespace {

template <class T, class... Rwork>
struct Pivoted {
  using R = Real<T>;

  static Index least_for_geqp3(Index n) {
    return (kIsComplex<T> ? 1 : 3) * min(n, kSaturated / 4) + 1;
  }

  static R* norms(Index n, T* end_of_work, Rwork... rwork) {
    if constexpr (kIsComplex<T>) {
      return (..., rwork);
    } else {
      return end_of_work - 2 * n;
    }
  }

  static Info geqp3(const Context& context, M m, N n, T* a, Lda lda, Integers jpvt, T* tau, T* work,
                    Lwork lwork, Rwork... rwork) {
    const Index least = m == 0 || n == 0 ? 1 : least_for_geqp3(n);
    const Workspace<T> space = workspace(work, lwork, least, n + 1);
    KERF_CHECK(m, n, holds(lda, m), space);
    if (space.is_query()) return space.finish();
    kerf::geqp3<T>(context, {a, m, n, lda}, pivots_in(jpvt), tau,
                   {work, norms(m == 0 ? 0 : +n, work + least, rwork...)});
    return space.finish(0, factorization_flops<T>(2, m, n));
  }

  static Info gelsy(const Context& context, M m, N n, Nrhs nrhs, T* a, Lda lda, T* b, Ldb ldb,
                    Integers jpvt, Rcond<R> rcond, Integers rank, T* work, Lwork lwork,
                    Rwork... rwork) {
    const Index shorter = min(m, n), longer = max(m, n);
    const bool is_empty = shorter == 0 || nrhs == 0;
    // Only the real reference asks for nothing if there is nothing to do.
    const Index least = is_empty && !kIsComplex<T>
                            ? 1
                            : shorter + max(least_for_geqp3(n), shorter + max(shorter, nrhs));
    const Workspace<T> space = workspace(work, lwork, least, 1 + max(n, nrhs));
    KERF_CHECK(m, n, nrhs, holds(lda, m), holds(ldb, longer), space);
    if (space.is_query()) return space.finish();
    put(rank, kerf::gelsy<T>(context, {a, m, n, lda}, {b, longer, nrhs, ldb}, pivots_in(jpvt),
                             rcond, work, norms(is_empty ? 0 : +n, work + least, rwork...)));
    return space.finish(0, flops<T>(2, shorter, longer - shorter / 3, shorter + 2 * nrhs));
  }
};

}  // namespace

#define KERF_DEFINE(t, ...)                          \
  KERF_LAPACK(t##geqp3, Pivoted<__VA_ARGS__>::geqp3) \
  KERF_LAPACK(t##gelsy, Pivoted<__VA_ARGS__>::gelsy)
#define KERF_DEFINE_REAL(t, T) KERF_DEFINE(t, T)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, Real<T>*)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace kerf::routines
