#include "routines.h"

#include <algorithm>

#include "lapack/lapack.h"
#include "text.h"

namespace kerf::bench {
namespace {

// names          For the types s, d, c and z: a ? stands for each letter, and a - for none.
// parameters     As in CBLAS. A scalar that is real in every type ends in .re.
// operands       name:structure(rows,columns,flag), sized as the flag leaves it. r is the result of
//                a function. Call::size knows the sizes that are not parameters. A name may end in
//                .bf16, .f16, .i8 or .i32, if that is its type.
// formula        What must hold afterwards. A capital is the new value, ' the transpose and ^ the
//                conjugate transpose. With side=R, the two matrices of a product change places.
//                sum, largest and smallest are of the magnitudes in x, and chosen is the one at
//                index r.
// work           The count of operations in a real type, as a sum of products.
// transposition  What makes a row-major call column-major: p:q are exchanged, and p is flipped.
// clang-format off
constexpr char kXY[] = "x:vector(n) y:vector(n)";
constexpr char kDot[] = "x:vector(n) y:vector(n) r:number";
constexpr char kRotate[] = "X = c x + s y; Y + s x = c y";
constexpr char kGemv[] = "Y = alpha a x + beta y";
constexpr char kGer[] = "layout m n alpha x incx y incy a lda";
constexpr char kGerOperands[] = "x:vector(m) y:vector(n) a:general(m,n)";
constexpr char kTrmv[] = "layout uplo trans diag n a lda x incx";
constexpr char kTbmv[] = "layout uplo trans diag n k a lda x incx";
constexpr char kTpmv[] = "layout uplo trans diag n ap x incx";
constexpr char kGemmParameters[] = "layout transa transb m n k alpha a lda b ldb beta c ldc";
constexpr char kGemmOperands[] = "a:general(m,k,transa) b:general(k,n,transb) c:general(m,n)";
constexpr char kGemm[] = "C = alpha a b + beta c";
constexpr char kSymm[] = "layout side uplo m n alpha a lda b ldb beta c ldc";
constexpr char kTrmm[] = "layout side uplo transa diag m n alpha a lda b ldb";
constexpr char kTrmmOperands[] = "a:triangular(order,order,transa) b:general(m,n)";
constexpr char kBfloat16Operands[] = "a.bf16:general(m,k,transa) b.bf16:general(k,n,transb) c:general(m,n)";
constexpr char kFloat16Operands[] = "a.f16:general(m,k,transa) b.f16:general(k,n,transb) c:general(m,n)";
constexpr char kInt8Parameters[] = "layout transa transb offsetc m n k alpha a lda ao b ldb bo beta c ldc co";
constexpr char kInt8Operands[] = "a.i8:general(m,k,transa) b.i8:general(k,n,transb) c.i32:general(m,n) co.i32:offsets(co_n)";
constexpr char kInt8Gemm[] = "C = alpha a b + beta c + co";
constexpr char kNarrowPack[] = "layout identifier trans m n k src ld dest";
constexpr char kCopyOperands[] = "a:general(op_m,op_n,trans) b:general(op_m,op_n)";

constexpr Entry kTable[] = {
  {"sdot ddot cdotu zdotu", "n x incx y incy", kDot, "R = x' y", "2 n"},
  {"- - cdotc zdotc", "n x incx y incy", kDot, "R = x^ y", "2 n"},
  {"dsdot", "n x incx y incy", "x:vector(n) y:vector(n) r:double", "R = x' y", "2 n"},
  {"sdsdot", "n alpha x incx y incy", kDot, "R = alpha + x' y", "2 n"},
  {"snrm2 dnrm2 scnrm2 dznrm2", "n x incx", "x:vector(n) r:real", "R R = x^ x", "2 n"},
  {"sasum dasum scasum dzasum", "n x incx", "x:vector(n) r:real", "R = sum", "n"},
  {"- - scabs1 dcabs1", "z", "r:real", "R = |z|", "1"},
  {"i?amax", "n x incx", "x:vector(n) r:index", "chosen = largest", "n"},
  {"i?amin", "n x incx", "x:vector(n) r:index", "chosen = smallest", "n"},
  {"?copy", "n x incx y incy", kXY, "Y = x", "n"},
  {"?swap", "n x incx y incy", kXY, "X = y; Y = x", "n"},
  {"?scal", "n alpha x incx", "x:vector(n)", "X = alpha x", "n"},
  {"- - csscal zdscal", "n alpha.re x incx", "x:vector(n)", "X = alpha x", "n"},
  {"?axpy", "n alpha x incx y incy", kXY, "Y = alpha x + y", "2 n"},
  {"?axpby", "n alpha x incx beta y incy", kXY, "Y = alpha x + beta y", "3 n"},
  {"srot drot csrot zdrot", "n x incx y incy c.re s.re", kXY, kRotate, "6 n"},
  {"srotm drotm", "n x incx y incy param", "x:vector(n) y:vector(n) param:rotation(5)", kRotate, "6 n"},
  {"?rotg", "a b c s", "a:number b:number c:real s:number",
   "A = C a + S b; C b = S^ a; C C + S^ S = 1", "6"},
  {"srotmg drotmg", "d1 d2 x1 y1 param", "d1:number d2:number x1:number param:rotation(5)",
   "D1 X1 X1 = d1 x1 x1 + d2 y1 y1", "12"},

  {"?gemv", "layout trans m n alpha a lda x incx beta y incy",
   "a:general(op_m,op_n,trans) x:vector(op_n) y:vector(op_m)", kGemv, "2 m n", "trans m:n"},
  {"?gbmv", "layout trans m n kl ku alpha a lda x incx beta y incy",
   "a:general_band(op_m,op_n,trans) x:vector(op_n) y:vector(op_m)", kGemv, "2 n band", "trans m:n kl:ku"},
  {"ssymv dsymv chemv zhemv", "layout uplo n alpha a lda x incx beta y incy",
   "a:hermitian(n,n) x:vector(n) y:vector(n)", kGemv, "2 n n", "uplo"},
  {"ssbmv dsbmv chbmv zhbmv", "layout uplo n k alpha a lda x incx beta y incy",
   "a:hermitian_band(n,n) x:vector(n) y:vector(n)", kGemv, "4 n band", "uplo"},
  {"sspmv dspmv chpmv zhpmv", "layout uplo n alpha ap x incx beta y incy",
   "ap:hermitian_packed(n,n) x:vector(n) y:vector(n)", "Y = alpha ap x + beta y", "2 n n", "uplo"},
  {"?trmv", kTrmv, "a:triangular(n,n,trans) x:vector(n)", "X = a x", "n n", "uplo trans"},
  {"?trsv", kTrmv, "a:triangular(n,n,trans) x:vector(n)", "a X = x", "n n", "uplo trans"},
  {"?tbmv", kTbmv, "a:triangular_band(n,n,trans) x:vector(n)", "X = a x", "2 n band", "uplo trans"},
  {"?tbsv", kTbmv, "a:triangular_band(n,n,trans) x:vector(n)", "a X = x", "2 n band", "uplo trans"},
  {"?tpmv", kTpmv, "ap:triangular_packed(n,n,trans) x:vector(n)", "X = ap x", "n n", "uplo trans"},
  {"?tpsv", kTpmv, "ap:triangular_packed(n,n,trans) x:vector(n)", "ap X = x", "n n", "uplo trans"},
  {"sger dger cgeru zgeru", kGer, kGerOperands, "A = alpha x y' + a", "2 m n", "m:n x:y incx:incy"},
  {"- - cgerc zgerc", kGer, kGerOperands, "A = alpha x y^ + a", "2 m n"},
  {"ssyr dsyr cher zher", "layout uplo n alpha.re x incx a lda",
   "x:vector(n) a:hermitian(n,n)", "A = alpha x x^ + a", "n n", "uplo"},
  {"sspr dspr chpr zhpr", "layout uplo n alpha.re x incx ap",
   "x:vector(n) ap:hermitian_packed(n,n)", "AP = alpha x x^ + ap", "n n", "uplo"},
  {"ssyr2 dsyr2 cher2 zher2", "layout uplo n alpha x incx y incy a lda",
   "x:vector(n) y:vector(n) a:hermitian(n,n)", "A = alpha x y^ + alpha^ y x^ + a", "2 n n", "uplo"},
  {"sspr2 dspr2 chpr2 zhpr2", "layout uplo n alpha x incx y incy ap",
   "x:vector(n) y:vector(n) ap:hermitian_packed(n,n)", "AP = alpha x y^ + alpha^ y x^ + ap", "2 n n", "uplo"},

  {"?gemm", kGemmParameters, kGemmOperands, kGemm, "2 m n k", "transa:transb m:n a:b lda:ldb"},
  {"- - cgemm3m zgemm3m", kGemmParameters, kGemmOperands, kGemm, "2 m n k", "transa:transb m:n a:b lda:ldb"},
  {"?gemmt ?gemmtr", "layout uplo transa transb n k alpha a lda b ldb beta c ldc",
   "a:general(n,k,transa) b:general(k,n,transb) c:symmetric(n,n)", kGemm, "n n k", "uplo transa:transb a:b lda:ldb"},
  {"?symm", kSymm, "a:symmetric(order,order) b:general(m,n) c:general(m,n)", kGemm, "2 m n order", "side uplo m:n"},
  {"- - chemm zhemm", kSymm, "a:hermitian(order,order) b:general(m,n) c:general(m,n)", kGemm, "2 m n order", "side uplo m:n"},
  {"?syrk", "layout uplo trans n k alpha a lda beta c ldc",
   "a:general(n,k,trans) c:symmetric(n,n)", "C = alpha a a' + beta c", "n n k", "uplo trans"},
  {"- - cherk zherk", "layout uplo trans n k alpha.re a lda beta.re c ldc",
   "a:general(n,k,trans) c:hermitian(n,n)", "C = alpha a a^ + beta c", "n n k", "uplo trans"},
  {"?syr2k", "layout uplo trans n k alpha a lda b ldb beta c ldc",
   "a:general(n,k,trans) b:general(n,k,trans) c:symmetric(n,n)",
   "C = alpha a b' + alpha b a' + beta c", "2 n n k", "uplo trans"},
  {"- - cher2k zher2k", "layout uplo trans n k alpha a lda b ldb beta.re c ldc",
   "a:general(n,k,trans) b:general(n,k,trans) c:hermitian(n,n)",
   "C = alpha a b^ + alpha^ b a^ + beta c", "2 n n k", "uplo trans a:b lda:ldb"},
  {"?trmm", kTrmm, kTrmmOperands, "B = alpha a b", "m n order", "side uplo m:n"},
  {"?trsm", kTrmm, kTrmmOperands, "a B = alpha b", "m n order", "side uplo m:n"},

  {"?geadd", "layout m n alpha a lda beta c ldc", "a:general(m,n) c:general(m,n)", "C = alpha a + beta c", "3 m n", "m:n"},
  {"?omatcopy", "layout trans rows cols alpha a lda b ldb", kCopyOperands, "B = alpha a", "rows cols"},
  {"?imatcopy", "layout trans rows cols alpha a lda ldb", kCopyOperands, "B = alpha a", "rows cols"},
  {"?gemm_batch_group", "layout transa transb m n k alpha a lda b ldb beta c ldc batch_size",
   kGemmOperands, kGemm, "2 m n k batch_size"},
  {"?gemm_batch_strided",
   "layout transa transb m n k alpha a lda stridea b ldb strideb beta c ldc stridec batch_size",
   kGemmOperands, kGemm, "2 m n k batch_size"},
  {"sgemm_pack dgemm_pack", "layout identifier trans m n k alpha src ld dest",
   "src:general(src_m,src_n,trans) dest:number", "", "src_m src_n"},
  {"sgemm_compute dgemm_compute", "layout transa transb m n k a lda b ldb beta c ldc",
   kGemmOperands, "C = a b + beta c", "2 m n k"},

  {"sbgemm", kGemmParameters, kBfloat16Operands, kGemm, "2 m n k", "transa:transb m:n a:b lda:ldb"},
  {"shgemm", kGemmParameters, kFloat16Operands, kGemm, "2 m n k", "transa:transb m:n a:b lda:ldb"},
  {"gemm_bf16bf16f32", kGemmParameters, kBfloat16Operands, kGemm, "2 m n k"},
  {"gemm_bf16bf16f32_compute", kGemmParameters, kBfloat16Operands, kGemm, "2 m n k"},
  {"gemm_bf16bf16f32_pack", kNarrowPack, "src.bf16:general(src_m,src_n,trans) dest:number", "", "src_m src_n"},
  {"gemm_f16f16f32", kGemmParameters, kFloat16Operands, kGemm, "2 m n k"},
  {"gemm_f16f16f32_compute", kGemmParameters, kFloat16Operands, kGemm, "2 m n k"},
  {"gemm_f16f16f32_pack", kNarrowPack, "src.f16:general(src_m,src_n,trans) dest:number", "", "src_m src_n"},
  {"gemm_s8u8s32", kInt8Parameters, kInt8Operands, kInt8Gemm, "2 m n k"},
  {"gemm_s8u8s32_compute", kInt8Parameters, kInt8Operands, kInt8Gemm, "2 m n k"},
  {"gemm_s8u8s32_pack", kNarrowPack, "src.i8:general(src_m,src_n,trans) dest:number", "", "src_m src_n"},
  {"sbstobf16 sbdtobf16", "n in incin out incout", "in:vector(n) out.bf16:vector(n)", "OUT = in", "n"},
  {"sbf16tos dbf16tod", "n in incin out incout", "in.bf16:vector(n) out:vector(n)", "OUT = in", "n"},

  // These do no work of their own.
  {"?gemm_batch", "layout group_count"},
  {"sgemm_pack_get_size dgemm_pack_get_size", "identifier m n k"},
  {"gemm_bf16bf16f32_pack_get_size gemm_f16f16f32_pack_get_size gemm_s8u8s32_pack_get_size", "identifier m n k"},
};
// clang-format on

Parameter parameter_of(const Routine& routine, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('.'));
  const auto flag = [&](std::string_view letters, int first_value) {
    return Parameter{name, Parameter::kFlag, {}, letters, first_value};
  };
  const auto has_operand = [&](std::string_view wanted) {
    return std::ranges::count(routine.operands, wanted, &OperandForm::name) != 0;
  };
  if (has_operand(name)) return {name, Parameter::kArray};
  if (name == "layout") return flag("RC", 101);
  if (name.starts_with("trans")) return flag("NTCR", 111);
  if (name == "uplo") return flag("UL", 121);
  if (name == "diag") return flag("NU", 131);
  if (name == "side") return flag("LR", 141);
  if (name == "identifier") return flag("AB", 161);
  if (name == "offsetc") return flag("RCF", 171);
  if (name == "direct") return flag("FB", 0);
  if (name == "storev") return flag("CR", 0);
  if (name == "vect") return flag("QP", 0);
  if (name == "norm") return flag("MOIF1E", 0);
  if (name == "pivot") return flag("VTB", 0);
  if (name == "range") return flag("AVI", 0);
  if (name.starts_with("job")) return flag(has_operand("w") ? "NV" : "ASON", 0);
  if (name != word) return {name, Parameter::kScalar, {routine.element.is_double, false}};
  if (name == "alpha" || name == "beta" || name == "y1" || name == "z")
    return {name, Parameter::kScalar, routine.element};
  return {name, Parameter::kInteger};
}

Element::Narrow narrow_type(std::string_view suffix) {
  if (suffix == "bf16") return Element::kBfloat16;
  if (suffix == "f16") return Element::kFloat16;
  if (suffix == "i8") return Element::kInt8;
  return suffix == "i32" ? Element::kInt32 : Element::kNone;
}

Routine routine_of(const Entry& entry, const std::string& name, int type, bool is_lapack) {
  Routine routine{name,
                  {type % 2 == 1, type >= 2},
                  {},
                  {},
                  entry.formula,
                  entry.work,
                  entry.transposition,
                  entry.lwork,
                  entry.ascending,
                  is_lapack};
  for (const std::string_view operand : split(entry.operands)) {
    const auto words = split(operand, ":(,)");
    const auto typed = split(words[0], ".");
    if (!routine.element.is_complex && typed[0] == "rwork") continue;
    routine.operands.push_back(
        {typed[0], words[1], {words.begin() + 2, words.end()}, narrow_type(typed.back())});
  }
  for (const std::string_view word : split(entry.parameters))
    if (routine.element.is_complex || !word.ends_with("rwork"))
      routine.parameters.push_back(parameter_of(routine, word));
  return routine;
}

void expand(std::span<const Entry> table, bool is_lapack, std::vector<Routine>& routines) {
  for (const Entry& entry : table) {
    int position = 0;
    for (const std::string_view pattern : split(entry.names)) {
      const auto wild = pattern.find('?');
      std::string name(pattern);
      for (int type = 0; type < 4; ++type) {
        if (wild != name.npos) name[wild] = "sdcz"[type];
        if (wild != name.npos || (type == position && name != "-"))
          routines.push_back(routine_of(entry, name, type, is_lapack));
      }
      ++position;
    }
  }
}

std::vector<Routine> expand_tables() {
  std::vector<Routine> routines;
  expand(kTable, false, routines);
  expand(lapack_table(), true, routines);
  std::ranges::sort(routines, {}, &Routine::name);
  return routines;
}

}  // namespace

int Routine::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

bool Routine::is_narrow() const {
  return name.starts_with("gemm_") || std::ranges::any_of(operands, &OperandForm::narrow);
}

const std::vector<Routine>& all_routines() {
  static const std::vector<Routine> routines = expand_tables();
  return routines;
}

const Routine* find_routine(std::string_view name) {
  const auto found = std::ranges::lower_bound(all_routines(), name, std::less(), &Routine::name);
  return found != all_routines().end() && found->name == name ? &*found : nullptr;
}

}  // namespace kerf::bench
