// The vectors that go with the secular equation's roots. They are made of the weights for which those
// roots are exact, and so are orthogonal however close the roots lie (Gu and Eisenstat).
#pragma once

#include "kernel/generic/spectral/poles.h"

namespace kerf::KERF_SET {

// Löwner's formula: the product of a pole's distances to the roots, over those to the other poles.
inline void fit_weights(const SecularEquation& equation, Range poles, double* fitted) {
  constexpr Index kFactorsOfADivision = 4;  // So few cannot underflow.
  for (Index first = poles.begin; first < poles.end; first += kAtOnce) {
    const Doubles pole = clamped_run(equation.poles, first, equation.count);
    Doubles product = each(1);
    for (Index group = 0; group < equation.count; group += kFactorsOfADivision) {
      Doubles top = each(1), bottom = each(1);
      for (Index i = group; i < min(group + kFactorsOfADivision, equation.count); ++i) {
        const Points root(equation, each(equation.origins[i]), each(equation.offsets[i]));
        const Doubles apart =
            Points(equation, each(equation.poles[i]), Doubles{}).distance_to(pole);
        top *= root.distance_to(pole);
        bottom *= apart == 0 ? each(1) : apart;
      }
      product *= top / bottom;
    }
    store(fitted + first, square_roots(absolute(product)));
  }
}

inline void measure_vectors(const SecularEquation& equation, const SecularDirections& directions,
                            Range roots) {
  for (Index first = roots.begin; first < roots.end; first += kAtOnce) {
    const Points at = roots_from(equation, first);
    Doubles squares{}, left_squares{}, products[2] = {};
    const auto add = [&](Index j) __attribute__((always_inline)) {
      const Doubles pole = each(equation.poles[j]);
      const Doubles element = directions.numerators[j] / at.distance_to(pole),
                    left = element * pole;
      squares = multiply_add(element, element, squares);
      left_squares = multiply_add(left, left, left_squares);
      KERF_UNROLL
      for (int row = 0; row < 2; ++row)
        products[row] = multiply_add(element, each(directions.rows[row][j]), products[row]);
    };
    // The large elements, which are those of the near poles, come last.
    const Range near = poles_near(equation, first);
    for (Index j = 0; j < near.begin; ++j) add(j);
    const Doubles below = squares, left_below = left_squares;
    squares = left_squares = Doubles{};
    for (Index j = equation.count - 1; j >= near.begin; --j) add(j);
    const Doubles scale = 1 / square_roots(squares + below);
    store(directions.scales + first, scale);
    store(directions.left_scales + first, 1 / square_roots(1 + (left_squares + left_below)));
    KERF_UNROLL
    for (int row = 0; row < 2; ++row)
      store(directions.products[row] + first, products[row] * scale);
  }
}

template <class R>
void store_vectors(const SecularEquation& given, const SecularVectors<R>& wanted, Range roots) {
  // Copies, which no store can change.
  const SecularEquation equation = given;
  const SecularVectors<R> vectors = wanted;
  for (Index j = 0; j < equation.count; ++j) {
    const Doubles pole = each(equation.poles[j]), numerator = each(vectors.numerators[j]);
    R* const row = vectors.data + vectors.places[j] * vectors.ld;
    for (Index i = roots.begin; i < roots.end; i += kAtOnce) {
      const Doubles element =
          numerator * load<Doubles>(vectors.scales + i) / roots_from(equation, i).distance_to(pole);
      store(row + (i - roots.begin), __builtin_convertvector(element, Simd<R, kAtOnce>));
    }
  }
}

}  // namespace kerf::KERF_SET
