// Level 2, as dense matrices define it.
#include "test/support/trial.h"

namespace kerf::test {
namespace {

// A triangle in any of the three storages; a band is narrow, or wider than the matrix.
template <class T>
Stored any_triangle(Trial<T>& t, bool with_band = true) {
  const Packed packed =
      t.pick({Packed::kFull, with_band ? Packed::kBand : Packed::kFull, Packed::kTriangle});
  return t.triangle(packed == Packed::kBand
                        ? t.pick({0, 2, 7, t.other_size() % 18, t.other_size(), t.size() + 1})
                        : t.size(),
                    packed);
}

int band_of(const Stored& stored) { return static_cast<int>(stored.below + stored.above); }

}  // namespace

void add_level2(std::vector<Family>& families) {
  add_family(families, "gemv and gbmv", 2, []<class T>(Trial<T>& t) {
    const int m = t.m, n = t.pick({t.n, t.size()}), kl = t.pick({0, 3, t.k}),
              ku = t.pick({0, 5, t.k});
    const Stored stored = t.pick({Stored{m, n}, Stored{m, n}, Stored{kl, ku, Packed::kBand}});
    const CBLAS_TRANSPOSE trans = t.trans();
    const Dense<T> a = t.within(stored, t.values_times(t.alpha, m, n));
    const Dense<T> x = t.values_times(t.alpha, op(trans, a).columns),
                   y = t.values_times(t.beta, m + n - x.rows);
    const auto pa = t.matrix(a, stored), px = t.vector(x, t.increment()),
               py = t.vector(y, t.increment());
    const auto call = [&](auto routine, auto... band) {
      t.call(routine, t.layout, trans, m, n, band..., t.pass(t.alpha), pa.in(), pa.stride, px.in(),
             px.stride, t.pass(t.beta), py.out(), py.stride);
    };
    stored.packed == Packed::kFull ? call(BLAS(gemv)) : call(BLAS(gbmv), kl, ku);
    t.expect(py, [&] { return product<T>(t.alpha, op(trans, a), x, t.beta, y); });
  });

  add_family(families, "symv, sbmv and spmv", 2, []<class T>(Trial<T>& t) {
    const int n = t.size();
    const Stored stored = any_triangle(t);
    const Dense<T> a = t.symmetric(n, stored, true), x = t.values_times(t.alpha, n),
                   y = t.values_times(t.beta, n);
    const auto pa = t.matrix(a, stored), px = t.vector(x, t.increment()),
               py = t.vector(y, t.increment());
    const auto call = [&](auto routine, auto... matrix) {
      t.call(routine, t.layout, t.uplo, n, matrix..., px.in(), px.stride, t.pass(t.beta), py.out(),
             py.stride);
    };
    if (stored.packed == Packed::kFull)
      call(BLAS_OR(symv, hemv), t.pass(t.alpha), pa.in(), pa.stride);
    if (stored.packed == Packed::kBand)
      call(BLAS_OR(sbmv, hbmv), band_of(stored), t.pass(t.alpha), pa.in(), pa.stride);
    if (stored.packed == Packed::kTriangle) call(BLAS_OR(spmv, hpmv), t.pass(t.alpha), pa.in());
    t.expect(py, [&] { return product<T>(t.alpha, a, x, t.beta, y); });
  });

  add_family(families, "trmv and trsv, in every storage", 2, []<class T>(Trial<T>& t) {
    const int n = t.size();
    const CBLAS_TRANSPOSE trans = t.trans();
    Stored stored = any_triangle(t);
    stored.without_diagonal = t.pick({false, true});
    const Dense<T> a = t.triangular(n, stored), x = t.values(n);
    const auto pa = t.matrix(a, stored), px = t.vector(x, t.increment());
    const auto call = [&](auto routine, auto... matrix) {
      t.call(routine, t.layout, t.uplo, trans, stored.without_diagonal ? CblasUnit : CblasNonUnit,
             n, matrix..., px.out(), px.stride);
    };
    // The solve undoes the product.
    for (const bool solve : {false, true}) {
      if (stored.packed == Packed::kFull) call(solve ? BLAS(trsv) : BLAS(trmv), pa.in(), pa.stride);
      if (stored.packed == Packed::kBand)
        call(solve ? BLAS(tbsv) : BLAS(tbmv), band_of(stored), pa.in(), pa.stride);
      if (stored.packed == Packed::kTriangle) call(solve ? BLAS(tpsv) : BLAS(tpmv), pa.in());
      t.expect(px, [&] { return solve ? x : op(trans, a) * x; });
    }
  });

  add_family(families, "ger", 2, []<class T>(Trial<T>& t) {
    const int m = t.pick({t.m, t.size()}), n = t.n;
    const bool conjugated = t.pick({false, true});
    const Dense<T> a = t.values(m, n), x = t.values_times(t.alpha, m),
                   y = t.values_times(t.alpha, n);
    const auto pa = t.matrix(a), px = t.vector(x, t.increment()), py = t.vector(y, t.increment());
    t.call(conjugated ? BLAS_OR(ger, gerc) : BLAS_OR(ger, geru), t.layout, m, n, t.pass(t.alpha),
           px.in(), px.stride, py.in(), py.stride, pa.out(), pa.stride);
    t.expect(pa, [&] {
      return product<T>(t.alpha, x, op(conjugated ? CblasConjTrans : CblasTrans, y), T(1), a);
    });
  });

  add_family(families, "syr and syr2, full and packed", 2, []<class T>(Trial<T>& t) {
    const int n = t.size();
    const Stored stored = any_triangle(t, false);
    const bool full = stored.packed == Packed::kFull, twice = t.pick({false, true});
    if (!twice) t.alpha = std::real(t.alpha);
    const Dense<T> a = t.symmetric(n, stored, true), x = t.values_times(t.alpha, n),
                   y = t.values(n);
    const auto pa = t.matrix(a, stored), px = t.vector(x, t.increment()),
               py = t.vector(y, t.increment());
    const auto one = [&](auto routine, auto... ld) {
      t.call(routine, t.layout, t.uplo, n, std::real(t.alpha), px.in(), px.stride, pa.out(), ld...);
    };
    const auto two = [&](auto routine, auto... ld) {
      t.call(routine, t.layout, t.uplo, n, t.pass(t.alpha), px.in(), px.stride, py.in(), py.stride,
             pa.out(), ld...);
    };
    if (twice) full ? two(BLAS_OR(syr2, her2), pa.stride) : two(BLAS_OR(spr2, hpr2));
    if (!twice) full ? one(BLAS_OR(syr, her), pa.stride) : one(BLAS_OR(spr, hpr));
    t.expect(
        pa,
        [&] {
          const Dense<T> once = product<T>(t.alpha, x, op(CblasConjTrans, twice ? y : x), T(1), a);
          return twice ? product<T>(conjugate_of(t.alpha), y, op(CblasConjTrans, x), T(1), once)
                       : once;
        },
        stored);
  });
}

}  // namespace kerf::test
