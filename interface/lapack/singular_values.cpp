// The singular value decomposition, and least squares by it. A complex routine has an array of real
// numbers too, which is `rwork`. Kerf has no use for `iwork`.
#include <bit>

#include "driver/spectral/spectral.h"
#include "interface/lapack/conventions.h"

namespace kerf {

// Which vectors of a side: all, as many as there are values, the same in place of A, or none.
enum class Vectors { kAll = 241, kThin, kOverA, kNone };
KERF_FLAG(Vectors, 241, "ASON")

namespace routines {
namespace {

KERF_PARAMETER(JobzFlag, Flag<Vectors>, jobz);
KERF_PARAMETER(JobuFlag, Flag<Vectors>, jobu);
KERF_PARAMETER(JobvtFlag, Flag<Vectors>, jobvt);
KERF_PARAMETER(Ldu, LeadingDimension, ldu);
KERF_PARAMETER(Ldvt, LeadingDimension, ldvt);

// U and VT, wherever their jobs put them.
template <class T>
struct Outputs {
  Outputs(const Matrix<T>& a, Vectors left, T* own_u, Index ldu, Vectors right, T* own_vt,
          Index ldvt) {
    const Index least = min(a.rows, a.columns);
    if (left != Vectors::kNone) u = {own_u, a.rows, left == Vectors::kAll ? a.rows : least, ldu};
    if (right != Vectors::kNone)
      vt = {own_vt, right == Vectors::kAll ? a.columns : least, a.columns, ldvt};
    least_ldu = left == Vectors::kOverA ? 1 : u.rows;
    least_ldvt = right == Vectors::kOverA ? 1 : vt.rows;
    if (left == Vectors::kOverA) u = {a.data, u.rows, u.columns, a.ld};
    if (right == Vectors::kOverA) vt = {a.data, vt.rows, vt.columns, a.ld};
  }

  Matrix<T> u{}, vt{};
  Index least_ldu, least_ldvt;
};

// What the reduction of a matrix needs, if its longer side has this length. The reference asks for no less.
template <class T>
Index least_lwork(Index shorter, Index longer) {
  return shorter <= 0 ? 1 : (kIsComplex<T> ? 2 : 3) * shorter + longer;
}

// A query gets no less than the reference would accept, in case that is to make the call.
constexpr Index kLinesOfAQuery = 32;

// Its squares are three for real vectors, one for a triangle, and one to stand in for A.
template <class T>
Index usual_for_gesdd(Vectors job, Index shorter, Index longer) {
  const bool is_long = longer >= shorter * 11 / 6;
  const Index squares =
      job == Vectors::kNone ? 0 : (kIsComplex<T> ? 0 : 3) + is_long + (job == Vectors::kOverA);
  const Index lines = max(squares * shorter + 7, kLinesOfAQuery);
  return saturating_product(lines, shorter) + (job == Vectors::kAll ? longer - shorter : 0);
}

template <class T>
Flops svd_flops(Index m, Index n, const Outputs<T>& outputs) {
  return flops<T>(4, m, n, min(m, n) + (outputs.u.columns + outputs.vt.rows) / 2);
}

template <class T, class... Rwork>
struct Singular {
  using R = Real<T>;

  // Every routine's rwork is at least so long.
  static Work<T> lent(T* work, Index lwork, Index shorter, Rwork... rwork) {
    return Work<T>({work, work + lwork}, std::span(rwork, 5 * shorter)...);
  }

  [[gnu::noinline]] static Info gesvd(const Context& context, JobuFlag jobu, JobvtFlag jobvt, M m,
                                      N n, T* a, Lda lda, R* s, T* u, Ldu ldu, T* vt, Ldvt ldvt,
                                      T* work, Lwork lwork, Rwork... rwork) {
    const Index shorter = min(m, n), longer = max(m, n);
    const Outputs<T> outputs({a, m, n, lda}, jobu, u, ldu, jobvt, vt, ldvt);
    const bool has_long_vectors = (m >= n ? jobu.value : jobvt.value) != Vectors::kNone;
    const Index length = has_long_vectors ? longer : shorter;
    const Workspace<T> space{work, lwork, least_lwork<T>(shorter, length),
                             kLinesOfAQuery * shorter + length};
    KERF_CHECK(jobu, jobvt);
    KERF_REQUIRE(jobu != Vectors::kOverA || jobvt != Vectors::kOverA, jobvt, "is O, as jobu is");
    KERF_CHECK(m, n, holds(lda, m), holds(ldu, outputs.least_ldu), holds(ldvt, outputs.least_ldvt),
               space);
    if (space.is_query()) return space.finish();
    return space.finish(kerf::gesvd<T>(context, {a, m, n, lda}, Accuracy::kRelative, s, outputs.u,
                                       outputs.vt, lent(work, lwork, shorter, rwork...)),
                        svd_flops(m, n, outputs));
  }

  // With job O, the larger factor takes the place of A.
  [[gnu::noinline]] static Info gesdd(const Context& context, JobzFlag jobz, M m, N n, T* a,
                                      Lda lda, R* s, T* u, Ldu ldu, T* vt, Ldvt ldvt, T* work,
                                      Lwork lwork, Rwork... rwork, void* /*iwork*/) {
    const Index shorter = min(m, n), longer = max(m, n);
    const Vectors smaller = jobz == Vectors::kOverA ? Vectors::kThin : jobz;
    const Outputs<T> outputs({a, m, n, lda}, m >= n ? jobz : smaller, u, ldu,
                             m >= n ? smaller : jobz, vt, ldvt);
    const Workspace<T> space{work, lwork, least_lwork<T>(shorter, shorter),
                             usual_for_gesdd<T>(jobz, shorter, longer)};
    KERF_CHECK(jobz, m, n, holds(lda, m), holds(ldu, outputs.least_ldu),
               holds(ldvt, outputs.least_ldvt), space);
    if (space.is_query()) return space.finish();
    return space.finish(kerf::gesvd<T>(context, {a, m, n, lda}, Accuracy::kAbsolute, s, outputs.u,
                                       outputs.vt, lent(work, lwork, shorter, rwork...)),
                        svd_flops(m, n, outputs));
  }

  [[gnu::noinline]] static Info gelsd(const Context& context, M m, N n, Nrhs nrhs, T* a, Lda lda,
                                      T* b, Ldb ldb, R* s, Rcond<R> rcond, Integers rank, T* work,
                                      Lwork lwork, Rwork... rwork, Integers iwork) {
    const Index shorter = min(m, n), longer = max(m, n);
    // The reference keeps a tree of so many levels, whose leaves have at most this order.
    constexpr Index kLeaf = 26;
    const Index levels = std::bit_width(static_cast<std::uint64_t>(max(shorter / kLeaf, 1)));
    const Index tree =
        saturating_product(shorter + 3 * kLeaf, 2 * kLeaf + 10 + 8 * levels + max(nrhs, 0));
    const Workspace<T> space{work, lwork,
                             least_lwork<T>(shorter, m >= least_long_side(n) ? shorter : longer),
                             tree + longer};
    KERF_CHECK(m, n, nrhs, holds(lda, m), holds(ldb, longer), space);
    Index info = 0, found = 0;
    if (!space.is_query()) {
      info = kerf::gelsd<T>(context, {a, m, n, lda}, {b, longer, nrhs, ldb}, rcond, s, found,
                            lent(work, lwork, shorter, rwork...));
      put(rank, found);
    }
    ((*rwork = rounded_up<R>(tree + n * (1 + nrhs))), ...);
    put(iwork, max(1, (3 * levels + 11) * shorter));
    return space.finish(info, space.is_query() ? Flops{} : flops<T>(4, m, n, shorter + nrhs));
  }
};

}  // namespace

#define KERF_DEFINE(t, ...)                           \
  KERF_LAPACK(t##gesvd, Singular<__VA_ARGS__>::gesvd) \
  KERF_LAPACK(t##gesdd, Singular<__VA_ARGS__>::gesdd) \
  KERF_LAPACK(t##gelsd, Singular<__VA_ARGS__>::gelsd)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, Real<T>*)
KERF_REAL_TYPES(KERF_DEFINE)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace routines
}  // namespace kerf
