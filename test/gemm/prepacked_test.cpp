#include <thread>

#include "test/support/packed_weights.h"
#include "test/support/rejections.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(Prepacked);

constexpr GemmCall kShapes[] = {{1, 1, 1},     {5, 3, 2},      {53, 1, 67},    {2, 77, 401},
                                {97, 13, 790}, {67, 131, 9},   {211, 190, 35}, {7, 5, 0},
                                {0, 4, 3},     {20, 30, 4100}, {603, 301, 390}};

TEST_P(Prepacked, EitherOrBothOperandsGiveTheProduct) {
  for_real_types([]<class T>() {
    for (const GemmCall& shape : kShapes) {
      if (is_light() && shape.m > 600) continue;
      const GemmData<T> data(shape, Values::kExact);
      for (int form = 0; form < kForms; ++form) {
        if (!is_sampled(3)) continue;
        kerf_set_num_threads(1 + form % 3);
        GemmCall g{shape.m, shape.n,        shape.k,  form,
                   1,       form % 3 - 1.0, form % 2, {true, static_cast<std::size_t>(form)}};
        const PackedWeights<T> a(g, CblasAMatrix, data.a, 2), b(g, CblasBMatrix, data.b, -3);
        for (const int packed : {0, 1, 2, 3}) {
          const bool use_a = (packed & 1) != 0, use_b = (packed & 2) != 0;
          g.alpha = (use_a ? 2 : 1) * (use_b ? -3 : 1);
          ASSERT_TRUE(
              same_values(compute(g, data, use_a ? a.data() : nullptr, use_b ? b.data() : nullptr),
                          data.answer(g)))
              << g << ", packed " << packed;
        }
      }
    }
  });
}

TEST_P(Prepacked, ThreadsShareOneBufferEachWithItsOwnRows) {
  for_real_types([]<class T>() {
    const GemmCall packing{999, 150, 410, 4, 0.7, -1.3};
    const GemmData<T> weights(packing, Values::kRough);
    const PackedWeights<T> packed(packing, CblasBMatrix, weights.b, packing.alpha);
    const auto multiply = [&](int rows) {
      GemmCall g = packing;
      g.m = rows;
      return compute<T>(g, GemmData<T>(g, Values::kRough), nullptr, packed.data());
    };
    kerf_set_num_threads(1);
    std::map<int, Dense<T>> alone;
    for (const int rows : {1, 2, 7, 33}) alone[rows] = multiply(rows);
    kerf_set_num_threads(8);
    std::vector<std::jthread> callers;
    callers.reserve(alone.size());
    for (const auto& entry : alone)
      callers.emplace_back([&] {
        EXPECT_TRUE(same_bits(multiply(entry.first), entry.second)) << entry.first << " rows";
      });
  });
}

TEST_P(Prepacked, ARowIsTheSameInAnyBatch) {
  for_real_types([]<class T>() {
    for (int form = 0; form < kForms; ++form) {
      if (!is_sampled(8)) continue;
      GemmCall g{is_light() ? 60 : 331, 53, is_light() ? 401 : 2503, form, 0.7, -1.3};
      const GemmData<T> all(g, Values::kRough);
      const PackedWeights<T> packed(g, CblasBMatrix, all.b, g.alpha);
      const Dense<T> whole = compute<T>(g, all, nullptr, packed.data());
      for (const int rows : {1, 2, 3, 4, 7, 20, 50}) {
        g.m = rows;
        g.form ^= 1;
        kerf_set_num_threads(rows % 3 == 0 ? 1 : many_threads(rows));
        GemmData<T> part = all;
        part.a = rows_of(all.a, 9, rows), part.c = rows_of(all.c, 9, rows);
        ASSERT_TRUE(same_bits(compute<T>(g, part, nullptr, packed.data()), rows_of(whole, 9, rows)))
            << g;
      }
    }
  });
}

TEST_P(Prepacked, AlphaZeroReadsNeitherOperand) {
  std::vector<double> buffer(cblas_dgemm_pack_get_size(CblasAMatrix, 2, 1, 9) / sizeof(double)),
      c{1, 2};
  cblas_dgemm_pack(CblasColMajor, CblasAMatrix, CblasNoTrans, 2, 1, 9, 0, nullptr, 2,
                   buffer.data());
  cblas_dgemm_compute(CblasColMajor, CblasPacked, CblasNoTrans, 2, 1, 9, buffer.data(), 0, nullptr,
                      9, 3, c.data(), 2);
  EXPECT_EQ(c, (std::vector<double>{3, 6}));
}

TEST(PrepackedArguments, TheWrongBufferIsReported) {
  const GemmCall g{4, 5, 6};
  const PackedWeights<float> a(g, CblasAMatrix, Dense<float>(4, 6, 1), 1);
  const auto use = [](const float* buffer, int m, int k, CBLAS_LAYOUT layout = CblasColMajor) {
    cblas_sgemm_compute(layout, CblasPacked, CblasNoTrans, m, 5, k, buffer, 0, nullptr, 9, 1,
                        nullptr, 9);
    return take_rejections() + ": " + last_cause().substr(0, 28);
  };
  const Fenced<float> plain(Dense<float>(1, 1, 1), true, 0, {});
  EXPECT_EQ(use(plain.read_only(), 1, 1), "cblas_sgemm_compute 7: a was not packed\n");
  const std::string other_sizes = "cblas_sgemm_compute 7: a was packed for other sizes";
  EXPECT_EQ(use(a.data(), 3, 6), other_sizes);
  EXPECT_EQ(use(a.data(), 4, 7), other_sizes);
  EXPECT_EQ(use(a.data(), 4, 6, CblasRowMajor), other_sizes);
  cblas_sgemm_compute(CblasColMajor, CblasNoTrans, CblasPacked, 5, 4, 6, nullptr, 9, a.data(), 0, 1,
                      nullptr, 9);
  cblas_dgemm_compute(CblasColMajor, CblasPacked, CblasNoTrans, 4, 5, 6,
                      reinterpret_cast<const double*>(a.data()), 0, nullptr, 9, 1, nullptr, 9);
  EXPECT_EQ(take_rejections(), "cblas_sgemm_compute 9; cblas_dgemm_compute 7");

  Context other = current_context();
  other.name = "another";
  use_context(&other);
  EXPECT_EQ(use(a.data(), 4, 6), "cblas_sgemm_compute 7: a was packed for another ker");
  use_context(nullptr);
}

TEST(PrepackedArguments, BadSizesAreReported) {
  EXPECT_EQ(cblas_sgemm_pack_get_size(CblasAMatrix, 1, 1, -1), 0);
  EXPECT_EQ(cblas_sgemm_pack_get_size(CBLAS_IDENTIFIER(160), 1, 1, 1), 0);
  cblas_sgemm_pack(CblasRowMajor, CblasBMatrix, CblasNoTrans, 1, 5, 2, 1, nullptr, 4, nullptr);
  EXPECT_EQ(take_rejections(),
            "cblas_sgemm_pack_get_size 4; cblas_sgemm_pack_get_size 1; cblas_sgemm_pack 9");
}

}  // namespace
}  // namespace kerf::test
