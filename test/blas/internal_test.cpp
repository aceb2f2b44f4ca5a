// The internal BLAS, as a factorization uses it.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "test/support/gemm_call.h"
#include "test/support/trial.h"
#include "test/support/tunings.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(InternalBlas);

// With small whole numbers and pivots of 2, every step is exact.
template <class T>
Dense<T> random_factor(Index order, std::minstd_rand& random) {
  Dense<T> l = Trial<T>::within({order, 0}, random_matrix<T>(order, order, Values::kExact, random));
  for (Index j = 0; j < order; ++j) l(j, j) = 2;
  return l;
}

TEST_P(InternalBlas, CholeskyIsRightInEitherLayout) {
  const Context& context = current_context();
  for_all_types([&]<class T>() {
    std::minstd_rand random;
    for (const Index order : {1, 2, 7, 17, 50, 211}) {
      const Dense<T> l = random_factor<T>(order, random);
      Dense<T> a = Trial<T>::within({order, 0}, l * op(CblasConjTrans, l));
      for (const bool by_columns : {true, false}) {
        const Fenced<T> matrix(a, by_columns, order % 2, {});
        EXPECT_EQ(potrf(context, lower(view_of(matrix))), 0);
        EXPECT_TRUE(same_values(matrix.result(), l)) << "order " << order;
      }
      a(order / 2, order / 2) -= 4;
      EXPECT_EQ(potrf(context, lower(view_of(Fenced<T>(a, true, 0, {})))), order / 2 + 1);
    }
  });
}

TEST_P(InternalBlas, TrianglesRecurseAsDeepAsTheTuningSays) {
  const Context context = shrunk(current_context());
  for_all_types([&]<class T>() {
    std::minstd_rand random;
    for (const Index order : {5, 9, 37}) {
      const Dense<T> l = random_factor<T>(order, random);
      const Dense<T> x = random_matrix<T>(order, 2 * order - 7, Values::kExact, random);
      const Fenced<T> a(l, order != 9, 1, {}), b(x, order != 5, 2, {});
      trmm(context, lower(view_of(a)).adjoint(), view_of(b), 2);
      EXPECT_TRUE(same_values(b.result(), combine<T>(2, op(CblasConjTrans, l) * x, 0, x)));
      trsm(context, upper(view_of(a).adjoint()), view_of(b), 0.5);
      EXPECT_TRUE(same_values(b.result(), x));
    }
  });
}

TEST_P(InternalBlas, SymmetricOperandsAndVectorsAreViewsToo) {
  for_all_types([]<class T>() {
    std::minstd_rand random;
    const Dense<T> l = random_factor<T>(21, random),
                   x = random_matrix<T>(21, 3, Values::kExact, random);
    for (const bool conjugated : {false, true}) {
      const Dense<T> full = combine<T>(1, l, 1, op(conjugated ? CblasConjTrans : CblasTrans, l));
      const Fenced<T> a(Trial<T>::within({21, 0}, full), false, 1, {}), b(x, true, 0, {}),
          c(x, false, 2, {});
      const auto stored = lower(view_of(a));
      gemm(current_context(), 1, conjugated ? hermitian(stored) : symmetric(stored), view_of(b), 0,
           view_of(c));
      EXPECT_TRUE(same_values(c.result(), full * x));
      for (Index j = 0; j < 3; ++j)
        gemv(current_context(), 1, view_of(a).adjoint(), view_of(b).column(j), 0,
             view_of(c).column(j));
      EXPECT_TRUE(same_values(c.result(), op(CblasConjTrans, a.result()) * x));
    }
  });
}

// The whole is tall and thin, so its rows are points. A part may be short and wide.
TEST_P(InternalBlas, APartOfAProductOfPointsMayHaveAnyShape) {
  for_all_types([]<class T>() {
    std::minstd_rand random;
    for (Index rows = 1; rows <= 8; ++rows) {
      const Dense<T> x = random_matrix<T>(rows, 3, Values::kExact, random),
                     y = random_matrix<T>(3, 130, Values::kExact, random);
      const Fenced<T> a(x, true, 1, {}), b(y, true, 0, {}), c(Dense<T>(rows, 130), true, 2, {});
      using Element = std::remove_pointer_t<decltype(view_of(c).data)>;
      multiply_as_part<Element>(current_context(), {1, view_of(a), view_of(b), 0, view_of(c)}, 3000,
                                4);
      EXPECT_TRUE(same_values(c.result(), x * y)) << rows << " rows";
    }
  });
}

// With a leading dimension of 0 all the columns are one, which an odd number of exchanges changes.
TEST_P(InternalBlas, RowsAreExchangedWithNoLeadingDimension) {
  double column[] = {1, 2};
  int pivot = 2;
  exchange_rows<double>(current_context(), {column, 2, 21, 0}, Pivots(&pivot), {0, 1});
  EXPECT_EQ(column[0], 2);
  EXPECT_EQ(column[1], 1);
}

// Tables are found by type, not by size.
static_assert(!kIsComplex<std::int8_t> && !kIsComplex<std::int16_t> && kIsComplex<Complex<float>>);

}  // namespace
}  // namespace kerf::test
