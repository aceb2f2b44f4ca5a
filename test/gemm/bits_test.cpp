// Promise 2: the same bits, whatever the threads, addresses, strides, caches or memory.
#include "driver/gemm/engine.h"
#include "driver/gemm/planner/route.h"
#include "test/support/plan_kinds.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(GemmBits);

template <class T, class Check>
void for_each_kind(Check check) {
  for (auto [kind, call] : call_of_each_kind<T>()) {
    if (!is_sampled(2) || testing::Test::HasFailure()) continue;
    call.alpha = 0.7;
    call.beta = -1.3;
    SCOPED_TRACE(testing::Message() << kind << ": " << call);
    kerf_set_num_threads(1);
    const GemmData<T> data(call, Values::kRough);
    check(call, data, run(call, data));
  }
}

TEST_P(GemmBits, AnyThreadCount) {
  for_all_types([]<class T>() {
    for_each_kind<T>([](const GemmCall& g, const GemmData<T>& data, const Dense<T>& alone) {
      for (const int threads : {3, 2, 7, 64}) {
        kerf_set_num_threads(threads);
        EXPECT_TRUE(same_bits(run(g, data), alone)) << threads << " threads";
        if (is_light()) break;
      }
    });
  });
}

TEST_P(GemmBits, AnyAddressOrLeadingDimension) {
  for_all_types([]<class T>() {
    for_each_kind<T>([](GemmCall g, const GemmData<T>& data, const Dense<T>& first) {
      for (const int shift : {2, 5}) {
        g.placement = {false, static_cast<std::size_t>(shift)};
        g.spare = shift;
        EXPECT_TRUE(same_bits(run(g, data), first)) << "shifted by " << shift;
      }
    });
  });
}

// Every row of A is the same, and so is every row of C to begin with.
template <class T>
void expect_equal_rows(const GemmCall& g) {
  GemmData<T> data(g, Values::kRough);
  const auto with_first_row_repeated = [](Dense<T> x) {
    for (Index j = 0; j < x.columns; ++j)
      for (Index i = 1; i < x.rows; ++i) x(i, j) = x(0, j);
    return x;
  };
  data.a = with_first_row_repeated(data.a);
  data.c = with_first_row_repeated(data.c);
  const Dense<T> c = run(g, data);
  EXPECT_TRUE(same_bits(c, with_first_row_repeated(c))) << sizeof(T) << "-byte " << g;
}

TEST_P(GemmBits, EqualRowsGiveEqualRows) {
  for_all_types([]<class T>() {
    for (auto [kind, call] : call_of_each_kind<T>()) {
      call.alpha = 0.7, call.beta = -1.3;
      for (const int layout : {0, 4}) {
        call.form = call.form % 4 + layout;
        if (is_sampled(2)) expect_equal_rows<T>(call);
      }
    }
    for (int turn = 0; turn < 6 * 4 * 4; ++turn)
      if (is_sampled(5))
        expect_equal_rows<T>({2 + turn % 6, 1 + turn / 6 % 4, 1103, turn / 24, 0.7, -1.3});
    for (const int m : {3, 13, 37, 131, 790, 1553, 4099})
      for (const auto& [n, k] : {std::array{1, 5}, {1, 70}, {2, 33}, {7, 9}, {9, 40}})
        for (int form = 0; form < kForms; ++form)
          if (is_sampled(2)) expect_equal_rows<T>({m, n, k, form, 0.7, -1.3, m % 2});
  });
}

// Only a matrix of one row or column can have it, and both its strides are then 1.
TEST_P(GemmBits, ALeadingDimensionOfOne) {
  for_all_types([]<class T>() {
    for (const int size : {3, 40, 700}) {
      for (const auto& [m, n, k] : {std::array{1, size, size},
                                    {size, 1, size},
                                    {size, size, 1},
                                    {1, 1, size},
                                    {1, size, 1},
                                    {size, 1, 1}}) {
        for (int form = 0; form < kForms; ++form) {
          const GemmCall tight{m, n, k, form, 0.7, -1.3}, padded{m, n, k, form, 0.7, -1.3, 1};
          const GemmData<T> data(tight, Values::kRough);
          EXPECT_TRUE(same_bits(run(tight, data), run(padded, data))) << tight;
        }
      }
    }
  });
}

TEST_P(GemmBits, AnyCachesOrTeamsOrNoScratchAtAll) {
  for_all_types([]<class T>() {
    for_each_kind<T>([&](const GemmCall& g, const GemmData<T>& data, const Dense<T>& usual) {
      kerf_set_num_threads(6);
      for (const int variant : {0, 1, 2}) {
        const GemmOperands<T> x(g, data);
        const auto p = x.product(g);
        const auto [path, summation, walk] = route_of(p, current_context());
        if (path != Path::kBlocked) return;
        const Shape shape = shape_of(p, current_context());
        Plan plan = variant == 0 ? make_plan(shape, summation, {{16 << 10, 128 << 10}, 6, 3})
                                 : make_plan(shape, summation, {{48 << 10, 2 << 20}, 1, 1});
        if (variant == 2) plan = fit_on_stack(plan, summation.swapped ? shape.swapped() : shape);
        execute(current_context(), p, plan);
        EXPECT_TRUE(same_bits(x.c.result(), usual)) << "variant " << variant;
      }
    });
  });
}

}  // namespace
}  // namespace kerf::test
