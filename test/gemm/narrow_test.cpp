// gemm in bf16, fp16 and int8. NarrowTails is small enough for an emulator.
#include <cfenv>

#include "test/support/narrow_call.h"
#include "test/support/rejections.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(NarrowTails);
KERF_SUITE_ON_EVERY_SET(NarrowBlocks);
KERF_SUITE_ON_EVERY_SET(NarrowBits);

// Every other call has a tuning of its own, so that these sizes reach every form and packing.
template <class Check>
void for_random_calls(int count, std::array<int, 3> most, Check check) {
  const Context& own = current_context();
  with_and_without_dots([&] {
    std::minstd_rand random(7);
    for (int turn = 0; turn < count && !testing::Test::HasFailure(); ++turn) {
      const auto size = [&](int which) {
        const int range = std::max(most[(which + turn) % 3] >> (random() >> 8) % 4 / 2 * 3, 3);
        return 1 + int(random() >> 8) % range;
      };
      const int m = size(0), n = size(1), k = size(2);
      const Context context = random() % 2 == 0 ? own : tuned_at_random(own, random);
      use_context(&context);
      check(random_narrow_call(m, n, k, random));
      use_context(&own);
    }
  });
}

TEST_P(NarrowTails, RaggedSizesAreRightAndInBounds) {
  const auto check = [](const NarrowCall& g) { EXPECT_TRUE(is_right(g)); };
  for_random_calls(is_light() ? 300 : 9000, {110, 20, 150}, check);
  for_random_calls(is_light() ? 30 : 600, {53, 17, 1700}, check);
}

TEST_P(NarrowTails, NoSumOfIntegersSaturates) {
  with_and_without_dots([] {
    for (const int n : {1, 33}) {
      for (int form = 0; form < 2 * kForms; ++form) {
        const NarrowCall g{{49, n, 67, form % kForms, 1, 0}, Kind::kInt8, form >= kForms};
        NarrowData data(g, Values::kExact);
        std::ranges::fill(data.a.elements, g.by_columns() ? 0x80 : 0xff);
        std::ranges::fill(data.b.elements, g.by_columns() ? 0xff : 0x80);
        ASSERT_TRUE(same_values(run(g, data), Dense<double>(g.m, n, -128 * 255 * 67))) << g;
      }
    }
  });
}

TEST_P(NarrowTails, OneByteOverSevenBitsIsNoticedAnywhere) {
  with_and_without_dots([] {
    for (const int form : {1, 3, 4, 5}) {
      NarrowCall g{{form < 4 ? 48 : 9, form < 4 ? 9 : 48, 11, form, 1, 0}, Kind::kInt8};
      NarrowData data(g, Values::kExact);
      std::ranges::fill((g.by_columns() ? data.a : data.b).elements, 0x80);
      auto& bytes = (g.by_columns() ? data.b : data.a).elements;
      for (std::size_t at = 0; at <= bytes.size(); ++at) {
        std::ranges::fill(bytes, 127);
        if (at < bytes.size()) bytes[at] = 130;
        if (!is_sampled(9)) continue;
        ASSERT_TRUE(same_values(run(g, data), data.answer(g))) << g << ", byte " << at;
      }
    }
  });
}

TEST_P(NarrowTails, IdleLanesRaiseNoFlag) {
  for_random_calls(is_light() ? 40 : 1500, {60, 20, 70}, [](NarrowCall g) {
    if (g.kind == Kind::kInt8) return;
    NarrowData data(g, Values::kExact);
    for (auto* x : {&data.a, &data.b})
      std::ranges::fill(x->elements, g.kind == Kind::kBfloat16 ? 0x7f80 : 0x7c00);
    g.around = [&](const auto& call) {
      std::feclearexcept(FE_ALL_EXCEPT);
      call();
      EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0) << g;
    };
    EXPECT_TRUE(same_values(run(g, data), data.answer(g))) << g;
  });
}

TEST_P(NarrowTails, DotInstructionsGiveTheBitsOfWidening) {
  std::minstd_rand random(3);
  for (const int n : {1, 3, 8, 20, 49}) {
    for (int turn = 0; turn < 4; ++turn) {
      NarrowCall g = random_narrow_call(50, n, 401, random);
      g.kind = Kind::kBfloat16;
      g.alpha = 0.7;
      const NarrowData data(g, Values::kRough);
      const Dense<double> first = run(g, data);
      with_and_without_dots([&] { EXPECT_TRUE(same_bits(run(g, data), first)) << g; });
    }
  }
}

TEST_P(NarrowBlocks, LargerSizesAreRightOnThreads) {
  int turn = 0;
  for_random_calls(is_light() ? 9 : 240, {2500, 150, 700}, [&](const NarrowCall& g) {
    kerf_set_num_threads(1 + turn++ % 4);
    EXPECT_TRUE(is_right(g));
  });
}

TEST_P(NarrowBlocks, TeamsAreRight) {
  Context context = current_context();
  context.tuning.cycles_worth_a_team = 0;
  context.tuning.blocks_worth_b = 0;
  use_context(&context);
  kerf_set_num_threads(3);
  with_and_without_dots([] {
    for (const Kind kind : kKinds)
      for (const bool packs_a : {false, true})
        EXPECT_TRUE(is_right(NarrowCall{{203, 401, 803, packs_a ? 0 : 3}, kind, packs_a}));
  });
}

TEST_P(NarrowBlocks, EveryNumberIsWidenedExactly) {
  for (const Kind kind : {Kind::kBfloat16, Kind::kFloat16}) {
    for (int form = 0; form < 2 * kForms; ++form) {
      if (!is_sampled(8)) continue;
      const NarrowCall g{
          {1 << 16, 1, form % 2 == 0 ? 2 : 35, form % kForms, 1, 0}, kind, form >= kForms};
      NarrowData data(g, Values::kExact);
      std::ranges::fill(data.a.elements, 0);
      for (int bits = 0; bits < g.m; ++bits) {
        // The instruction for bf16 takes subnormals for 0.
        const bool is_subnormal = kind == Kind::kBfloat16 && (bits & 0x7f80) == 0;
        data.a(bits, (bits + form / 2) % g.k) = is_subnormal ? 0 : bits;
      }
      std::ranges::fill(data.b.elements, kind == Kind::kBfloat16 ? 0x3f80 : 0x3c00);
      ASSERT_TRUE(same_values(run(g, data), data.answer(g))) << g;
    }
  }
}

TEST_P(NarrowBlocks, IntegerSumsWrapAndScaledOnesSaturate) {
  NarrowCall g{{3, 2, 2 * 70'000, 1, 1, 0}, Kind::kInt8};
  NarrowData data(g, Values::kExact);
  std::ranges::fill(data.b.elements, 255);
  for (Index j = 0; j < g.k; ++j)
    for (Index i = 0; i < g.m; ++i) data.a(i, j) = j < g.k / 2 ? 0x80 : 0x7f;
  // Half way, the sum is beyond 32 bits.
  EXPECT_TRUE(same_values(run(g, data), Dense<double>(3, 2, -255 * 70'000)));
  g.alpha = 1000;
  EXPECT_TRUE(same_values(run(g, data), Dense<double>(3, 2, INT32_MIN)));
  g.alpha = -1000;
  EXPECT_TRUE(same_values(run(g, data), Dense<double>(3, 2, INT32_MAX)));
}

TEST_P(NarrowBits, AnyThreadCountAndPlacement) {
  for_random_calls(is_light() ? 6 : 90, {1200, 200, 900}, [](NarrowCall g) {
    const NarrowData data(g, Values::kRough);
    kerf_set_num_threads(1);
    const Dense<double> alone = run(g, data);
    for (const int threads : {2, 7, 64}) {
      kerf_set_num_threads(threads);
      g.spare = threads == 2 ? 0 : 5;
      EXPECT_TRUE(same_bits(run(g, data), alone)) << g;
    }
  });
}

TEST_P(NarrowBits, ARowIsTheSameInAnyBatch) {
  with_and_without_dots([] {
    for (const Kind kind : {Kind::kBfloat16, Kind::kFloat16}) {
      for (int form = 0; form < kForms; ++form) {
        if (!is_sampled(4)) continue;
        NarrowCall g{{131, 101, 1103, form, 0.7, 0}, kind, false, true};
        const NarrowData all(g, Values::kRough);
        const Dense<double> whole = run(g, all);
        for (const int rows : {1, 2, 3, 7, 20, 50}) {
          g.m = rows;
          g.form ^= 1;
          kerf_set_num_threads(rows % 3 == 0 ? 1 : many_threads(rows));
          NarrowData part = all;
          part.a = rows_of(all.a, 70, rows);
          part.c = rows_of(all.c, 70, rows);
          ASSERT_TRUE(same_bits(run(g, part), rows_of(whole, 70, rows))) << g;
        }
      }
    }
  });
}

TEST(NarrowValues, ZeroScalarsReadNothing) {
  float c[] = {1, NAN};
  cblas_sbgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 9, 0, nullptr, 1, nullptr, 9, 3, c,
               1);
  const std::uint16_t two = 0x4000;
  cblas_shgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &two, 1, &two, 1, 0, c + 1,
               1);
  EXPECT_EQ(std::pair(c[0], c[1]), std::pair(3.F, 4.F));
  std::int32_t sum = 5;
  const std::int32_t offset = 100;
  cblas_gemm_s8u8s32(CblasColMajor, CblasNoTrans, CblasNoTrans, CblasFixOffset, 1, 1, 9, 0, nullptr,
                     1, 1, nullptr, 9, 1, 2, &sum, 1, &offset);
  EXPECT_EQ(sum, 110);
}

TEST(NarrowValues, EmptyProductsOnlyScale) {
  std::minstd_rand random;
  for (int turn = 0; turn < 300; ++turn)
    ASSERT_TRUE(is_right(random_narrow_call(turn % 3 == 0 ? 0 : 5, turn % 3 == 1 ? 0 : 4,
                                            turn % 3 == 2 ? 0 : 3, random)));
}

TEST(NarrowArguments, ABadOneIsNamed) {
  const auto integers = [](int transa, int offsetc, int lda, const std::int32_t* co) {
    cblas_gemm_s8u8s32(CblasColMajor, CBLAS_TRANSPOSE(transa), CblasNoTrans, CBLAS_OFFSET(offsetc),
                       2, 2, 2, 1, nullptr, lda, 0, nullptr, 2, 0, 0, nullptr, 2, co);
    return take_rejections();
  };
  const std::int32_t zero = 0;
  EXPECT_EQ(integers(CblasPacked, CblasFixOffset, 2, &zero), "cblas_gemm_s8u8s32 2");
  EXPECT_EQ(integers(CblasNoTrans, 170, 2, &zero), "cblas_gemm_s8u8s32 4");
  EXPECT_EQ(integers(CblasNoTrans, CblasFixOffset, 1, &zero), "cblas_gemm_s8u8s32 10");
  EXPECT_EQ(integers(CblasNoTrans, CblasFixOffset, 2, nullptr), "cblas_gemm_s8u8s32 18");

  std::vector<std::uint16_t> weights(4),
      packed(cblas_gemm_f16f16f32_pack_get_size(CblasAMatrix, 2, 1, 2));
  cblas_gemm_f16f16f32_pack(CblasColMajor, CblasAMatrix, CblasNoTrans, 2, 1, 2, weights.data(), 2,
                            packed.data());
  cblas_gemm_bf16bf16f32_compute(CblasColMajor, CblasPacked, CblasNoTrans, 2, 1, 2, 1,
                                 packed.data(), 0, nullptr, 2, 0, nullptr, 2);
  cblas_sgemm_compute(CblasColMajor, CblasPacked, CblasNoTrans, 2, 1, 2,
                      reinterpret_cast<float*>(packed.data()), 0, nullptr, 2, 0, nullptr, 2);
  const Fenced<std::uint8_t> byte(Dense<std::uint8_t>(1, 1, 1), true, 0, {});
  cblas_gemm_s8u8s32_compute(CblasColMajor, CblasPacked, CblasNoTrans, CblasFixOffset, 1, 1, 1, 1,
                             byte.read_only(), 0, 0, nullptr, 1, 0, 0, nullptr, 1, &zero);
  EXPECT_EQ(
      take_rejections(),
      "cblas_gemm_bf16bf16f32_compute 8; cblas_sgemm_compute 7; cblas_gemm_s8u8s32_compute 9");
}

}  // namespace
}  // namespace kerf::test
