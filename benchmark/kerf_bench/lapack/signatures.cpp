// LAPACK's routines, and which arguments they accept.
#include <climits>

#include "../text.h"
#include "lapack.h"

namespace kerf::bench {
namespace {

// As for the BLAS, but for these. inputs.cpp knows the structures.
//
// parameters  As in Fortran. Only a complex type has rwork and lrwork.
// formula     Only the outputs. Their equations are in equations.cpp, solvers.cpp and spectra.cpp.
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
constexpr char kLeastSquaresWork[] = "2 most least least + -2/3 least least least + 4 m n nrhs + -1 least least nrhs";
constexpr char kTriangle[] = "uplo n a lda info";
constexpr char kPosv[] = "uplo n nrhs a lda b ldb info";
constexpr char kSytrf[] = "uplo n a lda ipiv work lwork info";
constexpr char kSytrs[] = "uplo n nrhs a lda ipiv b ldb info";
constexpr char kSysv[] = "uplo n nrhs a lda ipiv b ldb work lwork info";
constexpr char kSytri[] = "uplo n a lda ipiv work info";
// An estimate of the condition usually takes five solves.
constexpr char kEstimateWork[] = "10 n n";
constexpr char kEigenWork[] = "4/3 n n n + 8/3 n n z_n";
constexpr char kSvdWork[] = "4 m n least + 2 m n left_vectors + 2 m n right_vectors";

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
   kLeastSquaresWork, "", "least widest"},

  {"?sytrf", kSytrf, "a:symmetric(n,n) ipiv:index(n) work:vector(0) info:index", "A IPIV INFO", "1/3 n n n"},
  {"- - chetrf zhetrf", kSytrf, "a:hermitian(n,n) ipiv:index(n) work:vector(0) info:index", "A IPIV INFO", "1/3 n n n"},
  {"?sytrs", kSytrs, "a:symmetric_ldlt(n,n) ipiv:index(n) b:general(n,nrhs) info:index", "B INFO", "2 n n nrhs"},
  {"- - chetrs zhetrs", kSytrs,
   "a:hermitian_ldlt(n,n) ipiv:index(n) b:general(n,nrhs) info:index", "B INFO", "2 n n nrhs"},
  {"?sysv", kSysv, "a:symmetric(n,n) ipiv:index(n) b:general(n,nrhs) work:vector(0) info:index",
   "A IPIV B INFO", "1/3 n n n + 2 n n nrhs"},
  {"- - chesv zhesv", kSysv, "a:hermitian(n,n) ipiv:index(n) b:general(n,nrhs) work:vector(0) info:index",
   "A IPIV B INFO", "1/3 n n n + 2 n n nrhs"},
  {"?sytri", kSytri, "a:symmetric_ldlt(n,n) ipiv:index(n) work:vector(2n) info:index", "A INFO", "2/3 n n n"},
  {"- - chetri zhetri", kSytri, "a:hermitian_ldlt(n,n) ipiv:index(n) work:vector(n) info:index", "A INFO", "2/3 n n n"},

  {"?geqp3", "m n a lda jpvt tau work lwork rwork info",
   "a:general(m,n) jpvt:index(n) tau:vector(least) work:vector(0) rwork:real(0) info:index",
   "A JPVT TAU INFO", kFactorWork},
  {"?gelsy", "m n nrhs a lda b ldb jpvt rcond.re rank work lwork rwork info",
   "a:general_dominant(m,n) b:general(most,nrhs) jpvt:index(n) rank:index work:vector(0) rwork:real(0) info:index",
   "A B JPVT RANK INFO", kLeastSquaresWork},

  {"sgecon dgecon", "norm n a lda anorm.re rcond work iwork info",
   "a:general_dominant(n,n) rcond:real work:vector(4n) iwork:index(n) info:index", "RCOND INFO", kEstimateWork},
  {"- - cgecon zgecon", "norm n a lda anorm.re rcond work rwork info",
   "a:general_dominant(n,n) rcond:real work:vector(2n) rwork:real(2n) info:index", "RCOND INFO", kEstimateWork},
  {"spocon dpocon", "uplo n a lda anorm.re rcond work iwork info",
   "a:cholesky_dominant(n,n) rcond:real work:vector(3n) iwork:index(n) info:index", "RCOND INFO", kEstimateWork},
  {"- - cpocon zpocon", "uplo n a lda anorm.re rcond work rwork info",
   "a:cholesky_dominant(n,n) rcond:real work:vector(2n) rwork:real(n) info:index", "RCOND INFO", kEstimateWork},
  {"strcon dtrcon", "norm uplo diag n a lda rcond work iwork info",
   "a:triangular_dominant(n,n) rcond:real work:vector(3n) iwork:index(n) info:index", "RCOND INFO", "5 n n"},
  {"- - ctrcon ztrcon", "norm uplo diag n a lda rcond work rwork info",
   "a:triangular_dominant(n,n) rcond:real work:vector(2n) rwork:real(n) info:index", "RCOND INFO", "5 n n"},
  {"ssycon dsycon", "uplo n a lda ipiv anorm.re rcond work iwork info",
   "a:symmetric_ldlt(n,n) ipiv:index(n) rcond:real work:vector(2n) iwork:index(n) info:index",
   "RCOND INFO", kEstimateWork},
  {"- - csycon zsycon", "uplo n a lda ipiv anorm.re rcond work info",
   "a:symmetric_ldlt(n,n) ipiv:index(n) rcond:real work:vector(2n) info:index", "RCOND INFO", kEstimateWork},
  {"- - checon zhecon", "uplo n a lda ipiv anorm.re rcond work info",
   "a:hermitian_ldlt(n,n) ipiv:index(n) rcond:real work:vector(2n) info:index", "RCOND INFO", kEstimateWork},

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

  {"ssyev dsyev cheev zheev", "jobz uplo n a lda w work lwork rwork info",
   "a:hermitian(n,n) w:real(n) work:vector(0) rwork:real(0) info:index", "A W INFO", kEigenWork},
  {"ssyevd dsyevd cheevd zheevd", "jobz uplo n a lda w work lwork rwork lrwork iwork liwork info",
   "a:hermitian(n,n) w:real(n) work:vector(0) rwork:real(0) iwork:index(0) info:index", "A W INFO", kEigenWork},
  {"ssyevr dsyevr cheevr zheevr",
   "jobz range uplo n a lda vl.re vu.re il iu abstol.re found w z ldz isuppz work lwork rwork lrwork iwork liwork info",
   "a:hermitian(n,n) found:index w:real(n) z:general(z_m,z_n) isuppz:index(supports) work:vector(0) rwork:real(0) "
   "iwork:index(0) info:index", "A FOUND W Z ISUPPZ INFO", kEigenWork},
  {"ssygvd dsygvd chegvd zhegvd", "itype jobz uplo n a lda b ldb w work lwork rwork lrwork iwork liwork info",
   "a:hermitian(n,n) b:hermitian_dominant(n,n) w:real(n) work:vector(0) rwork:real(0) iwork:index(0) info:index",
   "A B W INFO", "8/3 n n n + 11/3 n n z_n", "", "", "1 itype 3"},
  {"?gesvd", "jobu jobvt m n a lda sigma u ldu vt ldvt work lwork rwork info",
   "a:general(m,n) sigma:real(least) u:general(u_m,u_n) vt:general(vt_m,vt_n) work:vector(0) rwork:real(0) info:index",
   "A SIGMA U VT INFO", kSvdWork},
  {"?gesdd", "jobz m n a lda sigma u ldu vt ldvt work lwork rwork iwork info",
   "a:general(m,n) sigma:real(least) u:general(u_m,u_n) vt:general(vt_m,vt_n) work:vector(0) rwork:real(0) "
   "iwork:index(0) info:index", "A SIGMA U VT INFO", kSvdWork},
  {"?gelsd", "m n nrhs a lda b ldb sigma rcond.re rank work lwork rwork iwork info",
   "a:general_dominant(m,n) b:general(most,nrhs) sigma:real(least) rank:index work:vector(0) rwork:real(0) "
   "iwork:index(0) info:index", "A B SIGMA RANK INFO", "4 m n least + 4 m n nrhs"},
};
// clang-format on

// That of geqp3 or gelsy, which is no plain sum.
Index least_lwork_to_pivot(const Call& call) {
  const auto size = [&](const char* name) {
    return std::clamp<Index>(call.size(name), 0, INT_MAX);
  };
  const Index least = size("least");
  const bool is_complex = call.routine->element.is_complex;
  const Index to_factor = (is_complex ? 1 : 3) * size("n") + 1;
  if (!call.routine->has("nrhs")) return least == 0 ? 1 : to_factor;
  return least + std::max({to_factor, 2 * least, least + size("nrhs")});
}

}  // namespace

std::span<const Entry> lapack_table() { return kTable; }

Index shift_of_reflectors(const Call& call) {
  if (!call.routine->has("vect")) return 0;
  return call.size("order") < call.get("k") + (call.get("vect") == 'P' ? 1 : 0) ? 1 : 0;
}

std::optional<Index> spectral_size(const Call& call, std::string_view name) {
  const Index m = call.get("m"), n = call.get("n"), job = call.get("jobz");
  // gesdd's job O puts the larger factor in A.
  const Index left = call.get("jobu", job == 'O' && m < n ? 'S' : job);
  const Index right = call.get("jobvt", job == 'O' && m >= n ? 'S' : job);
  const auto vectors = [&](Index of, Index length) {
    return of == 'N' ? 0 : of == 'A' ? length : std::min(m, n);
  };
  const Index wanted = call.get("range") == 'I' ? call.get("iu") - call.get("il") + 1 : n;
  const std::pair<std::string_view, Index> sizes[] = {
      {"wanted", wanted},
      {"z_m", job == 'V' ? n : 0},
      {"z_n", job == 'V' ? wanted : 0},
      {"supports", 2 * n},
      {"left_job", left},
      {"right_job", right},
      {"left_vectors", vectors(left, m)},
      {"right_vectors", vectors(right, n)},
      {"u_m", left == 'A' || left == 'S' ? m : 0},
      {"u_n", left == 'O' ? 0 : vectors(left, m)},
      {"vt_m", right == 'O' ? 0 : vectors(right, n)},
      {"vt_n", right == 'A' || right == 'S' ? n : 0}};
  for (const auto& [known, size] : sizes)
    if (known == name) return size;
  return std::nullopt;
}

void forget_workspace(Call& call) {
  call.set("lwork", std::min(call.get("lwork"), least_lwork(call)));
  for (const char* name : {"lrwork", "liwork"}) call.set(name, std::min<Index>(call.get(name), 1));
}

Index least_lwork(const Call& call) {
  if (call.routine->has("jpvt")) return least_lwork_to_pivot(call);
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
  const Index norm = call.get("norm");
  if (routine.has("rcond") && (norm == 'M' || norm == 'F' || norm == 'E')) return "invalid norm";
  if (routine.has("lwork") && call.get("lwork") < least_lwork(call)) return "lwork is too small";
  if (call.get("jobu") == 'O' && call.get("jobvt") == 'O') return "jobu and jobvt are both O";
  const Index n = call.get("n"), first = call.get("il"), last = call.get("iu");
  if (call.get("range") == 'I' && (first < 1 || first > last || last > n))
    return "il and iu are out of range";
  if (call.get("incx", 1) == 0) return "incx is 0";
  // Libraries differ over whether they still factor the matrix.
  return call.get("nrhs", 1) == 0 ? "nrhs is 0" : "";
}

}  // namespace kerf::bench
