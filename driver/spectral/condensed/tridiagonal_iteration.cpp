// The implicit QR iteration with Wilkinson's shift. Its directions, tests and rotations are those that
// LAPACK chooses, since they decide the signs of the vectors.
#include "driver/spectral/condensed/chain.h"

namespace kerf {
namespace {

// Solves the block of order 2 that begins at `top`. The value of greater magnitude comes first.
template <class R>
void solve_pair(const Condensed<R>& t, Index top, Basis<R>& vectors) {
  const R a = t.d[top], b = t.e[top], c = t.d[top + 1];
  const R mean = (a + c) / 2, half = (a - c) / 2, radius = hypotenuse(half, b);
  const R major = mean < 0 ? mean - radius : mean + radius;
  const bool a_is_larger = magnitude(a) > magnitude(c);
  // The difference would lose a small value's digits, which the determinant keeps.
  const R minor = (a_is_larger ? a : c) / major * (a_is_larger ? c : a) - b / major * b;
  t.d[top] = major;
  t.d[top + 1] = mean == 0 ? -major : minor;
  // (-b, far) is the vector of the value that is further from a. Its larger element is made positive.
  const R far = half < 0 ? half - radius : half + radius;
  const R length = std::copysign(hypotenuse(far, b), magnitude(far) > magnitude(b) ? far : -b);
  const R x = -b / length, y = far / length;
  const bool is_minor = (mean < 0) == (half < 0);
  vectors.rotate(top, top + 1, is_minor ? -y : x, is_minor ? x : y);
}

// Chases a bulge from `top` to `bottom`, where the chain converges.
template <class R>
void sweep(const Chain<R>& chain, Index top, Index bottom, Basis<R>& vectors) {
  const Strided<R> d = chain.d, e = chain.e;
  const R half = (d[bottom - 1] - d[bottom]) / 2, corner = e[bottom - 1];
  const R radius = square_root(half * half + corner * corner);
  // The next rotation takes (lead, bulge) to an axis. `moved` is what the last took from d[i].
  R lead = d[top] - d[bottom] + corner * (corner / (half + std::copysign(radius, half)));
  R moved = 0;
  Givens<R> turn{1, 1, 0};
  for (Index i = top; i < bottom; ++i) {
    const R bulge = turn.sine * e[i], beside = turn.cosine * e[i];
    turn = givens(lead, bulge);
    if (i != top) e[i - 1] = turn.length;
    const R own = d[i] - moved, mixed = (d[i + 1] - own) * turn.sine + 2 * beside * turn.cosine;
    moved = turn.sine * mixed;
    d[i] = own + moved;
    lead = turn.cosine * mixed - beside;
    vectors.rotate(chain.place(i), chain.place(i + 1), turn.cosine, turn.sine);
  }
  d[bottom] -= moved;
  e[bottom - 1] = lead;
}

// The block is scaled, and converges at its smaller end.
template <class R>
bool iterate_block(const Condensed<R>& t, Range block, R epsilon, Basis<R>& vectors) {
  // A shift is lost in the large end of a graded matrix, whose first value may thus take a sweep for each
  // row. After several times that, the bulge must be underflowing on its way. What is negligible beside
  // the whole block is then dropped too, which ends that.
  const Index patient_sweeps = 30 + 4 * block.size();
  const R tolerance = epsilon * epsilon / 4, largest = t.part(block).largest();
  const bool shrinks = magnitude(t.d[block.end - 1]) < magnitude(t.d[block.begin]);
  const Chain<R> chain(t, block, shrinks ? Direction::kForward : Direction::kBackward);
  const Strided<R> d = chain.d, e = chain.e;
  Index sweeps = 0;
  for (Index bottom = chain.size - 1; bottom > 0;) {
    const R floor = sweeps < patient_sweeps ? kLeastNormal<R> : tolerance * largest * largest;
    Index top = bottom;
    while (top > 0 && e[top - 1] * e[top - 1] > tolerance * magnitude(d[top] * d[top - 1]) + floor)
      --top;
    if (top > 0) e[top - 1] = 0;
    if (bottom - top >= 2) {
      if (++sweeps > 2 * patient_sweeps) return false;
      sweep(chain, top, bottom, vectors);
      continue;
    }
    if (top != bottom) solve_pair(t, min(chain.place(top), chain.place(bottom)), vectors);
    bottom = top - 1;
    sweeps = 0;
  }
  return true;
}

}  // namespace

template <class R>
bool iterate_tridiagonal(const Condensed<R>& t, R epsilon, Basis<R>& vectors) {
  for (Range block{0, 0}; block.end < t.order;) {
    block = t.block_from(block.end, epsilon);
    if (block.size() == 1) continue;
    const R factor = factor_for_squares(t.part(block));
    t.part(block).scale(factor);
    if (!iterate_block(t, block, epsilon, vectors)) return false;
    for (Index i = block.begin; i < block.end; ++i) t.d[i] *= 1 / factor;
  }
  vectors.catch_up();
  sort_along(Chain<R>(t, {0, t.order}, Direction::kForward),
             [&](Index x, Index y) { vectors.exchange(x, y); });
  return true;
}

template bool iterate_tridiagonal(const Condensed<float>&, float, Basis<float>&);
template bool iterate_tridiagonal(const Condensed<double>&, double, Basis<double>&);

}  // namespace kerf
