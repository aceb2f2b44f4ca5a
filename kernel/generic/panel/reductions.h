// One step of a reduction to tridiagonal or bidiagonal form, in one pass over the matrix: the
// update that the step before has left, and both products of this one (LAPACK Working Note 174).
// Each of the three gives the same bits whether or not the others are done with it.
#pragma once

#include "kernel/generic/panel/sweep.h"
#include "kernel/panel_kernels.h"

namespace kerf::KERF_SET {

struct Steps {
  bool updates, dots, adds;
};

// Each names every member: as template arguments, GCC 12 confuses those that skip one.
constexpr Steps kUpdate{.updates = true, .dots = false, .adds = false};
constexpr Steps kDotsAlone{.updates = false, .dots = true, .adds = false};
constexpr Steps kAddsAlone{.updates = false, .dots = false, .adds = true};
constexpr Steps kProducts{.updates = false, .dots = true, .adds = true};
constexpr Steps kUpdateAndDots{.updates = true, .dots = true, .adds = false};
constexpr Steps kUpdateAndProducts{.updates = true, .dots = true, .adds = true};

// A few columns, and what a sweep does to each column c of them.
template <class T, int kCount>
struct ReducedColumns {
  T* first;
  Index ld;
  const T *p, *q;  // Update: column -= p * f[c] + q * g[c].
  const T* x;      // Dot: dots[c] = adjoint(column) * x.
  T* y;            // Add: y += column * h[c].
  T f[kCount], g[kCount], h[kCount], dots[kCount];

  template <Steps kSteps>
  KERF_INLINE void pass(Range rows, Anchor anchor = Anchor::kBottom) {
    constexpr bool kUpdates = kSteps.updates, kDots = kSteps.dots, kAdds = kSteps.adds;
    Real<T> totals[kCount * kParts<T>];
    const auto step = KERF_STEP(Index i, [[maybe_unused]] auto& sums) {
      using V = typename E::V;
      V columns[kCount];
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c) columns[c] = E::get(first + c * ld + i);
      if constexpr (kUpdates) {
        const Multiplicand<T, V> one(E::get(p + i)), two(E::get(q + i));
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c)
          columns[c] = two.taken_from(one.taken_from(columns[c], f[c]), g[c]);
      }
      if constexpr (kDots) {
        const Multiplicand<T, V> along(E::get(x + i));
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) along.add_dot(columns[c], sums + c * kParts<T>);
      }
      if constexpr (kAdds) {
        V sum = E::get(y + i), turned{};
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) {
          sum = multiply_add(columns[c], broadcast<V>(real(h[c])), sum);
          if constexpr (kIsComplex<T>)
            turned = multiply_add(columns[c], broadcast<V>(h[c].im), turned);
        }
        if constexpr (kIsComplex<T>) sum += flip_signs(swap_parts(turned), quarter_turn<V>(false));
        E::put(y + i, sum);
      }
      KERF_UNROLL
      for (int c = 0; c < (kUpdates ? kCount : 0); ++c) E::put(first + c * ld + i, columns[c]);
    };
    if constexpr (kDots) {
      sweep<T>(rows, totals, step, kAdd, anchor);
    } else {
      sweep<T>(rows, totals, step, kLarger, anchor);
    }
    KERF_UNROLL
    for (int c = 0; c < (kDots ? kCount : 0); ++c) dots[c] = conjugate(from_parts<T>(totals, c));
  }
};

template <class T, Steps kSteps>
[[gnu::noinline]] void tridiagonal_columns(const TridiagonalPass<T>& s, Range rows, Range columns) {
  constexpr bool kUpdates = kSteps.updates, kMultiplies = kSteps.dots;
  const bool lower = s.uplo == Uplo::kLower,
             on_diagonal = rows.begin < columns.end && columns.begin < rows.end;
  const auto group = KERF_GROUP(Index j) {
    ReducedColumns<T, kCount> r{s.a + j * s.ld, s.ld, s.v, s.w, s.x, s.y_rows};
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      if constexpr (kUpdates) {
        r.f[c] = conjugate(s.w[j + c]);
        r.g[c] = conjugate(s.v[j + c]);
      }
      if constexpr (kMultiplies) r.h[c] = s.x[j + c];
    }
    r.template pass<kSteps>(!on_diagonal ? rows
                            : lower      ? Range{j + kCount, rows.end}
                                         : Range{rows.begin, j},
                            lower ? Anchor::kBottom : Anchor::kTop);
    const auto element = [&](int i, int c) __attribute__((always_inline)) {
      T& stored = r.first[c * r.ld + j + i];
      T a = i == c ? T(real(stored)) : stored;
      if constexpr (kUpdates) {
        a = minus_product(minus_product(a, conjugate(r.g[i]), r.f[c]), conjugate(r.f[i]), r.g[c]);
        stored = a = i == c ? T(real(a)) : a;
      }
      if constexpr (kMultiplies) {
        r.dots[i] = minus_product(r.dots[i], -a, r.h[c]);
        if (i != c) r.dots[c] = minus_product(r.dots[c], -conjugate(a), r.h[i]);
      }
    };
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      KERF_UNROLL
      for (int i = c; i < kCount; ++i)
        if (on_diagonal) lower ? element(i, c) : element(c, i);
    }
    KERF_UNROLL
    for (int c = 0; c < (kMultiplies ? kCount : 0); ++c)
      s.y_columns[j + c] = s.y_columns[j + c] + r.dots[c];
  };
  if constexpr (!kMultiplies) {
    // An update alone is nearly always of one column.
    for (Index j = columns.begin; j < columns.end; ++j) group.template operator()<1>(j);
  } else {
    // The columns that fill no group are those that leave the others whole vectors to sweep.
    const Index odd = lower ? columns.size() % kTerms<T> : 0;
    for (Index j = columns.begin; j < columns.end;) {
      const bool whole = j >= columns.begin + odd && j + kTerms<T> <= columns.end;
      whole ? group.template operator()<kTerms<T>>(j) : group.template operator()<1>(j);
      j += whole ? kTerms<T> : 1;
    }
  }
}

template <class T>
void tridiagonal_pass(const TridiagonalPass<T>& s, Range rows, Range columns) {
  if (!s.multiplies) return tridiagonal_columns<T, kUpdate>(s, rows, columns);
  if (!s.updates) return tridiagonal_columns<T, kProducts>(s, rows, columns);
  tridiagonal_columns<T, kUpdateAndProducts>(s, rows, columns);
}

// A group of columns is still in the cache when its elements of the new row are known, and are
// needed as the factors of the second product.
template <class T>
void bidiagonal_pass(const BidiagonalPass<T>& s, Range rows, Range columns) {
  for_each_group<kTerms<T>, 1>(
      columns, KERF_GROUP(Index j) {
        ReducedColumns<T, kCount> r{s.a + j * s.ld, s.ld, s.old_u, s.x, s.u, s.sums};
        if (s.dots) {
          if (s.updates) {
            KERF_UNROLL
            for (int c = 0; c < kCount; ++c) {
              r.f[c] = s.y[j + c];
              r.g[c] = s.old_row[j + c];
            }
            r.template pass<kUpdateAndDots>(rows);
          } else {
            r.template pass<kDotsAlone>(rows);
          }
          KERF_UNROLL
          for (int c = 0; c < kCount; ++c) {
            const T y = conjugate(s.tau * r.dots[c]);
            s.y[j + c] = y;
            s.row[j + c] = r.first[c * r.ld + rows.begin] - y;
          }
        }
        if (!s.adds) return;
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) r.h[c] = s.factor * conjugate(s.row[j + c]);
        r.template pass<kAddsAlone>({rows.begin + (s.dots ? 1 : 0), rows.end});
      });
}

}  // namespace kerf::KERF_SET
