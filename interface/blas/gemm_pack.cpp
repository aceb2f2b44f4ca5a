// Weights packed once, with MKL's signatures.
#include "driver/gemm/dispatch.h"
#include "driver/gemm/prepacked.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf {
namespace {

constexpr Trans kPacked{151};

// In the order of Mismatch.
constexpr Fault kMismatchOfA[] = {
    {},
    {"a was not packed"},
    {"a was packed for another kernel set"},
    {"a was packed for other sizes, or another type, layout or identifier"}};
constexpr Fault kMismatchOfB[] = {
    {},
    {"b was not packed"},
    {"b was packed for another kernel set"},
    {"b was packed for other sizes, or another type, layout or identifier"}};

PackedFor purpose_of(const KernelSet& set, Index element_bytes, Layout layout,
                     Identifier identifier, Index m, Index n, Index k) {
  return {&set, element_bytes, 2 * ordinal(layout) + ordinal(identifier),
          identifier == Identifier::kA ? m : n, k};
}

Fault check_size(Identifier identifier, Index m, Index n, Index k) {
  KERF_CHECK_FLAG(identifier);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_SIZE(k);
  return {};
}

template <class T>
Checked<std::size_t> pack_get_size(const KernelSet& /*set*/, Identifier identifier, Index m,
                                   Index n, Index k) {
  KERF_CHECK_ALL(check_size(identifier, m, n, k));
  return static_cast<std::size_t>(
      prepacked_bytes(identifier == Identifier::kA ? m : n, k, kBytes<T>));
}

template <class T>
Fault pack(const KernelSet& set, Layout layout, Identifier identifier, Trans trans, Index m,
           Index n, Index k, T alpha, const T* src, Index ld, T* dest) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_ALL(check_size(identifier, m, n, k));
  KERF_CHECK_FLAG(trans);
  const bool is_a = identifier == Identifier::kA;
  KERF_CHECK_LD(ld, is_a ? least_ld(layout, trans, m, k) : least_ld(layout, trans, k, n));
  KERF_REQUIRE(dest != nullptr, "dest is null");
  const View<const T> matrix = view_of(layout, trans, src, ld);
  prepack(purpose_of(set, kBytes<T>, layout, identifier, m, n, k), alpha,
          is_a ? matrix : matrix.transposed(), dest);
  return {};
}

template <class T>
Fault compute(const KernelSet& set, Layout layout, Trans transa, Trans transb, Index m, Index n,
              Index k, const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  // A packed operand has no transposition or leading dimension to check.
  const bool a_packed = transa == kPacked, b_packed = transb == kPacked;
  if (a_packed) transa = Trans::kNo, lda = max(1, max(m, k));
  if (b_packed) transb = Trans::kNo, ldb = max(1, max(k, n));
  KERF_CHECK_ALL(check_gemm(layout, transa, transb, m, n, k, lda, ldb, ldc));
  Product<T> plain = fold<T>(layout, transa, transb, m, n, k, 1, a, lda, b, ldb, beta, c, ldc);
  Problem<T> p = problem_of(plain);

  const auto open = [&](Identifier identifier, const T* buffer) {
    const bool is_first = (identifier == Identifier::kA) == (layout == Layout::kColumnMajor);
    return static_cast<int>(open_prepacked(purpose_of(set, kBytes<T>, layout, identifier, m, n, k),
                                           buffer, is_first ? p.a : p.b, p.alpha));
  };
  KERF_CHECK_ALL(a_packed ? kMismatchOfA[open(Identifier::kA, a)] : Fault{});
  KERF_CHECK_ALL(b_packed ? kMismatchOfB[open(Identifier::kB, b)] : Fault{});

  const Kernels<T>& kernels = set.of<T>();
  plain.alpha = p.alpha;
  if (is_trivial(plain) || (!a_packed && !b_packed)) {
    gemm(plain, set);
  } else {
    execute(p, plan_for(p.shape(kernels.blocking)), kernels);
  }
  return {};
}

}  // namespace

#define KERF_PACKED(letter, T)                                                                    \
  KERF_CBLAS(letter##gemm_pack_get_size, (pack_get_size<T>), identifier, m, n, k)                 \
  KERF_CBLAS(letter##gemm_pack, (pack<T>), layout, identifier, trans, m, n, k, alpha, src, ld,    \
             dest)                                                                                \
  KERF_CBLAS(letter##gemm_compute, (compute<T>), layout, transa, transb, m, n, k, a, lda, b, ldb, \
             beta, c, ldc)
KERF_REAL_TYPES(KERF_PACKED)

}  // namespace kerf
