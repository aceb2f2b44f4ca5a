// QR with pivoted columns, and least squares by it.
#include "test/support/lapack/families.h"
#include "test/support/lapack/spectra.h"

namespace kerf::test::lapack {
namespace {

// Any number but 0 fixes a column.
Wide fixed_columns(LapackTrial& t, Index n) {
  const Index one_in = t.pick({0, 0, 0, 0, 1, 2, 9});
  return tabulate(n, 1, [&](Index, Index) {
    return one_in != 0 && t.one_in(one_in) ? t.pick({1.0, 7.0, -1.0}) : 0;
  });
}

bool is_permutation(const Wide& order) {
  const Wide all =
      tabulate(order.rows, 1, [](Index j, Index) { return static_cast<double>(j + 1); });
  std::vector<Z> sorted = order.elements;
  std::ranges::sort(sorted, {}, [](Z x) { return x.real(); });
  return sorted == all.elements;
}

// Singular data have columns that are zero, or equal.
void geqp3(LapackTrial& t) {
  const Index m = t.m, n = t.n, count = min(m, n);
  Wide a = t.has(Data::kSpecial) ? to_reduce(t, m, n, 0, n) : t.values(m, n);
  for (Index j = 0; j < n && t.has(Data::kSingular); ++j) {
    const Index twin = t.below(2 * n);
    const double factor = t.pick({0, 1, 1});
    for (Index i = 0; i < m && twin < n; ++i) a(i, j) = factor * a(i, twin);
  }
  Wide f = scaled(a, t.exponent), order = fixed_columns(t, n), tau = unwritten(count);
  const Index lwork = count == 0 ? 1 : (t.is_complex() ? 1 : 3) * n + 1;
  const Index info = t.call(
      LAPACK(geqp3), joined(t, {m, n, f, {kIntegers, order}, {kElements, tau}, {kWork, lwork}},
                            {kRealSpace, 2 * n}));
  t.expect(info == 0, "info is 0", info);
  t.expect(is_permutation(order), "jpvt is a permutation");
  if (!t.is_judged()) return;
  t.expect_equations({{"a", a}, {"A", scaled(f, -t.exponent, in_upper)}});
  for (Index j = 0; j < count; ++j) t.expect(f(j, j).imag() == 0, "R's diagonal is real", j);
  expect_householder(t, unit_lower(f, count), tau);
}

// The singular values lie far from the cutoff, and X in the span of the vectors of those above it.
void gelsy(LapackTrial& t) {
  const Index m = t.m, n = t.n, least = min(m, n);
  // B would be too large if both its sides were very long.
  const Index nrhs = max(m, n) > 1000 || t.k > 1000 ? t.k % 10 : t.k;
  const Index rank = t.one_in(2) ? least : t.below(least + 1), shift = t.below(least);
  const auto counts = [=](Index j) { return j < least && (j + shift) % least < rank; };
  const double rest = rank == 0 || rank == least ? 0 : t.pick({0.0, 0.0, 1e-5});
  const Mixer left(t, m, true), right(t, n, true);
  const Wide a = left(adjoint(right(tabulate(n, m, [&](Index i, Index j) {
    return i != j ? 0 : counts(j) ? 1 - static_cast<double>(j % 7) / 10 : rest;
  }))));
  const Wide known = right(only([&](Index i, Index) { return counts(i); }, t.values(n, nrhs)));
  const Wide b = sum(times(a, known), 1,
                     left(only([&](Index i, Index) { return !counts(i); }, t.values(m, nrhs))));
  const int b_exponent = t.pick({t.exponent, t.exponent / 2});
  Wide f = scaled(a, t.exponent), x = cut(scaled(b, b_exponent), max(m, n), nrhs, everywhere, NAN);
  // A fixed column that depends on the others would cut the rank short.
  Wide order = rank == n ? fixed_columns(t, n) : Wide(n, 1), rcond(1, 1, 1e-3), found(1, 1, -99);
  const Index lwork = least + std::max({(t.is_complex() ? 1 : 3) * n + 1, 2 * least, least + nrhs});
  const Index info = t.call(LAPACK(gelsy), joined(t,
                                                  {m,
                                                   n,
                                                   nrhs,
                                                   f,
                                                   x,
                                                   {kIntegers, order},
                                                   {kReals, rcond},
                                                   {kIntegers, found},
                                                   {kWork, lwork}},
                                                  {kRealSpace, 2 * n}));
  t.expect(info == 0, "info is 0", info);
  const double got = found(0, 0).real();
  t.expect(got == 0 || (got > 0 && got <= static_cast<double>(least) && is_permutation(order)),
           "the rank is in range, and jpvt is a permutation");
  if (!t.is_judged()) return;
  if (least == 0 || nrhs == 0) return t.expect(got == 0, "an empty problem has a rank of 0");
  t.expect(got == static_cast<double>(rank), "the rank is", rank);
  // What is dropped moves the solution in proportion.
  t.expect_close("X is the shortest solution", scaled(cut(x, n, nrhs), t.exponent - b_exponent),
                 known, 8 + 1000 * rest / t.tolerance());
  if (rank == least)
    t.expect_equations({{"a", a},
                        {"A", scaled(f, -t.exponent, in_upper)},
                        {"b", b},
                        {"B", scaled(x, t.exponent - b_exponent)}});
}

}  // namespace

std::vector<LapackFamily> pivoted_families() { return {{"geqp3", geqp3}, {"gelsy", gelsy}}; }

}  // namespace kerf::test::lapack
