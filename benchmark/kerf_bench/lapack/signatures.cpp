// LAPACK's routines, and which arguments they accept.
#include <climits>

#include "../text.h"
#include "lapack.h"

namespace kerf::bench {
namespace {

// As for the BLAS, but for these. inputs.cpp knows the structures.
//
// parameters  As in Fortran.
// formula     Only the outputs. Their equations are in equations.cpp.
// lwork       The least that is valid, as a sum of sizes.
// ascending   Sizes of which none may exceed the next.
// clang-format off
constexpr char kFactor[] = "m n a lda tau work lwork info";
constexpr char kFactorOperands[] = "a:general(m,n) tau:vector(least) work:vector(0) info:index";
constexpr char kFactorWork[] = "2 most least least + -2/3 least least least";
constexpr char kForm[] = "m n k a lda tau work lwork info";
constexpr char kFormWork[] = "4 m n k + -2 m k k + -2 n k k + 4/3 k k k";
constexpr char kApply[] = "side trans m n k a lda tau c ldc work lwork info";
constexpr char kApplyWork[] = "4 m n k + -2 other k k";
constexpr char kTriangle[] = "uplo n a lda info";
constexpr char kPosv[] = "uplo n nrhs a lda b ldb info";

constexpr Entry kTable[] = {
  {"?getrf", "m n a lda ipiv info", "a:general(m,n) ipiv:index(least) info:index",
   "A IPIV INFO", "most least least + -1/3 least least least"},
  {"?getrs", "trans n nrhs a lda ipiv b ldb info",
   "a:general_dominant(n,n) ipiv:index(n) b:general(n,nrhs) info:index", "B INFO", "2 n n nrhs"},
  {"?gesv", "n nrhs a lda ipiv b ldb info", "a:general(n,n) ipiv:index(n) b:general(n,nrhs) info:index",
   "A IPIV B INFO", "2/3 n n n + 2 n n nrhs"},
  {"?getri", "n a lda ipiv work lwork info", "a:general_dominant(n,n) ipiv:index(n) work:vector(0) info:index",
   "A INFO", "4/3 n n n", "", "n"},
  {"?laswp", "n a lda k1 k2 ipiv incx", "a:general(reach,n) ipiv:index(ipiv_n)", "A", "n swaps", "", "", "1 k1"},

  {"?potrf", kTriangle, "a:hermitian_dominant(n,n) info:index", "A INFO", "1/3 n n n"},
  {"?potrs", kPosv, "a:cholesky_dominant(n,n) b:general(n,nrhs) info:index", "B INFO", "2 n n nrhs"},
  {"?posv", kPosv, "a:hermitian_dominant(n,n) b:general(n,nrhs) info:index", "A B INFO", "1/3 n n n + 2 n n nrhs"},
  {"?potri", kTriangle, "a:cholesky_dominant(n,n) info:index", "A INFO", "2/3 n n n"},
  {"?lauum", kTriangle, "a:cholesky_dominant(n,n) info:index", "A INFO", "1/3 n n n"},
  {"?trtri", "uplo diag n a lda info", "a:triangular_dominant(n,n) info:index", "A INFO", "1/3 n n n"},
  {"?trtrs", "uplo trans diag n nrhs a lda b ldb info",
   "a:triangular_dominant(n,n) b:general(n,nrhs) info:index", "B INFO", "n n nrhs"},

  {"?geqrf", kFactor, kFactorOperands, "A TAU INFO", kFactorWork, "", "n"},
  {"?gelqf", kFactor, kFactorOperands, "A TAU INFO", kFactorWork, "", "m"},
  {"sorgqr dorgqr cungqr zungqr", kForm, "a:general_reflectors(m,n) tau:of_columns(k) work:vector(0) info:index",
   "A INFO", kFormWork, "", "n", "k n m"},
  {"sorglq dorglq cunglq zunglq", kForm, "a:general_reflectors(m,n) tau:of_rows(k) work:vector(0) info:index",
   "A INFO", kFormWork, "", "m", "k m n"},
  {"sormqr dormqr cunmqr zunmqr", kApply,
   "a:general_reflectors(order,k) tau:of_columns(k) c:general(m,n) work:vector(0) info:index",
   "C INFO", kApplyWork, "", "other", "k order"},
  {"sormlq dormlq cunmlq zunmlq", kApply,
   "a:general_reflectors(k,order) tau:of_rows(k) c:general(m,n) work:vector(0) info:index",
   "C INFO", kApplyWork, "", "other", "k order"},
  {"?gels", "trans m n nrhs a lda b ldb work lwork info",
   "a:general_dominant(m,n) b:general(most,nrhs) work:vector(0) info:index", "A B INFO",
   "2 most least least + -2/3 least least least + 4 m n nrhs + -1 least least nrhs", "", "least widest"},

  {"ssytrd dsytrd chetrd zhetrd", "uplo n a lda d e tau work lwork info",
   "a:hermitian(n,n) d:real(n) e:real(n-1) tau:vector(n-1) work:vector(0) info:index",
   "A D E TAU INFO", "4/3 n n n"},
  {"?gebrd", "m n a lda d e tauq taup work lwork info",
   "a:general(m,n) d:real(least) e:real(least-1) tauq:vector(least) taup:vector(least) work:vector(0) info:index",
   "A D E TAUQ TAUP INFO", "4 most least least + -4/3 least least least", "", "most"},
  {"sormbr dormbr cunmbr zunmbr", "vect side trans m n k a lda tau c ldc work lwork info",
   "a:general_reflectors(br_m,br_n) tau:of_lines(lines) c:general(m,n) work:vector(0) info:index",
   "C INFO", "4 m n lines + -2 other lines lines", "", "other"},
  {"?lange", "norm m n a lda work", "a:general(m,n) work:real(m) r:real", "R", "m n"},
  {"slansy dlansy clanhe zlanhe", "norm uplo n a lda work", "a:hermitian(n,n) work:real(n) r:real", "R", "n n"},
  {"?larfb", "side trans direct storev m n k v ldv t ldt c ldc work ldwork",
   "v:general_reflectors(v_m,v_n) t:general_dominant(k,k) c:general(m,n) work:general(other,k)",
   "C", "4 m n k + -1 other k k", "", "", "k order"},
  {"?lasr", "side pivot direct m n c s a lda", "c:real_cosines(order-1) s:real_sines(order-1) a:general(m,n)",
   "A", "6 other order-1"},
};
// clang-format on

}  // namespace

std::span<const Entry> lapack_table() { return kTable; }

Index shift_of_reflectors(const Call& call) {
  if (!call.routine->has("vect")) return 0;
  return call.size("order") < call.get("k") + (call.get("vect") == 'P' ? 1 : 0) ? 1 : 0;
}

Index least_lwork(const Call& call) {
  Index sum = 0;
  for (const std::string_view size : split(call.routine->lwork))
    sum += std::clamp<Index>(call.size(size), 0, INT_MAX);
  return std::max<Index>(sum, 1);
}

std::string obstacle_in_lapack(const Call& call) {
  const Routine& routine = *call.routine;
  const auto sizes = split(routine.ascending);
  for (std::size_t at = 1; at < sizes.size(); ++at)
    if (call.size(sizes[at - 1]) > call.size(sizes[at]))
      return std::string(sizes[at]) + " is below " + std::string(sizes[at - 1]);
  // Of the two transposes, a product of reflectors takes only the one that inverts it.
  const Index trans = call.get("trans");
  const bool is_wrong_transpose = routine.element.is_complex ? trans == 'T' && routine.has("work")
                                                             : trans == 'C' && routine.has("lwork");
  if (trans == 'R' || is_wrong_transpose) return "invalid trans";
  if (routine.has("lwork") && call.get("lwork") < least_lwork(call)) return "lwork is too small";
  if (call.get("incx", 1) == 0) return "incx is 0";
  // Libraries differ over whether they still factor the matrix.
  return call.get("nrhs", 1) == 0 ? "nrhs is 0" : "";
}

}  // namespace kerf::bench
