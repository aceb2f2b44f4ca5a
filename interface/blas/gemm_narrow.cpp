// gemm in bf16, fp16 and int8, by MKL's names and OpenBLAS's, and the conversions of bf16.
#include "driver/gemm/narrow/multiply.h"
#include "interface/blas/gemm_pack.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

using Half = std::uint16_t;
using Byte = std::int8_t;

KERF_PARAMETER(OffsetFlag, Flag<Offset>, offsetc);
KERF_PARAMETER(OffsetA, Parameter<Byte>, ao);
KERF_PARAMETER(OffsetB, Parameter<Byte>, bo);
KERF_PARAMETER(OffsetsOfC, Parameter<const std::int32_t*>, co);
KERF_PARAMETER(IncIn, Parameter<Index>, incin);
KERF_PARAMETER(IncOut, Parameter<Index>, incout);

// As in MKL, the signed integers are A's in a column-major call, and B's in a row-major one.
NarrowType type_of(NarrowType type, Layout layout, Identifier identifier) {
  const bool is_first = (layout == Layout::kColumnMajor) == (identifier == Identifier::kA);
  return is_integer(type) && !is_first ? NarrowType::kUnsigned : type;
}

// Checks a call, and makes `p` its product, with a column-major C.
template <class T, class Sum>
[[gnu::noinline]] Fault fold(const Context& context, NarrowType type, bool takes_packed,
                             LayoutFlag layout, TransAFlag transa, TransBFlag transb,
                             Fault in_offsetc, M m, N n, K k, ArrayA<T> a, Lda lda, ArrayB<T> b,
                             Ldb ldb, Sum* c, Ldc ldc, NarrowProduct<Sum>& p) {
  const bool a_packed = takes_packed && take_packed_flag(transa, lda, m, k);
  const bool b_packed = takes_packed && take_packed_flag(transb, ldb, n, k);
  const auto left = rows_by_k<T>(layout, Identifier::kA, transa, m, n, k, a, lda);
  const auto right = rows_by_k<T>(layout, Identifier::kB, transb, m, n, k, b, ldb);
  p.c = matrix_of(layout, c, m, n, ldc);
  KERF_CHECK(layout, transa, transb, in_offsetc, m, n, k, holds(lda, left), holds(ldb, right),
             holds(ldc, p.c));
  p.a = narrow_operand(context, type_of(type, layout, Identifier::kA), left);
  p.b = narrow_operand(context, type_of(type, layout, Identifier::kB), right);
  const auto open = [&](Identifier identifier, NarrowOperand& operand) {
    return open_prepacked(purpose_of(context, Index(type), layout, identifier, m, n, k), operand);
  };
  KERF_CHECK(a_packed ? check_packed(a, open(Identifier::kA, p.a)) : nullptr);
  KERF_CHECK(b_packed ? check_packed(b, open(Identifier::kB, p.b)) : nullptr);
  if (!p.c.by_columns()) p = p.transposed();
  return nullptr;
}

template <NarrowType kType, bool kTakesPacked>
[[gnu::noinline]] Outcome<> float_gemm(const Context& context, LayoutFlag layout, TransAFlag transa,
                                       TransBFlag transb, M m, N n, K k, Alpha<float> alpha,
                                       ArrayA<Half> a, Lda lda, ArrayB<Half> b, Ldb ldb,
                                       Beta<float> beta, float* c, Ldc ldc) {
  NarrowProduct<float> p{.alpha = alpha, .beta = beta};
  KERF_CHECK(fold(context, kType, kTakesPacked, layout, transa, transb, nullptr, m, n, k, a, lda, b,
                  ldb, c, ldc, p));
  multiply_narrow_floats(context, p);
  return flops<float>(2, m, n, k);
}

template <bool kTakesPacked>
[[gnu::noinline]] Outcome<> integer_gemm(const Context& context, LayoutFlag layout,
                                         TransAFlag transa, TransBFlag transb, OffsetFlag offsetc,
                                         M m, N n, K k, Alpha<float> alpha, ArrayA<Byte> a, Lda lda,
                                         OffsetA ao, ArrayB<Byte> b, Ldb ldb, OffsetB bo,
                                         Beta<float> beta, std::int32_t* c, Ldc ldc,
                                         OffsetsOfC co) {
  IntegerProduct p{.alpha = alpha, .beta = beta};
  KERF_CHECK(fold(context, NarrowType::kSigned, kTakesPacked, layout, transa, transb,
                  fault_of(offsetc), m, n, k, a, lda, b, ldb, c, ldc, p));
  KERF_REQUIRE(co != nullptr || p.c.empty(), co, "is null");
  const View<const std::int32_t> added{co, offsetc == Offset::kColumn, offsetc == Offset::kRow};
  multiply_integers(context, p,
                    layout == Layout::kColumnMajor ? IntegerOffsets{ao, bo, added}
                                                   : IntegerOffsets{bo, ao, added.transposed()});
  return flops<float>(2, m, n, k);
}

template <NarrowType kType, class T>
[[gnu::noinline]] Outcome<> pack(const Context& context, LayoutFlag layout,
                                 IdentifierFlag identifier, TransFlag trans, M m, N n, K k,
                                 const T* src, Ld ld, Destination<T> dest) {
  const Matrix<const T> from = rows_by_k(layout, identifier, trans, m, n, k, src, ld);
  KERF_CHECK(layout, identifier, m, n, k, trans, holds(ld, from));
  KERF_REQUIRE(dest != nullptr, dest, "is null");
  prepack(purpose_of(context, Index(kType), layout, identifier, m, n, k),
          narrow_operand(context, type_of(kType, layout, identifier), from), dest);
  return {};
}

template <class From, class To>
[[gnu::noinline]] Outcome<> convert(const Context& context, N n, const From* in, IncIn incin,
                                    To* out, IncOut incout) {
  const Strided<const From> from = vector_of(in, n, incin).view();
  const Strided<To> to = vector_of(out, n, incout).view();
  if constexpr (std::is_same_v<To, Half>) {
    std::get<Bfloat16Conversions<From>>(context.narrow->conversions).narrow(n, from, to);
  } else {
    std::get<Bfloat16Conversions<To>>(context.narrow->conversions).widen(n, from, to);
  }
  return flops<float>(n);
}

}  // namespace

#define KERF_FLOAT_GEMM(name, other_name, type)         \
  KERF_CBLAS(name, float_gemm<type, false>)             \
  KERF_CBLAS(name##_pack_get_size, pack_get_size<Half>) \
  KERF_CBLAS(name##_pack, pack<type, Half>)             \
  KERF_CBLAS(name##_compute, float_gemm<type, true>)    \
  KERF_MATRIX_ROUTINE(other_name, float_gemm<type, false>)
KERF_FLOAT_GEMM(gemm_bf16bf16f32, sbgemm, NarrowType::kBfloat16)
KERF_FLOAT_GEMM(gemm_f16f16f32, shgemm, NarrowType::kFloat16)

KERF_CBLAS(gemm_s8u8s32, integer_gemm<false>)
KERF_CBLAS(gemm_s8u8s32_pack_get_size, pack_get_size<Byte>)
KERF_CBLAS(gemm_s8u8s32_pack, pack<NarrowType::kSigned, Byte>)
KERF_CBLAS(gemm_s8u8s32_compute, integer_gemm<true>)

KERF_ROUTINE(sbstobf16, convert<float, Half>)
KERF_ROUTINE(sbdtobf16, convert<double, Half>)
KERF_ROUTINE(sbf16tos, convert<Half, float>)
KERF_ROUTINE(dbf16tod, convert<Half, double>)

}  // namespace kerf::routines
