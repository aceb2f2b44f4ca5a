// The Hermitian eigenproblem. A complex routine has an array of real numbers too, which is `rwork`.
#include "driver/spectral/spectral.h"
#include "interface/lapack/conventions.h"

namespace kerf {

enum class Jobz { kValues = 221, kVectors };
enum class Wanted { kAll = 231, kByValue, kByIndex };
KERF_FLAG(Jobz, 221, "NV")
KERF_FLAG(Wanted, 231, "AVI")

namespace routines {
namespace {

KERF_PARAMETER(JobzFlag, Flag<Jobz>, jobz);
KERF_PARAMETER(RangeFlag, Flag<Wanted>, range);
KERF_PARAMETER(Itype, Parameter<Index>, itype);
KERF_PARAMETER(Il, Optional<Index>, il);
KERF_PARAMETER(Iu, Optional<Index>, iu);
KERF_PARAMETER(Ldz, LeadingDimension, ldz);
KERF_PARAMETER(Lrwork, WorkLength, lrwork);
KERF_PARAMETER(Liwork, WorkLength, liwork);
template <class R>
KERF_PARAMETER(Vl, Optional<R>, vl);
template <class R>
KERF_PARAMETER(Vu, Optional<R>, vu);
template <class R>
KERF_PARAMETER(Abstol, Optional<R>, abstol);

// The least lengths of work, rwork and iwork.
struct Lengths {
  Index elements, reals, integers;
};

// The workspace of a routine that is told the length of each array. Kerf has no use for the integers.
template <class T>
struct Workspaces {
  Workspaces(Lengths wanted, Index lines, T* work, Lwork lwork, Integers integers, Liwork count,
             Real<T>* reals = nullptr, Lrwork length = {0})
      : least(wanted),
        space(workspace(work, lwork, least.elements, lines)),
        rwork(reals),
        lrwork(length),
        iwork(integers),
        liwork(count) {}

  bool is_query() const { return space.is_query() || lrwork == -1 || liwork == -1; }
  Fault fault() const {
    if (is_query()) return nullptr;
    KERF_CHECK(space);
    KERF_REQUIRE(!kIsComplex<T> || lrwork >= least.reals, lrwork, "is too small");
    KERF_REQUIRE(liwork >= least.integers, liwork, "is too small");
    return nullptr;
  }
  Work<T> lent() const {
    return Work<T>({space.work, space.work + space.lwork}, {rwork, rwork + lrwork});
  }
  Info finish(Index info = 0, Flops done = {}) const {
    if constexpr (kIsComplex<T>) rwork[0] = rounded_up<Real<T>>(least.reals);
    put(iwork, least.integers);
    return space.finish(info, done);
  }

  Lengths least;
  Workspace<T> space;
  Real<T>* rwork;
  Lrwork lrwork;
  Integers iwork;
  Liwork liwork;
};

template <class T>
Lengths lengths_to_divide(Jobz job, Index n) {
  if (n <= 1) return {1, 1, 1};
  if (job != Jobz::kVectors) return {(kIsComplex<T> ? n : 2 * n) + 1, n, 1};
  const Index square = min(saturating_product(n, n), kSaturated / 4),
              reals = 1 + 5 * n + 2 * square;
  return {kIsComplex<T> ? 2 * n + square : reals + n, reals, 3 + 5 * n};
}

template <class T>
Matrix<T> vectors_in(Jobz job, T* data, Index n, Index ld) {
  return job == Jobz::kVectors ? Matrix<T>{data, n, n, ld} : Matrix<T>{nullptr, 0, n, 0};
}

// By the usual convention: the reduction, and twice as much again for all the vectors.
template <class T>
Flops eigen_flops(Jobz job, Index n, Index count) {
  return flops<T>(4, n, n, (n + (job == Jobz::kVectors ? 2 * count : 0) + 2) / 3);
}

template <class T, class... Rwork>
struct Iterating {
  [[gnu::noinline]] static Info syev(const Context& context, JobzFlag jobz, UploFlag uplo, N n,
                                     T* a, Lda lda, Real<T>* w, T* work, Lwork lwork,
                                     Rwork... rwork) {
    const Workspace<T> space =
        workspace(work, lwork, max(1, (kIsComplex<T> ? 2 : 3) * n - 1), n + 1);
    KERF_CHECK(jobz, uplo, n, holds(lda, n), space);
    if (space.is_query()) return space.finish();
    const Work<T> lent({work, work + lwork}, std::span(rwork, max(1, 3 * n - 2))...);
    return space.finish(kerf::syev<T>(context, {{a, n, n, lda}, uplo}, Accuracy::kRelative, w,
                                      vectors_in(jobz, a, n, lda), lent),
                        eigen_flops<T>(jobz, n, n));
  }
};

template <class T, class... Rwork>
struct Dividing {
  using R = Real<T>;

  [[gnu::noinline]] static Info syevd(const Context& context, JobzFlag jobz, UploFlag uplo, N n,
                                      T* a, Lda lda, R* w, T* work, Lwork lwork, Rwork... rwork,
                                      Integers iwork, Liwork liwork) {
    const Workspaces<T> spaces(lengths_to_divide<T>(jobz, n), n + 1, work, lwork, iwork, liwork,
                               rwork...);
    KERF_CHECK(jobz, uplo, n, holds(lda, n), spaces.fault());
    if (spaces.is_query()) return spaces.finish();
    return spaces.finish(kerf::syev<T>(context, {{a, n, n, lda}, uplo}, Accuracy::kAbsolute, w,
                                       vectors_in(jobz, a, n, lda), spaces.lent()),
                         eigen_flops<T>(jobz, n, n));
  }

  [[gnu::noinline]] static Info sygvd(const Context& context, Itype itype, JobzFlag jobz,
                                      UploFlag uplo, N n, T* a, Lda lda, T* b, Ldb ldb, R* w,
                                      T* work, Lwork lwork, Rwork... rwork, Integers iwork,
                                      Liwork liwork) {
    const Workspaces<T> spaces(lengths_to_divide<T>(jobz, n), 0, work, lwork, iwork, liwork,
                               rwork...);
    KERF_REQUIRE(itype >= 1 && itype <= 3, itype, "is out of range");
    KERF_CHECK(jobz, uplo, n, holds(lda, n), holds(ldb, n), spaces.fault());
    if (spaces.is_query()) return spaces.finish();
    return spaces.finish(
        kerf::sygvd<T>(context, static_cast<Pencil>(itype.value), {{a, n, n, lda}, uplo},
                       {{b, n, n, ldb}, uplo}, w, vectors_in(jobz, a, n, lda), spaces.lent()),
        eigen_flops<T>(jobz, n, 2 * n));
  }

  // Every value is found to full accuracy, whatever abstol would allow.
  [[gnu::noinline]] static Info syevr(const Context& context, JobzFlag jobz, RangeFlag range,
                                      UploFlag uplo, N n, T* a, Lda lda, Vl<R> vl, Vu<R> vu, Il il,
                                      Iu iu, Abstol<R> /*abstol*/, Integers m, R* w, T* z, Ldz ldz,
                                      Integers isuppz, T* work, Lwork lwork, Rwork... rwork,
                                      Integers iwork, Liwork liwork) {
    const Lengths least{max(1, (kIsComplex<T> ? 2 : 26) * n), max(1, 24 * n), max(1, 10 * n)};
    const Workspaces<T> spaces(least, n + 1, work, lwork, iwork, liwork, rwork...);
    const bool by_value = range == Wanted::kByValue, by_index = range == Wanted::kByIndex;
    KERF_CHECK(jobz, range, uplo, n, holds(lda, n));
    KERF_REQUIRE(!by_value || n == 0 || !std::islessequal(vu.value, vl.value), vu,
                 "is not above vl");
    KERF_REQUIRE(!by_index || (il >= 1 && il <= max(1, n)), il, "is out of range");
    KERF_REQUIRE(!by_index || (iu >= min(n, il) && iu <= n), iu, "is out of range");
    KERF_CHECK(holds(ldz, jobz == Jobz::kVectors ? +n : 1), spaces.fault());
    if (spaces.is_query()) return spaces.finish();
    const Selection selection = by_value
                                    ? Selection{true, {}, vl, vu}
                                    : Selection{false, by_index ? Range{il - 1, iu} : Range{0, n}};
    Index found = 0;
    const Index info = kerf::syevr<T>(context, {{a, n, n, lda}, uplo}, selection, w,
                                      vectors_in(jobz, z, n, ldz), found, spaces.lent());
    put(m, found);
    // The rows that may not be 0. As in the reference, they are given only for all the vectors.
    for (Index j = 0; jobz == Jobz::kVectors && selection.ranks.size() == n && j < n; ++j) {
      put(isuppz, 1, 2 * j);
      put(isuppz, n, 2 * j + 1);
    }
    return spaces.finish(info, eigen_flops<T>(jobz, n, found));
  }
};

}  // namespace

#define KERF_DEFINE_REAL(t, T)              \
  KERF_LAPACK(t##syev, Iterating<T>::syev)  \
  KERF_LAPACK(t##syevd, Dividing<T>::syevd) \
  KERF_LAPACK(t##syevr, Dividing<T>::syevr) \
  KERF_LAPACK(t##sygvd, Dividing<T>::sygvd)
#define KERF_DEFINE_COMPLEX(t, T)                             \
  KERF_LAPACK(t##heev, Iterating<T, Real<T>*>::syev)          \
  KERF_LAPACK(t##heevd, Dividing<T, Real<T>*, Lrwork>::syevd) \
  KERF_LAPACK(t##heevr, Dividing<T, Real<T>*, Lrwork>::syevr) \
  KERF_LAPACK(t##hegvd, Dividing<T, Real<T>*, Lrwork>::sygvd)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace routines
}  // namespace kerf
