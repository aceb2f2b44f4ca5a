// gemm3m. On small integers its three products are exact too.
#include "test/support/gemm_call.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

template <class R, class T = std::complex<R>>
Dense<T> run_3m(const GemmCall& g, const GemmData<T>& data, T alpha, T beta) {
  const GemmOperands<T> x(g, data);
  by_type<R>(cblas_cgemm3m, cblas_zgemm3m)(g.layout(), g.transa(), g.transb(), g.m, g.n, g.k,
                                           &alpha, x.a.read_only(), x.a.ld(), x.b.read_only(),
                                           x.b.ld(), &beta, x.c.data(), x.c.ld());
  return x.c.result();
}

KERF_SUITE_ON_EVERY_SET(ThreeProducts);

TEST_P(ThreeProducts, AreRightWithTheSameBitsOnAnyThreads) {
  const Context small = shrunk(current_context());
  use_context(&small);
  for_real_types([]<class R>() {
    using T = std::complex<R>;
    for (int turn = 0; turn < 2 * kForms && !HasFailure(); ++turn) {
      if (!is_sampled(5)) continue;
      const GemmCall g{turn % 4 == 0 ? 411 : 61 + turn,
                       50 + turn,
                       turn % 4 == 1 ? 530 : 40 + turn,
                       turn % kForms,
                       1,
                       1,
                       turn % 3,
                       {},
                       turn >= kForms};
      const T alpha(2, turn % 2), beta(turn % 3, turn % 5 == 0 ? 1 : 0);
      const GemmData<T> exact(g, Values::kExact), rough(g, Values::kRough);
      kerf_set_num_threads(1);
      EXPECT_TRUE(same_values(run_3m<R>(g, exact, alpha, beta),
                              product<T>(alpha, exact.a, exact.b, beta, exact.c)))
          << g;
      const Dense<T> alone = run_3m<R>(g, rough, alpha, beta);
      for (const int threads : {2, 7, 64}) {
        kerf_set_num_threads(threads);
        EXPECT_TRUE(same_bits(run_3m<R>(g, rough, alpha, beta), alone)) << g;
      }
    }
  });
}

// Three products lose an imaginary part that is tiny beside the real one.
TEST_P(ThreeProducts, ServeOnlyALargeGemm3m) {
  using T = std::complex<double>;
  for (const int order : {20, static_cast<int>(current_context().tuning.three_products_order)}) {
    const GemmCall g{order, order, order, 0, 1, 0};
    GemmData<T> data(g, Values::kExact);
    std::ranges::fill(data.a.elements, T(1, 0x1p-100));
    std::ranges::fill(data.b.elements, T(1));
    const T right(order, order * 0x1p-100);
    EXPECT_EQ(run(g, data)(3, 5), right);
    EXPECT_EQ(run_3m<double>(g, data, T(1), T(0))(3, 5) == right, order == 20);
  }
}

}  // namespace
}  // namespace kerf::test
