// Dense matrices for working out answers, and operands laid out as a call wants them.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstring>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "driver/matrix.h"
#include "test/support/fence.h"

namespace kerf::test {

template <class T>
using RealOf = decltype(std::abs(+T{}));

template <class T>
constexpr bool kHasImaginary = !std::is_arithmetic_v<T>;

template <class T>
struct Dense {
  Index rows = 0, columns = 0;
  std::vector<T> elements;

  Dense() = default;
  Dense(Index m, Index n, T value = 0) : rows(m), columns(n), elements(m * n, value) {}
  T& operator()(Index i, Index j) { return elements[i + j * rows]; }
  const T& operator()(Index i, Index j) const { return elements[i + j * rows]; }
};

template <class T>
Dense<T> rows_of(const Dense<T>& x, Index first, Index count) {
  Dense<T> part(count, x.columns);
  for (Index j = 0; j < x.columns; ++j) std::copy_n(&x(first, j), count, &part(0, j));
  return part;
}

// Exact values are small whole numbers, so that every order of summation gives the same answer.
// Rough ones round at every step.
enum class Values { kExact, kRough };

template <class T>
Dense<T> random_matrix(Index rows, Index columns, Values values, std::minstd_rand& random) {
  const auto draw = [&] {
    const auto bits = static_cast<int>(random() >> 4);
    return static_cast<RealOf<T>>(values == Values::kExact ? bits % 7 - 3 : bits / 67108864.1 - 1);
  };
  Dense<T> x(rows, columns);
  for (T& element : x.elements) {
    element = draw();
    if constexpr (kHasImaginary<T>) element.imag(draw());
  }
  return x;
}

// Complex numbers go by their parts, as std::complex's product would not be vectorized.
template <class Wide, class T>
void add_multiple(Index n, Wide factor, const T* __restrict x, Wide* __restrict y) {
  if constexpr (kHasImaginary<T>) {
    const auto* from = reinterpret_cast<const RealOf<T>*>(x);
    auto* to = reinterpret_cast<RealOf<Wide>*>(y);
    const RealOf<Wide> re = factor.real(), im = factor.imag();
    for (Index i = 0; i < 2 * n; i += 2) {
      to[i] += from[i] * re - from[i + 1] * im;
      to[i + 1] += from[i] * im + from[i + 1] * re;
    }
  } else {
    for (Index i = 0; i < n; ++i) y[i] += Wide(x[i]) * factor;
  }
}

// alpha * a * b + beta * c by plain loops, in the precision of Wide.
template <class Wide, class T>
Dense<Wide> product(T alpha, const Dense<T>& a, const Dense<T>& b, T beta, const Dense<T>& c) {
  Dense<Wide> result(c.rows, c.columns);
  for (Index j = 0; j < c.columns; ++j) {
    Wide* column = result.elements.data() + j * c.rows;
    for (Index l = 0; l < a.columns && alpha != T(0); ++l)
      add_multiple<Wide>(c.rows, b(l, j), a.elements.data() + l * a.rows, column);
    for (Index i = 0; i < c.rows; ++i) {
      if (alpha != T(1)) column[i] *= Wide(alpha);
      if (beta != T(0)) column[i] += Wide(beta) * Wide(c(i, j));
    }
  }
  return result;
}

template <class T>
bool is_same_value(T x, T y) {
  return x == y || (x != x && y != y);  // NOLINT(misc-redundant-expression): NaN
}

template <class T>
testing::AssertionResult same_values(const Dense<T>& got, const Dense<T>& wanted) {
  for (Index j = 0; j < got.columns; ++j)
    for (Index i = 0; i < got.rows; ++i)
      if (!is_same_value(got(i, j), wanted(i, j)))
        return testing::AssertionFailure()
               << "(" << i << ", " << j << ") is " << got(i, j) << ", not " << wanted(i, j);
  return testing::AssertionSuccess();
}

template <class T>
bool same_bits(const Dense<T>& x, const Dense<T>& y) {
  return x.elements.empty() ||
         std::memcmp(x.elements.data(), y.elements.data(), x.elements.size() * sizeof(T)) == 0;
}

// A matrix in a fence. All that lies between its elements is a signalling NaN, which spoils any
// result that reads it and changes if anything is added to it.
template <class T>
class Fenced {
 public:
  // Where element (i, j) lies, or a negative number if it is not stored.
  using Slots = std::function<Index(Index, Index)>;

  Fenced(const Dense<T>& values, Index size, const Slots& slot_of, Placement placement)
      : values_(values),
        is_element_(size),
        fence_(size * sizeof(T), placement.at_end, placement.gap * sizeof(T)) {
    std::fill_n(data(), size, padding());
    slots_.reserve(values.elements.size());
    for (Index j = 0; j < values.columns; ++j) {
      for (Index i = 0; i < values.rows; ++i) {
        const Index slot = slots_.emplace_back(slot_of(i, j));
        if (slot < 0) continue;
        data()[slot] = values(i, j);
        is_element_[slot] = 1;
      }
    }
    for (Index slot = 0; slot < size && Fence::is_exact(); ++slot)
      if (is_element_[slot] == 0) fence_.forbid(slot * sizeof(T), sizeof(T));
  }

  // A general matrix, with `spare` elements after each line but the last.
  Fenced(const Dense<T>& values, bool by_columns, Index spare, Placement placement)
      : Fenced(values, by_columns, max(1, by_columns ? values.rows : values.columns) + spare,
               placement, 0) {}

  T* data() const { return reinterpret_cast<T*>(fence_.writable()); }
  const T* read_only() const { return reinterpret_cast<const T*>(fence_.read_only()); }
  int ld() const { return static_cast<int>(max(row_stride_, column_stride_)); }
  View<T> output() const { return {data(), row_stride_, column_stride_}; }
  View<const T> input() const { return {read_only(), row_stride_, column_stride_}; }

  // For a general matrix.
  Matrix<T> matrix() const { return {data(), values_.rows, values_.columns, ld(), layout_}; }

  // What it holds now. Fails the test if the padding was written.
  Dense<T> result() const {
    fence_.allow_all();
    const T untouched = padding();
    for (std::size_t slot = 0; slot < is_element_.size(); ++slot) {
      if (is_element_[slot] != 0 || std::memcmp(data() + slot, &untouched, sizeof(T)) == 0)
        continue;
      ADD_FAILURE() << "the padding at offset " << slot << " was written";
      break;
    }
    Dense<T> now = values_;
    for (std::size_t at = 0; at < slots_.size(); ++at)
      if (slots_[at] >= 0) now.elements[at] = data()[slots_[at]];
    return now;
  }

 private:
  Fenced(const Dense<T>& values, bool by_columns, Index ld, Placement placement, int /*general*/)
      : Fenced(
            values,
            values.elements.empty() ? 0
            : by_columns            ? (values.columns - 1) * ld + values.rows
                                    : (values.rows - 1) * ld + values.columns,
            [=](Index i, Index j) { return by_columns ? i + j * ld : i * ld + j; }, placement) {
    (by_columns ? column_stride_ : row_stride_) = ld;
    if (!by_columns) layout_ = Layout::kRowMajor;
  }

  static T padding() {
    [[maybe_unused]] constexpr auto kNan = std::numeric_limits<RealOf<T>>::signaling_NaN();
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(0x7f817f81);  // A NaN in both types of 16 bits.
    } else if constexpr (kHasImaginary<T>) {
      return {kNan, kNan};
    } else {
      return kNan;
    }
  }

  Dense<T> values_;
  std::vector<Index> slots_;
  std::vector<char> is_element_;
  Fence fence_;
  Index row_stride_ = 1, column_stride_ = 1;
  Layout layout_ = Layout::kColumnMajor;
};

}  // namespace kerf::test
