// Each kernel alone, against plain loops.
#include <array>

#include "test/support/gemm_call.h"

#ifdef __x86_64__
// Calls function(argument) with the six callee-saved registers taken from `registers`, and stores
// there what they hold afterwards.
extern "C" void call_watching_registers(const void* function, const void* argument,
                                        std::uint64_t* registers);
asm(R"(
  .pushsection .text
  .macro each_saved action
    \action rbx, 0; \action rbp, 8; \action r12, 16; \action r13, 24; \action r14, 32; \action r15, 40
  .endm
  .macro exchange name, offset
    xchg %\name, \offset(%rdx)
  .endm
call_watching_registers:
  push %rdx
  each_saved exchange
  mov %rdi, %rax
  mov %rsi, %rdi
  call *%rax
  pop %rdx
  each_saved exchange
  ret
  .popsection
)");
#endif

// Only a library with the x86 sets has it.
namespace kerf::x86 {
[[gnu::weak]] extern bool has_half_pipes;
}

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(Kernel);

template <class T>
void call_checking_registers(void (*kernel)(const Strip<T>&), const Strip<T>& strip) {
#ifdef __x86_64__
  const std::array<std::uint64_t, 6> marks{0xa1a1, 0xb2b2, 0xc3c3, 0xd4d4, 0xe5e5, 0xf6f6};
  auto registers = marks;
  call_watching_registers(reinterpret_cast<const void*>(kernel), &strip, registers.data());
  EXPECT_EQ(registers, marks) << "rbx, rbp and r12 to r15 must be preserved";
#else
  kernel(strip);
#endif
}

template <class T>
typename Fenced<T>::Slots panel_slots(Index width, Index depth) {
  return [=](Index i, Index l) { return i / width * width * depth + l * width + i % width; };
}

constexpr double kScalars[][2] = {{1, 1}, {1, 0}, {-2, 1}, {2, -0.0}, {1, 3}, {-1, -2}};

TEST_P(Kernel, MicrokernelsMultiplyWholeTilesAndPreserveRegisters) {
  for_real_types([]<class T>() {
    const GemmKernels<T>& kernels = current_context().gemm<T>();
    const int mr = static_cast<int>(kernels.blocking.mr),
              nr = static_cast<int>(kernels.blocking.nr);
    int turn = 0;
    for (const int k : {1, 2, 3, 4, 5, 7, 8, 24, 25, 66}) {
      for (const auto& [alpha, beta] : kScalars) {
        for (const int b_form : {0, 1, 2}) {  // By columns, by rows, packed.
          const int tiles = 1 + ++turn % 3;
          const GemmCall g{tiles * mr, nr, k, 0, alpha, beta, 0, {turn % 2 == 0}};
          GemmData<T> data(g, Values::kExact);
          if (beta == 0) data.c = Dense<T>(g.m, g.n, NAN);
          const Fenced<T> a(data.a, g.m * k, panel_slots<T>(mr, k), g.placement);
          const Fenced<T> b(data.b, b_form == 0, b_form == 2 ? 0 : 3, g.placement);
          const Fenced<T> c(data.c, true, 5, g.placement);
          call_checking_registers<T>(b_form == 2 ? kernels.packed_b : kernels.strided_b,
                                     {.a = a.read_only(),
                                      .b = b.input(),
                                      .c = c.data(),
                                      .ldc = c.ld(),
                                      .k = k,
                                      .tiles = tiles,
                                      .alpha = T(alpha),
                                      .beta = T(beta)});
          ASSERT_TRUE(same_values(c.result(), data.answer(g))) << g << ", B in form " << b_form;
        }
      }
    }
  });
}

template <class T>
testing::AssertionResult kernel_is_right(void (*kernel)(const DirectGemm<T>&), const GemmCall& g,
                                         int turn) {
  const GemmData<T> data(g, Values::kExact);
  const GemmOperands<T> x(g, data);
  kernel({g.m, g.n, g.k, T(g.alpha), T(g.beta), x.a.input(), x.b.input(), x.c.output(),
          turn % 3 == 0 ? Walk::kDown : Walk::kAcross, false, false, turn % 2 == 0, turn % 4 < 2,
          -3, turn % 5 == 0 ? 64 : 0});
  return same_values(x.c.result(), data.answer(g)) << " in " << g << ", turn " << turn;
}

void try_outer_tiles() {
  for_real_types([]<class T>() {
    const GemmKernels<T>& kernels = current_context().gemm<T>();
    int turn = 0;
    for (int m = 1; m <= 9 * kernels.blocking.lanes + 1; ++m) {
      for (int n = 1; n <= 19; ++n) {
        if ((m > 4 * kernels.blocking.lanes || n > 8) && !is_sampled(8)) continue;
        const auto& [alpha, beta] = kScalars[++turn % 6];
        const GemmCall g{m, n, 1 + turn % 5, turn & 2, alpha, beta, turn % 7 / 3, {turn % 11 < 8}};
        ASSERT_TRUE(kernel_is_right(kernels.outer, g, turn / 7));
      }
    }
  });
}

TEST_P(Kernel, OuterTilesCoverEveryHeightAndWidth) {
  try_outer_tiles();
  if (std::string_view(current_context().name) != "avx512") return;
  // Any CPU of the set can run the edge tiles that another kind would choose.
  x86::has_half_pipes = !x86::has_half_pipes;
  try_outer_tiles();
  x86::has_half_pipes = !x86::has_half_pipes;
}

TEST_P(Kernel, DotTilesCoverEveryHeightWidthAndDepth) {
  for_real_types([]<class T>() {
    const GemmKernels<T>& kernels = current_context().gemm<T>();
    const int lanes = static_cast<int>(kernels.blocking.lanes);
    int turn = 0;
    for (int m = 1; m <= 9; ++m) {
      for (int n = 1; n <= 13; ++n) {
        for (int k = lanes; k <= 3 * lanes; ++k) {
          if (!is_sampled(8)) continue;
          const auto& [alpha, beta] = kScalars[++turn % 6];
          // Both forms have A by rows and B by columns; C is by columns in one and by rows in the
          // other.
          const GemmCall g{
              m, n, k, turn % 7 < 4 ? 1 : 6, alpha, beta, turn % 5 / 2, {turn % 11 < 8}};
          ASSERT_TRUE(kernel_is_right(kernels.dot, g, turn));
        }
      }
    }
  });
}

// Enough long rows that the tiles take them far apart, and leave every possible number over.
TEST_P(Kernel, DotTilesInStreamsCoverEveryRow) {
  for_real_types([]<class T>() {
    int turn = 0;
    for (int m = 24; m <= 41; ++m) {
      for (int n = 1; n <= 9; ++n) {
        for (const int form : {1, 6}) {
          if (!is_sampled(16)) continue;
          const auto& [alpha, beta] = kScalars[++turn % 6];
          const int k = 1400 / static_cast<int>(sizeof(T)) + turn % 17;
          const GemmCall g{m, n, k, form, alpha, beta, turn % 5 / 2, {turn % 11 < 8}};
          ASSERT_TRUE(kernel_is_right(current_context().gemm<T>().dot, g, turn));
        }
      }
    }
  });
}

// Calls check(matrix, source, turn) for every small size, with the source by columns and by rows.
template <class T, class Check>
void for_each_source(Index most_rows, Check check) {
  std::minstd_rand random;
  int turn = 0;
  for (Index rows = 1; rows <= most_rows; ++rows) {
    for (const Index columns : {1, 2, 3, 4, 5, 7, 8, 9, 19, 70}) {
      for (const bool by_columns : {true, false}) {
        if (!is_sampled(6)) continue;
        ++turn;
        const Dense<T> x = random_matrix<T>(rows, columns, Values::kExact, random);
        const Fenced<T> source(x, by_columns, turn % 3, {turn % 5 < 3});
        ASSERT_TRUE(check(x, source, turn))
            << rows << " × " << columns << ", by columns: " << by_columns;
      }
    }
  }
}

TEST_P(Kernel, PackingFillsPanelsAndNothingElse) {
  for_real_types([]<class T>() {
    const GemmKernels<T>& kernels = current_context().gemm<T>();
    for (const Index width : {kernels.blocking.mr, kernels.blocking.nr, Index{5}}) {
      for_each_source<T>(2 * width + 3, [&](const Dense<T>& x, const Fenced<T>& source, int) {
        const Fenced<T> packed(Dense<T>(x.rows, x.columns, 9), round_up(x.rows, width) * x.columns,
                               panel_slots<T>(width, x.columns), {});
        current_context().copies<T>().pack(source.input(), x.rows, x.columns, width, packed.data());
        return same_values(packed.result(), x) << ", width " << width;
      });
    }
  });
}

TEST_P(Kernel, CopyTransposesAnySize) {
  for_real_types([]<class T>() {
    for_each_source<T>(40, [](const Dense<T>& x, const Fenced<T>& source, int turn) {
      const Fenced<T> copy(Dense<T>(x.rows, x.columns, 9), true, turn % 2, {});
      current_context().copies<T>().copy(source.input(), x.rows, x.columns, copy.data(), copy.ld());
      return same_values(copy.result(), x);
    });
  });
}

TEST_P(Kernel, MergeScalesAndAdds) {
  for_real_types([]<class T>() {
    for_each_source<T>(70, [](const Dense<T>& x, const Fenced<T>& source, int turn) {
      const auto& [alpha, beta] = kScalars[turn % 6];
      const Fenced<T> c(Dense<T>(x.rows, x.columns, beta == 0 ? NAN : 5), true, turn % 2, {});
      current_context().gemm<T>().merge(source.input(), x.rows, x.columns, T(alpha), T(beta),
                                        c.output(), {});
      Dense<T> wanted = x;
      for (T& element : wanted.elements) element = T(alpha * element + beta * 5);
      return same_values(c.result(), wanted);
    });
  });
}

}  // namespace
}  // namespace kerf::test
