// The drivers of eigenvalues and singular values, with the least workspace that the reference takes.
#include "test/support/lapack/families.h"
#include "test/support/lapack/spectra.h"

namespace kerf::test::lapack {
namespace {

void expect_nan(LapackTrial& t, const Wide& values) {
  t.expect(std::ranges::all_of(values.elements, [](Z x) { return std::isnan(x.real()); }),
           "every value is NaN");
}

// A Hermitian matrix, of which one triangle is given.
struct Hermitian {
  explicit Hermitian(LapackTrial& t)
      : n(t.size()), triangle(t, false), has_vectors(!t.one_in(4)), own(diagonals(t, n)) {
    const Mixer q(t, n, !t.has(Data::kSpecial) || t.one_in(2));
    a = hermitian(q(adjoint(q(hermitian(adjoint(bidiagonal(own, n, n)))))));
  }

  char jobz() const { return has_vectors ? 'V' : 'N'; }
  // The other triangle may be written only if it gets vectors.
  Argument argument(LapackTrial& t, bool gets_vectors) {
    stored = cut(scaled(with_junk(t, a), t.exponent), n, n, triangle.part(), NAN);
    is_spoiled = spoil(t, stored, triangle.part());
    return {stored, gets_vectors ? Part() : triangle.part()};
  }
  Arguments with_work_to_divide(LapackTrial& t, Arguments first) const {
    const Index reals = 1 + 5 * n + 2 * n * n;
    const auto least = [&](Index with_vectors, Index without) {
      return n <= 1 ? 1 : has_vectors ? with_vectors : without;
    };
    first.emplace_back(kWork,
                       t.is_complex() ? least(2 * n + n * n, n + 1) : least(reals + n, 2 * n + 1));
    return joined(t, first, {kRealWork, least(reals, n)}, {{kIntegerWork, least(3 + 5 * n, 1)}});
  }

  Index n;
  Triangle triangle;
  bool has_vectors, is_spoiled = false;
  Diagonals own;
  Wide a{0, 0}, stored{0, 0};
};

// Judges the values from some rank on, and their vectors.
void expect_eigenvalues(LapackTrial& t, const Hermitian& h, Index info, const Wide& w,
                        Index first = 0) {
  if (h.is_spoiled) return expect_nan(t, w);
  if (!t.is_judged()) return;
  t.expect(info == 0, "info is 0", info);
  const Wide all = eigenvalues_of(h.own), values = scaled(w, -t.exponent);
  t.expect_close("the values are the known ones", values,
                 tabulate(w.rows, 1, [&](Index j, Index) { return all(first + j, 0); }));
  t.expect_equations({{"a", h.a}, {"W", values}});
}

template <bool kDivides>
void syev(LapackTrial& t) {
  Hermitian h(t);
  Wide w = unwritten(h.n);
  Arguments given{h.jobz(), h.triangle.uplo(), h.n, h.argument(t, h.has_vectors), {kReals, w}};
  if (!kDivides) given.emplace_back(kWork, (t.is_complex() ? 2 : 3) * h.n - 1);
  const Index info =
      kDivides ? t.call(LAPACK_OR(syevd, heevd), h.with_work_to_divide(t, given))
               : t.call(LAPACK_OR(syev, heev), joined(t, given, {kRealSpace, 3 * h.n - 2}));
  expect_eigenvalues(t, h, info, w);
}

void syevr(LapackTrial& t) {
  Hermitian h(t);
  const Index n = h.n;
  const char range = t.pick({'A', 'I', 'I', 'V'});
  Index first = range == 'A' ? 0 : t.below(n);
  Index count = range == 'A' ? n : min(n - first, 1 + t.below(t.pick({n, n / 8})));
  // The interval's ends lie in gaps, or else beyond all the values.
  double ends[] = {-8, 8};
  if (range == 'V' && n > 0) {
    const Wide all = eigenvalues_of(h.own);
    const auto has_gap = [&](Index j) {
      return (all(j, 0) - all(j - 1, 0)).real() > 4 * t.tolerance();
    };
    Index end = first + count;
    while (first > 0 && !has_gap(first)) --first;
    while (end < n && !has_gap(end)) ++end;
    if (first > 0) ends[0] = (all(first - 1, 0) + all(first, 0)).real() / 2;
    if (end < n) ends[1] = (all(end - 1, 0) + all(end, 0)).real() / 2;
    count = end - first;
  }
  Wide low(1, 1, std::ldexp(ends[0], t.exponent)), high(1, 1, std::ldexp(ends[1], t.exponent));
  Wide abstol(1, 1), found(1, 1), w = unwritten(n);
  Wide z = h.has_vectors ? Wide(n, count, NAN) : Wide(0, 0);
  Wide support(h.has_vectors && range != 'V' && count == n ? 2 * n : 0, 1);
  Argument vu(kReals, high);
  if (range == 'V' && n > 0) vu.mistakes = {-9};
  const auto wrong = [&](const std::vector<Index>& mistakes) {
    return range == 'I' ? mistakes : std::vector<Index>();
  };
  const Index info = t.call(LAPACK_OR(syevr, heevr),
                            joined(t,
                                   {h.jobz(),
                                    range,
                                    h.triangle.uplo(),
                                    n,
                                    h.argument(t, false),
                                    {kReals, low},
                                    vu,
                                    {first + 1, wrong({0, max(n, 1) + 1})},
                                    {first + count, wrong({n + 1, min(n, first + 1) - 1})},
                                    {kReals, abstol},
                                    {kIntegers, found},
                                    {kReals, w},
                                    z,
                                    {kIntegers, support},
                                    {kWork, (t.is_complex() ? 2 : 26) * n}},
                                   {kRealWork, 24 * n}, {{kIntegerWork, 10 * n}}));
  if (h.is_spoiled && range == 'V') return t.expect(info > 0, "info tells why there is no value");
  t.expect(found(0, 0) == static_cast<double>(count), "so many are found", count);
  for (Index j = 0; j < support.rows / 2 && t.is_judged(); ++j)
    for (Index i = 0; i < n; ++i)
      if (i < row_of(support, 2 * j) || i > row_of(support, 2 * j + 1))
        t.expect(z(i, j) == 0.0, "a vector is 0 outside its support", j);
  expect_eigenvalues(t, h, info, cut(w, count, 1), first);
}

// With B = L L', the pencils L A L' and (L L')^-1 L A L' (L L')^-1 have A's values.
void sygvd(LapackTrial& t) {
  Hermitian h(t);
  const Index n = h.n, kind = 1 + t.below(3);
  const Wide l = only(in_lower, dominant(t, n, n, true));
  Wide left = l;
  if (kind != 1) {
    left = tabulate(n, n, [](Index i, Index j) { return i == j; });
    const Z one = 1;
    cblas_ztrsm_64(CblasColMajor, CblasLeft, CblasLower, CblasConjTrans, CblasNonUnit, n, n, &one,
                   l.elements.data(), max(1, n), left.elements.data(), max(1, n));
  }
  h.a = hermitian(times(times(left, h.a), adjoint(left)));
  Wide b = hermitian(times(l, adjoint(l))), w = unwritten(n);
  const Index bad = t.has(Data::kSingular) && n > 0 ? 1 + t.below(n) : 0;
  if (bad != 0) b(bad - 1, bad - 1) = -1;
  const Index info =
      t.call(LAPACK_OR(sygvd, hegvd), h.with_work_to_divide(t, {{kind, {0, 4}},
                                                                h.jobz(),
                                                                h.triangle.uplo(),
                                                                n,
                                                                h.argument(t, h.has_vectors),
                                                                {b, h.triangle.part()},
                                                                {kReals, w}}));
  if (bad != 0) return t.expect(info == n + bad, "info tells of B's first bad minor", info);
  expect_eigenvalues(t, h, info, w);
}

// A bidiagonal matrix, or one that is mixed from both sides.
struct General {
  General(LapackTrial& t, Diagonals of)
      : is_mixed(!t.has(Data::kSpecial) || t.one_in(2)),
        left(t, t.m, is_mixed),
        right(t, t.n, is_mixed),
        own(std::move(of)),
        a(left(adjoint(
            right(t.m < t.n ? bidiagonal(own, t.n, t.m) : adjoint(bidiagonal(own, t.m, t.n)))))),
        stored(scaled(a, t.exponent)),
        is_spoiled(spoil(t, stored)) {}

  bool is_mixed;
  Mixer left, right;
  Diagonals own;
  Wide a, stored;
  bool is_spoiled;
};

template <bool kDivides>
void gesvd(LapackTrial& t) {
  const Index m = t.m, n = t.n, least = min(m, n), most = max(m, n);
  General g(t, diagonals(t, least));
  // All the vectors of a very long side would take too long to judge.
  const auto draw = [&] { return t.pick({most > 1000 ? 'S' : 'A', 'S', 'O', 'N'}); };
  const char job = draw();
  char other = kDivides ? job : draw();
  if (job == 'O' && other == 'O') other = 'S';
  const char jobu = m >= n ? job : other, jobvt = m >= n ? other : job;
  const auto factor = [&](char own, Index length) {
    return own == 'A' || own == 'S' ? Wide(length, own == 'A' ? length : least, NAN) : Wide(0, 0);
  };
  Wide s = unwritten(least), u = factor(jobu, m), vt = adjoint(factor(jobvt, n));
  const bool is_long = most >= (kDivides ? 2 * least : least * 8 / 5);
  const Index reduction =
      (t.is_complex() ? 2 : 3) * least + (is_long && (job == 'N' || kDivides) ? least : most);
  Arguments given{m, n, g.stored, {kReals, s}, u, vt, at_most_needed(reduction)};
  given.insert(given.begin(),
               kDivides ? Argument(job) : Argument(jobvt, {'?', jobu == 'O' ? 'O' : '?'}));
  if (!kDivides) given.insert(given.begin(), jobu);
  const Index info = kDivides ? t.call(LAPACK(gesdd), joined(t, given, {kRealSpace, 5 * least},
                                                             {{kIntegerSpace, 8 * least}}))
                              : t.call(LAPACK(gesvd), joined(t, given, {kRealSpace, 5 * least}));
  if (g.is_spoiled) return expect_nan(t, s);
  if (!t.is_judged()) return;
  t.expect(info == 0, "info is 0", info);
  const Wide known = singular_values_of(g.own), values = scaled(s, -t.exponent);
  t.expect_close("the values are the known ones", values, known);
  t.expect_equations({{"a", g.a}, {"SIGMA", values}});
  // The reference's steps, and those with no memory, make a wide matrix's lower triangle upper.
  const bool is_turned = m < n && (job != 'N' || other != 'N' || least > 30);
  if (g.is_mixed || t.exponent != 0 || (kDivides && job != 'N') ||
      (is_turned && most >= least * 8 / 5))
    return;
  for (Index j = 0; j < least && known(j, 0).real() > 1e-30; ++j)
    t.expect(std::abs(values(j, 0) / known(j, 0) - 1.0) <= 8 * t.tolerance(),
             "a small value of a bidiagonal matrix keeps its digits", j);
}

// The values lie far from the cutoff, and X in the span of the vectors of those above it.
void gelsd(LapackTrial& t) {
  const Index m = t.m, n = t.n, least = min(m, n), most = max(m, n);
  const Index rank = t.one_in(2) ? least : t.below(least + 1);
  Diagonals own{{}, std::vector<double>(max(least - 1, 0))};
  const double rest = rank == 0 ? 0 : t.pick({0.0, 1e-4});
  for (Index j = 0; j < least; ++j)
    own.d.push_back(j < rank ? 1 - static_cast<double>(j % 7) / 10 : rest);
  General g(t, own);
  const Wide weights = cut(t.values(rank, t.k), n, t.k), known = g.right(weights);
  const Wide unreached = only([&](Index i, Index) { return i >= rank; }, t.values(m, t.k));
  const Wide b = sum(times(g.a, known), 1, g.left(unreached));
  const int b_exponent = t.pick({t.exponent, t.exponent / 2});
  Wide x = cut(scaled(b, b_exponent), most, t.k, everywhere, NAN), s = unwritten(least);
  Wide rcond(1, 1, 0.01), found(1, 1);
  const Index reduction = (t.is_complex() ? 2 : 3) * least + (m >= n * 8 / 5 ? least : most);
  const Index info =
      t.call(LAPACK(gelsd), joined(t,
                                   {m,
                                    n,
                                    t.k,
                                    g.stored,
                                    x,
                                    {kReals, s},
                                    {kReals, rcond},
                                    {kIntegers, found},
                                    at_most_needed(reduction)},
                                   {kRealSpace, 5 * least}, {{kIntegerSpace, 11 * least}}));
  if (g.is_spoiled) return expect_nan(t, s);
  if (!t.is_judged()) return;
  t.expect(info == 0 && found(0, 0) == static_cast<double>(rank), "info is 0, and the rank is",
           rank);
  if (least == 0) return;
  t.expect_close("the values are the known ones", scaled(s, -t.exponent), singular_values_of(own));
  t.expect_close("X is the shortest solution", scaled(cut(x, n, t.k), t.exponent - b_exponent),
                 known, 8);
  if (rank < n) return;
  const Wide residuals = scaled(x, -b_exponent);
  t.expect_close(
      "the rest of B has the residuals' norms",
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(residuals, j, n)); }),
      tabulate(t.k, 1, [&](Index j, Index) { return std::sqrt(squares(unreached, j)); }), 8);
}

}  // namespace

std::vector<LapackFamily> spectral_families() {
  std::vector<LapackFamily> all{
      {"syev", syev<false>},   {"syevd", syev<true>},  {"syevr", syevr}, {"sygvd", sygvd},
      {"gesvd", gesvd<false>}, {"gesdd", gesvd<true>}, {"gelsd", gelsd}};
  for (LapackFamily& family : all) family.needs_memory_for_its_bits = true;
  return all;
}

}  // namespace kerf::test::lapack
