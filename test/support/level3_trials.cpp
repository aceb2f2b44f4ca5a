// Level 3 and the matrix copies, as dense matrices define them.
#include "test/support/trial.h"

namespace kerf::test {

void add_level3(std::vector<Family>& families) {
  add_family(families, "gemm and gemmtr", 3, []<class T>(Trial<T>& t) {
    const int kind = t.pick({0, 0, 1, 2, 3, 4}), n = t.n, m = kind >= 3 ? n : t.m, k = t.k;
    const Stored stored = kind >= 3 ? t.triangle(n) : Stored{m, n};
    const CBLAS_TRANSPOSE transa = t.trans(), transb = t.trans();
    const Dense<T> a = t.values_times(t.alpha, m, k), b = t.values_times(t.alpha, k, n),
                   c = t.values_times(t.beta, m, n);
    const auto pa = t.matrix(op(transa, a)), pb = t.matrix(op(transb, b)), pc = t.matrix(c, stored);
    const auto call = [&](auto routine, auto... shape) {
      t.call(routine, t.layout, shape..., n, k, t.pass(t.alpha), pa.in(), pa.stride, pb.in(),
             pb.stride, t.pass(t.beta), pc.out(), pc.stride);
    };
    if (kind <= 1) call(kind == 0 ? BLAS(gemm) : BLAS_OR(gemm, gemm3m), transa, transb, m);
    if (kind == 2) {
      t.call(BLAS(gemm_batch_strided), t.layout, transa, transb, m, n, k, t.pass(t.alpha), pa.in(),
             pa.stride, 0, pb.in(), pb.stride, 0, t.pass(t.beta), pc.out(), pc.stride, 0, 1);
    }
    if (kind >= 3) call(kind == 3 ? BLAS(gemmtr) : BLAS(gemmt), t.uplo, transa, transb);
    t.expect(
        pc, [&] { return product<T>(t.alpha, a, b, t.beta, c); }, stored);
  });

  add_family(families, "symm and hemm", 3, []<class T>(Trial<T>& t) {
    const bool left = t.pick({false, true}), hermitian = t.pick({false, true});
    const int m = t.pick({t.m, t.size()}), n = t.n, order = left ? m : n;
    const Dense<T> a = t.symmetric(order, t.triangle(order), hermitian),
                   b = t.values_times(t.alpha, m, n), c = t.values_times(t.beta, m, n);
    const auto pa = t.matrix(a, t.triangle(order)), pb = t.matrix(b), pc = t.matrix(c);
    t.call(hermitian ? BLAS_OR(symm, hemm) : BLAS(symm), t.layout, left ? CblasLeft : CblasRight,
           t.uplo, m, n, t.pass(t.alpha), pa.in(), pa.stride, pb.in(), pb.stride, t.pass(t.beta),
           pc.out(), pc.stride);
    t.expect(pc, [&] { return product<T>(t.alpha, left ? a : b, left ? b : a, t.beta, c); });
  });

  add_family(families, "syrk, herk, syr2k and her2k", 3, []<class T>(Trial<T>& t) {
    const bool hermitian = t.pick({false, true}), twice = t.pick({false, true});
    const int n = t.pick({t.n, t.size()}), k = t.k;
    const CBLAS_TRANSPOSE prime = hermitian ? CblasConjTrans : CblasTrans,
                          trans = t.pick({CblasNoTrans, prime});
    if (hermitian) t.beta = std::real(t.beta);
    if (hermitian && !twice) t.alpha = std::real(t.alpha);
    const Dense<T> a = t.values_times(t.alpha, n, k), b = twice ? t.values_times(t.alpha, n, k) : a;
    const Dense<T> c =
        t.beta == T(0) ? t.values_times(0, n, n) : t.symmetric(n, t.triangle(n), hermitian);
    const auto pa = t.matrix(op(trans, a)), pb = t.matrix(op(trans, b)),
               pc = t.matrix(c, t.triangle(n));
    const auto call = [&](auto routine, auto alpha, auto beta, auto... second) {
      t.call(routine, t.layout, t.uplo, trans, n, k, alpha, pa.in(), pa.stride, second..., beta,
             pc.out(), pc.stride);
    };
    if (!twice && !hermitian) call(BLAS(syrk), t.pass(t.alpha), t.pass(t.beta));
    if (!twice && hermitian) call(BLAS_OR(syrk, herk), std::real(t.alpha), std::real(t.beta));
    if (twice && !hermitian) call(BLAS(syr2k), t.pass(t.alpha), t.pass(t.beta), pb.in(), pb.stride);
    if (twice && hermitian)
      call(BLAS_OR(syr2k, her2k), t.pass(t.alpha), std::real(t.beta), pb.in(), pb.stride);
    t.expect(
        pc,
        [&] {
          const Dense<T> once = product<T>(t.alpha, a, op(prime, b), t.beta, c);
          return twice ? product<T>(hermitian ? conjugate_of(t.alpha) : t.alpha, b, op(prime, a),
                                    T(1), once)
                       : once;
        },
        t.triangle(n));
  });

  add_family(families, "trmm and trsm", 3, []<class T>(Trial<T>& t) {
    const bool left = t.pick({false, true}), solve = t.pick({false, true});
    const int m = t.pick({t.m, t.size()}), n = t.n, order = left ? m : n;
    const CBLAS_TRANSPOSE trans = t.trans();
    Stored stored = t.triangle(order);
    stored.without_diagonal = t.pick({false, true});
    const Dense<T> a = t.triangular(order, stored), x = t.values_times(t.alpha, m, n);
    const Dense<T> multiplied = !t.is_exact() ? x : left ? op(trans, a) * x : x * op(trans, a);
    const auto pa = t.matrix(a, stored), pb = t.matrix(solve ? multiplied : x);
    t.call(solve ? BLAS(trsm) : BLAS(trmm), t.layout, left ? CblasLeft : CblasRight, t.uplo, trans,
           stored.without_diagonal ? CblasUnit : CblasNonUnit, m, n, t.pass(t.alpha), pa.in(),
           pa.stride, pb.out(), pb.stride);
    t.expect(pb, [&] { return combine(t.alpha, solve ? x : multiplied, T(0), x); });
  });

  add_family(families, "geadd, a scaled copy", 3, []<class T>(Trial<T>& t) {
    const Dense<T> a = t.values_times(t.alpha, t.m, t.n), c = t.values_times(t.beta, t.m, t.n);
    const auto pa = t.matrix(a), pc = t.matrix(c);
    t.call(BLAS(geadd), t.layout, t.m, t.n, t.pass(t.alpha), pa.in(), pa.stride, t.pass(t.beta),
           pc.out(), pc.stride);
    t.expect(pc, [&] { return combine(t.alpha, a, t.beta, c); });
  });

  add_family(families, "omatcopy", 3, []<class T>(Trial<T>& t) {
    const CBLAS_TRANSPOSE trans = t.trans();
    const Dense<T> a = t.values_times(t.alpha, t.m, t.pick({t.n, t.size()})), turned = op(trans, a);
    const auto pa = t.matrix(a), pb = t.matrix(t.values_times(0, turned.rows, turned.columns));
    t.call(BLAS(omatcopy), t.layout, trans, t.m, static_cast<int>(a.columns), t.pass(t.alpha),
           pa.in(), pa.stride, pb.out(), pb.stride);
    t.expect(pb, [&] { return combine(t.alpha, turned, T(0), turned); });
  });

  // The array has room for both forms. What lies outside both must stay as it was.
  add_family(families, "imatcopy", 3, []<class T>(Trial<T>& t) {
    const CBLAS_TRANSPOSE trans = t.trans();
    const Dense<T> a = t.values(t.m, t.pick({t.n, t.m})),
                   b = combine(t.alpha, op(trans, a), T(0), a);
    const bool by_rows = t.layout == CblasRowMajor;
    const Index lda = (by_rows ? a.columns : a.rows) + t.pick({0, 2}),
                ldb = (by_rows ? b.columns : b.rows) + t.pick({0, 2});
    const auto lay_out = [&](const Dense<T>& x, Index ld, Dense<T>& array) {
      for (Index j = 0; j < x.columns; ++j)
        for (Index i = 0; i < x.rows; ++i)
          array.elements[by_rows ? i * ld + j : i + j * ld] = x(i, j);
    };
    const auto extent = [&](const Dense<T>& x, Index ld) {
      return by_rows ? (x.rows - 1) * ld + x.columns : (x.columns - 1) * ld + x.rows;
    };
    Dense<T> array(max(extent(a, lda), extent(b, ldb)), 1, 77);
    lay_out(a, lda, array);
    const auto placed = t.vector(array, 1);
    t.call(BLAS(imatcopy), t.layout, trans, t.m, static_cast<int>(a.columns), t.pass(t.alpha),
           placed.out(), static_cast<int>(lda), static_cast<int>(ldb));
    lay_out(b, ldb, array);
    t.expect(placed, [&] { return array; });
  });
}

}  // namespace kerf::test
