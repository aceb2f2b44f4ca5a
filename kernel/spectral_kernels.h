// The kernels beneath eigenvalues and singular values, which find one value in each SIMD lane. They
// work in double precision for every type, whose range leaves nothing to scale.
#pragma once

#include <tuple>

#include "kernel/view.h"

namespace kerf {

// The arrays below have room for a multiple of this many elements, so that a kernel can end with a
// whole vector. A range that it is given begins at such a multiple.
constexpr Index kWidestLanes = 8;

//   1 + the sum of weights[j] / (p(poles[j]) - x) = 0
//
// where p(d) is d, or for singular values its square. The poles ascend, and are under 4. Root i is
// the one next above pole i. It is held as p(origins[i]) + offsets[i], from the nearer pole, so its
// distance from any pole has nearly every digit right.
struct SecularEquation {
  Index count;
  bool is_squared;
  const double *poles, *weights;
  double total_weight;
  double epsilon;  // Of the type that the roots are wanted in.
  double *origins, *offsets;
};

// Vector i has the elements numerators[j] / (p(poles[j]) - root i). This is what is known of each
// without storing it.
struct SecularDirections {
  const double* numerators;
  const double* rows[2];
  double* products[2];  // Of each row with the unit vector.
  double* scales;       // What makes it a unit vector.
  // The same for a left singular vector, which is -1 and then the right one's times the poles.
  double* left_scales;
};

// Element j of vector i, times scales[i], goes to data[places[j] * ld + i - the first root].
template <class R>
struct SecularVectors {
  const double *numerators, *scales;
  const Index* places;
  R* data;
  Index ld;
};

// A symmetric tridiagonal matrix, whose elements are under 2. beside[i] joins rows i - 1 and i, and
// beside[0] is 0.
struct SturmSequence {
  Index order;
  Strided<const double> diagonal;
  const double* beside;
};

// A Sturm count takes a smaller pivot for minus this.
constexpr double kLeastPivot = 0x1p-1016;

struct SpectralKernels {
  template <class R>
  using Store = void (*)(const SecularEquation&, const SecularVectors<R>&, Range roots);

  void (*find_roots)(const SecularEquation& equation, Range roots);
  // The square roots of the weights for which the roots that were found are exact.
  void (*fit_weights)(const SecularEquation& equation, Range poles, double* fitted);
  void (*measure_vectors)(const SecularEquation& equation, const SecularDirections&, Range roots);
  std::tuple<Store<float>, Store<double>> store_vectors;

  // For each of so many points, the number of eigenvalues that are no greater.
  Index sturm_points;
  void (*count_eigenvalues)(const SturmSequence& matrix, const double* points, double* counts);
};

}  // namespace kerf
