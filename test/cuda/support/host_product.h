// A product in host memory, of small integers, and a check of its result in n² steps.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "driver/gemm/product.h"

namespace kerf::test {

template <class T>
class HostProduct {
 public:
  HostProduct(Index m, Index n, Index k, bool transa, bool transb, T beta)
      : p{-2, matrix(a_, m, k, transa), matrix(b_, k, n, transb), beta, matrix(c_, m, n, false)},
        old_c_(c_) {
    if (beta == 0) c_.assign(c_.size(), NAN);
  }

  // C times a random vector must be as its factors give it, and the padding as it was.
  bool is_right() const {
    std::minstd_rand random;
    std::vector<double> bx(p.k()), error(p.m());
    for (Index j = 0; j < p.n(); ++j) {
      const double x = 1 + random() % 1000;
      for (Index k = 0; k < p.k(); ++k) bx[k] += p.b(k, j) * x;
      for (Index i = 0; i < p.m(); ++i)
        error[i] += (p.c(i, j) - p.beta * old_c_[&p.c(i, j) - c_.data()]) * x;
      if (!std::isnan(p.c(p.m(), j))) return false;
    }
    for (Index k = 0; k < p.k(); ++k)
      for (Index i = 0; i < p.m(); ++i) error[i] -= p.alpha * p.a(i, k) * bx[k];
    return error == std::vector<double>(p.m());
  }

 private:
  static Matrix<T> matrix(std::vector<T>& memory, Index rows, Index columns, bool transposed) {
    if (transposed) return matrix(memory, columns, rows, false).transposed();
    static thread_local std::minstd_rand random;
    memory.resize((rows + 1) * columns, NAN);
    const Matrix<T> view{memory.data(), rows, columns, rows + 1};
    for (Index j = 0; j < columns; ++j)
      for (Index i = 0; i < rows; ++i) view(i, j) = T(random() % 7) - 3;
    return view;
  }

  std::vector<T> a_, b_, c_;

 public:
  const Product<T> p;

 private:
  std::vector<T> old_c_;
};

}  // namespace kerf::test
