// One gemm call, from its description to its checked result.
#pragma once

#include <ostream>

#include "cblas.h"
#include "driver/gemm/product.h"
#include "test/support/environment.h"
#include "test/support/matrix.h"

namespace kerf::test {

// The s or the d routine of one name.
template <class T, class Single, class Double>
constexpr auto by_type(Single single, Double twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

#define CBLAS(name) by_type<T>(cblas_s##name, cblas_d##name)

// The driver's type for T, and its view of an operand.
template <class T>
using Element = std::conditional_t<kHasImaginary<T>, Complex<RealOf<T>>, T>;

template <class T>
Matrix<Element<T>> view_of(const Fenced<T>& x) {
  const Matrix<T> a = x.matrix();
  return {reinterpret_cast<Element<T>*>(a.data), a.rows, a.columns, a.ld, a.layout};
}

struct GemmCall {
  int m, n, k;
  int form = 0;  // Bit 0 transposes A, bit 1 transposes B, bit 2 is row-major.
  double alpha = 1, beta = 1;
  int spare = 0;  // Added to each leading dimension.
  Placement placement{};
  bool conjugates = false;  // Whatever it transposes.

  CBLAS_TRANSPOSE trans(int bit) const {
    return (form & bit) == 0 ? CblasNoTrans : conjugates ? CblasConjTrans : CblasTrans;
  }
  CBLAS_TRANSPOSE transa() const { return trans(1); }
  CBLAS_TRANSPOSE transb() const { return trans(2); }
  CBLAS_LAYOUT layout() const { return (form & 4) != 0 ? CblasRowMajor : CblasColMajor; }
  bool by_columns(CBLAS_TRANSPOSE trans = CblasNoTrans) const {
    return (layout() == CblasColMajor) == (trans == CblasNoTrans);
  }
};

constexpr int kForms = 8;

inline std::ostream& operator<<(std::ostream& out, const GemmCall& g) {
  return out << "GemmCall{" << g.m << ", " << g.n << ", " << g.k << ", " << g.form << ", "
             << g.alpha << ", " << g.beta << ", " << g.spare << ", {" << g.placement.at_end << ", "
             << g.placement.gap << "}, " << g.conjugates << "} on " << kerf_get_num_threads()
             << " threads";
}

template <class T>
struct GemmData {
  Dense<T> a, b, c;

  GemmData(const GemmCall& g, Values values, unsigned seed = 1) {
    std::minstd_rand random(seed);
    a = random_matrix<T>(g.m, g.k, values, random);
    b = random_matrix<T>(g.k, g.n, values, random);
    c = random_matrix<T>(g.m, g.n, values, random);
  }

  template <class Wide = T>
  Dense<Wide> answer(const GemmCall& g) const {
    return product<Wide>(T(g.alpha), a, b, T(g.beta), c);
  }
};

// What must be stored for op(stored) to be x, but for the transposition.
template <class T>
Dense<T> stored_for(CBLAS_TRANSPOSE trans, Dense<T> x) {
  if constexpr (kHasImaginary<T>)
    for (T& element : x.elements) element = trans == CblasConjTrans ? std::conj(element) : element;
  return x;
}

template <class T>
struct GemmOperands {
  Fenced<T> a, b, c;

  GemmOperands(const GemmCall& g, const GemmData<T>& data)
      : a(stored_for(g.transa(), data.a), g.by_columns(g.transa()), g.spare, g.placement),
        b(stored_for(g.transb(), data.b), g.by_columns(g.transb()), g.spare, g.placement),
        c(data.c, g.by_columns(), g.spare, g.placement) {}

  // For calling the driver.
  Product<Element<T>> product(const GemmCall& g) const {
    return {RealOf<T>(g.alpha), view_of(a), view_of(b), RealOf<T>(g.beta), view_of(c)};
  }

  void multiply(const GemmCall& g) const {
    const auto call = [&](auto gemm, auto alpha, auto beta) {
      gemm(g.layout(), g.transa(), g.transb(), g.m, g.n, g.k, alpha, a.read_only(), a.ld(),
           b.read_only(), b.ld(), beta, c.data(), c.ld());
    };
    const T alpha(g.alpha), beta(g.beta);
    if constexpr (kHasImaginary<T>) {
      call(by_type<RealOf<T>>(cblas_cgemm, cblas_zgemm), &alpha, &beta);
    } else {
      call(CBLAS(gemm), alpha, beta);
    }
  }
};

template <class T>
Dense<T> run(const GemmCall& g, const GemmData<T>& data) {
  const GemmOperands<T> operands(g, data);
  operands.multiply(g);
  return operands.c.result();
}

template <class T>
testing::AssertionResult is_right(const GemmCall& g, const GemmData<T>& data) {
  return same_values(run(g, data), data.answer(g)) << " in " << sizeof(T) << "-byte " << g;
}

template <class T>
testing::AssertionResult is_right(const GemmCall& g) {
  return is_right(g, GemmData<T>(g, Values::kExact));
}

}  // namespace kerf::test
