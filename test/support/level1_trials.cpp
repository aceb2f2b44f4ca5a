// Level 1, as plain loops define it.
#include "test/support/trial.h"

namespace kerf::test {

void add_level1(std::vector<Family>& families) {
  add_family(families, "axpy", 1, []<class T>(Trial<T>& t) {
    const bool plain = t.pick({true, false});
    if (plain) t.beta = 1;
    const Dense<T> x = t.values_times(t.alpha, t.size()), y = t.values_times(t.beta, t.size());
    const auto px = t.vector(x, t.increment()), py = t.vector(y, t.increment());
    if (plain)
      t.call(BLAS(axpy), t.size(), t.pass(t.alpha), px.in(), px.stride, py.out(), py.stride);
    if (!plain)
      t.call(BLAS(axpby), t.size(), t.pass(t.alpha), px.in(), px.stride, t.pass(t.beta), py.out(),
             py.stride);
    t.expect(py, [&] { return combine(t.alpha, x, t.beta, y); });
  });

  add_family(families, "scal", 1, []<class T>(Trial<T>& t) {
    const Dense<T> x = t.values(t.size());
    const auto px = t.vector(x, std::abs(t.increment()));
    t.call(BLAS(scal), t.size(), t.pass(t.alpha), px.out(), px.stride);
    t.call(t.routine(cblas_sscal, cblas_dscal, cblas_csscal, cblas_zdscal), t.size(), RealOf<T>(-3),
           px.out(), px.stride);
    t.expect(px, [&] { return combine(t.alpha * T(-3), x, T(0), x); });
  });

  add_family(families, "copy and swap", 1, []<class T>(Trial<T>& t) {
    const Dense<T> x = t.values(t.size()), y = t.values(t.size());
    const auto px = t.vector(x, t.increment()), py = t.vector(y, t.increment());
    const auto copy = t.vector(t.values_times(0, t.size()), t.increment());
    t.call(BLAS(copy), t.size(), px.in(), px.stride, copy.out(), copy.stride);
    t.call(BLAS(swap), t.size(), px.out(), px.stride, py.out(), py.stride);
    t.expect(
        copy, [&]() -> auto& { return x; });
    t.expect(
        px, [&]() -> auto& { return y; });
    t.expect(
        py, [&]() -> auto& { return x; });
  });

  add_family(families, "rot", 1, []<class T>(Trial<T>& t) {
    using R = RealOf<T>;
    const Dense<T> x = t.values(t.size()), y = t.values(t.size());
    const auto px = t.vector(x, t.increment()), py = t.vector(y, t.increment());
    const int flag = kHasImaginary<T> ? 2 : t.pick({-2, -1, 0, 1, 2, 2});
    const R given[5] = {R(flag), 2, -3, 4, 5};
    const R meant[][4] = {{1, 0, 0, 1}, {2, 4, -3, 5}, {1, 4, -3, 1}, {2, 1, -1, 5}, {2, 3, -3, 2}};
    if (flag == 2) {
      t.call(t.routine(cblas_srot, cblas_drot, cblas_csrot, cblas_zdrot), t.size(), px.out(),
             px.stride, py.out(), py.stride, R(2), R(3));
    } else if constexpr (!kHasImaginary<T>) {
      t.call(t.routine(cblas_srotm, cblas_drotm, 0, 0), t.size(), px.out(), px.stride, py.out(),
             py.stride, given);
    }
    const R* h = meant[flag + 2];
    t.expect(px, [&] { return combine(T(h[0]), x, T(h[1]), y); });
    t.expect(py, [&] { return combine(T(h[2]), x, T(h[3]), y); });
  });

  add_family(families, "dot", 1, []<class T>(Trial<T>& t) {
    const Dense<T> x = t.values(t.size()), y = t.values(t.size());
    const auto px = t.vector(x, t.increment()), py = t.vector(y, t.increment());
    const T plain = (op(CblasTrans, x) * y)(0, 0);
    const auto call = [&](auto routine, auto... result) {
      return t.call(routine, t.size(), px.in(), px.stride, py.in(), py.stride, result...);
    };
    if constexpr (kHasImaginary<T>) {
      T got;
      call(t.routine(0, 0, cblas_cdotu_sub, cblas_zdotu_sub), &got);
      t.expect_value(got, plain);
      call(t.routine(0, 0, cblas_cdotc_sub, cblas_zdotc_sub), &got);
      t.expect_value(got, (op(CblasConjTrans, x) * y)(0, 0));
    } else {
      t.expect_value(call(t.routine(cblas_sdot, cblas_ddot, 0, 0)), plain);
      if constexpr (sizeof(T) == 4) t.expect_value(call(cblas_dsdot), double{plain});
    }
  });

  add_family(families, "asum, nrm2, amax and amin", 1, []<class T>(Trial<T>& t) {
    using R = RealOf<T>;
    Dense<T> x = t.values(t.size());
    // Two equal largest elements, of which the first must win.
    const Index first = t.other_size() % t.size();
    x(first, 0) = -9;
    x(first + t.other_size() % (t.size() - first), 0) = 9;
    R sum = 0, squares = 0;
    for (const T element : x.elements)
      sum += std::abs(std::real(element)) + std::abs(std::imag(element)),
          squares += std::norm(element);
    const auto px = t.vector(x, std::abs(t.increment()));
    const auto call = [&](auto routine) { return t.call(routine, t.size(), px.in(), px.stride); };
    t.expect_value(call(t.routine(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum)), sum);
    t.expect_value(call(t.routine(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)),
                   std::sqrt(squares), std::numeric_limits<R>::epsilon());
    t.expect_value(
        static_cast<Index>(call(t.routine(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax))),
        first);
    const auto size_of = [](T z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); };
    t.expect_value(
        static_cast<Index>(call(t.routine(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin))),
        Index{std::ranges::min_element(x.elements, {}, size_of) - x.elements.begin()});
  });
}

}  // namespace kerf::test
