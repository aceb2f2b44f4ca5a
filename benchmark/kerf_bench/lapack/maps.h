// Matrices that are only ever applied to a vector. An equation between their products can then be
// tested on a random vector, to which every element contributes, without a matrix product.
#pragma once

#include <complex>
#include <functional>

#include "../routines.h"

namespace kerf::bench {

using Number = std::complex<double>;

struct Component {
  Number value;
  double squares = 0;  // Of all the terms in the value. Rounding errors go with its root.
};
using Vector = std::vector<Component>;
using Elements = std::function<Number(Index i, Index j)>;

struct Map {
  Index rows, columns;
  std::function<Vector(Vector x, bool is_adjoint)> apply;

  Map adjoint() const;
  // By the letter N, T or C.
  Map transposed(Index trans) const;
};

Map operator*(const Map& left, const Map& right);
Map operator-(const Map& left, const Map& right);

constexpr Index kAllDiagonals = Index(1) << 40;
// Only so many diagonals below and above the main one count.
Map matrix(Index rows, Index columns, const Elements& elements, Index below = kAllDiagonals,
           Index above = kAllDiagonals);
Map identity(Index rows, Index columns);
// Of an upper triangle.
Map inverse(Index order, const Elements& elements);
// H(0) H(1) ..., where H(j) = I - tau(0, j) v v^, and v is column j of the vectors.
Map reflectors(Index order, Index count, const Elements& vectors, const Elements& tau);

// [x(p) x(q)] becomes [c x(p) + s x(q), c x(q) - s x(p)].
struct Rotation {
  Index p, q;
  double c, s;
};
// Each takes its steps from first to last.
Map rotations(Index order, const std::vector<Rotation>& steps);
Map swaps(Index order, const std::vector<std::pair<Index, Index>>& steps);

// How the two differ, if by more than so many units of their terms' size; or empty.
std::string difference(const Map& left, const Map& right, double units);

}  // namespace kerf::bench
