#include <deque>

#include "test/support/gemm_call.h"
#include "test/support/rejections.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(Batch);

// Tiny, small, planned, long in k, worth threads of its own, and with nothing to multiply.
constexpr GemmCall kShapes[] = {{3, 2, 5},    {23, 17, 31},  {300, 5, 40},
                                {4, 3, 5000}, {101, 90, 70}, {6, 5, 0}};

TEST_P(Batch, GroupsHaveTheBitsOfSingleCalls) {
  for_real_types([]<class T>() {
    for (const int layout : {0, 4}) {
      std::vector<CBLAS_TRANSPOSE> transa, transb;
      std::vector<int> m, n, k, lda, ldb, ldc, sizes;
      std::vector<T> alpha, beta;
      std::vector<const T*> a, b;
      std::vector<T*> c;
      std::deque<GemmOperands<T>> members;
      std::vector<Dense<T>> wanted;
      kerf_set_num_threads(1);
      for (const int size : {1, 0, 2, is_light() ? 3 : 13}) {
        for (GemmCall g : kShapes) {
          const int group = static_cast<int>(sizes.size());
          g = {g.m,      g.n, g.k, layout + (group + size) % 4, 0.7 + group, group % 3 * -1.3,
               group % 2};
          const GemmOperands<T> example(g, GemmData<T>(g, Values::kExact));
          transa.push_back(g.transa());
          transb.push_back(g.transb());
          m.push_back(g.m);
          n.push_back(g.n);
          k.push_back(g.k);
          sizes.push_back(size);
          lda.push_back(example.a.ld());
          ldb.push_back(example.b.ld());
          ldc.push_back(example.c.ld());
          alpha.push_back(T(g.alpha));
          beta.push_back(T(g.beta));
          for (int member = 0; member < size; ++member) {
            const GemmData<T> data(g, Values::kRough, wanted.size() + 1);
            wanted.push_back(run(g, data));
            const GemmOperands<T>& x = members.emplace_back(g, data);
            a.push_back(x.a.read_only());
            b.push_back(x.b.read_only());
            c.push_back(x.c.data());
          }
        }
      }
      kerf_set_num_threads(3);
      CBLAS(gemm_batch)
      (layout == 0 ? CblasColMajor : CblasRowMajor, transa.data(), transb.data(), m.data(),
       n.data(), k.data(), alpha.data(), a.data(), lda.data(), b.data(), ldb.data(), beta.data(),
       c.data(), ldc.data(), static_cast<int>(sizes.size()), sizes.data());
      for (std::size_t at = 0; at < wanted.size(); ++at)
        ASSERT_TRUE(same_bits(members[at].c.result(), wanted[at])) << "product " << at;
    }
  });
}

TEST_P(Batch, StridedProductsHaveTheBitsOfSingleCalls) {
  for_real_types([]<class T>() {
    std::minstd_rand random;
    for (GemmCall g : kShapes) {
      for (g.form = 0; g.form < kForms; ++g.form) {
        if (!is_sampled(4)) continue;
        // Each column of these holds one whole operand; every other form shares a single B.
        // In some forms, C is long enough to be taken as coming from memory.
        const bool is_long = !is_light() && g.form % 3 == 0 && g.m * g.n > 300;
        const int count = is_long ? 600'000 / (g.m * g.n) : g.m < 10 ? 41 : 5, shared = g.form % 2;
        const auto stack = [&](int size, int members) {
          return random_matrix<T>(size, members, Values::kRough, random);
        };
        const Fenced<T> a(stack(g.m * g.k, count), true, 3, {}),
            b(stack(g.k * g.n, shared != 0 ? 1 : count), true, 1, {});
        const Dense<T> start = stack(g.m * g.n, count);
        const Fenced<T> together(start, true, 2, {}), singly(start, true, 2, {});
        const int lda = std::max(1, g.by_columns(g.transa()) ? g.m : g.k),
                  ldb = std::max(1, g.by_columns(g.transb()) ? g.k : g.n);
        const int ldc = g.by_columns() ? g.m : g.n, strideb = shared != 0 ? 0 : b.ld();
        kerf_set_num_threads(1);
        for (Index i = 0; i < count; ++i) CBLAS(gemm)
        (g.layout(), g.transa(), g.transb(), g.m, g.n, g.k, T(0.7), a.read_only() + i * a.ld(), lda,
         b.read_only() + i * strideb, ldb, T(-1.3), singly.data() + i * singly.ld(), ldc);
        kerf_set_num_threads(many_threads(g.m + g.form));
        CBLAS(gemm_batch_strided)
        (g.layout(), g.transa(), g.transb(), g.m, g.n, g.k, T(0.7), a.read_only(), lda, a.ld(),
         b.read_only(), ldb, strideb, T(-1.3), together.data(), ldc, together.ld(), count);
        ASSERT_TRUE(same_bits(together.result(), singly.result())) << g;
      }
    }
  });
}

TEST(BatchArguments, ABadLaterGroupStopsTheEarlierOnesToo) {
  const CBLAS_TRANSPOSE trans[] = {CblasNoTrans, CblasNoTrans};
  const int ones[] = {1, 1}, then_negative[] = {1, -1};
  const double scalars[] = {2, 2};
  double result = 5;
  const double* inputs[] = {scalars, scalars};
  double* outputs[] = {&result, &result};
  const auto call = [&](const int* k, int groups, const int* sizes) {
    cblas_dgemm_batch(CblasColMajor, trans, trans, ones, ones, k, scalars, inputs, ones, inputs,
                      ones, scalars, outputs, ones, groups, sizes);
    return take_rejections();
  };
  EXPECT_EQ(call(then_negative, 2, ones), "cblas_dgemm_batch 6");
  EXPECT_EQ(call(ones, -1, ones), "cblas_dgemm_batch 15");
  EXPECT_EQ(call(ones, 2, then_negative), "cblas_dgemm_batch 16");
  EXPECT_EQ(result, 5);
}

TEST(BatchArguments, ResultsMayBeStackedButNotOverlap) {
  const std::vector<float> ones(8, 1);
  std::vector<float> c(12);
  const auto call = [&](int stridea, int stridec, int count) {
    cblas_sgemm_batch_strided(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 1, 1, ones.data(), 2,
                              stridea, ones.data(), 1, 0, 1, c.data(), 6, stridec, count);
    return take_rejections();
  };
  EXPECT_EQ(call(-1, 2, 3), "cblas_sgemm_batch_strided 10");
  EXPECT_EQ(call(0, 1, 3), "cblas_sgemm_batch_strided 17");
  EXPECT_EQ(call(0, 2, 4), "cblas_sgemm_batch_strided 17");
  EXPECT_EQ(call(0, 2, -1), "cblas_sgemm_batch_strided 18");
  EXPECT_EQ(call(0, 2, 3), "");
  EXPECT_EQ(c, std::vector<float>(12, 1));
}

}  // namespace
}  // namespace kerf::test
