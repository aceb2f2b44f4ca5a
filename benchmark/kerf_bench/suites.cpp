// The named suites.
#include "cases.h"
#include "text.h"

namespace kerf::bench {
namespace {

// In each shape, n takes each value. Any other argument follows the sizes, as name=value.
struct Sweep {
  std::string_view suite, shapes, values;
};

constexpr char kCurve[] = "2 3 4 6 8 12 16 24 32 48 64 96 128 192 256 384 512 768 1024 1536 2048";
constexpr Sweep kSweeps[] = {
    {"quick", "dgemm NN n×n×n, sgemm NN n×n×n", "4 16 64 256 512"},
    {"quick", "dgemm NN 8×n×n, dtrsm LLNN n×n, dsyrk LN n×n, dgemv N n×n", "16 64 512"},
    {"quick", "ddot n, daxpy n", "100 10000 1000000"},
    {"dgemm", "dgemm NN n×n×n", kCurve},
    {"sgemm", "sgemm NN n×n×n", kCurve},
    {"small", "dgemm NN n×n×n, dgemm NT n×n×n, dgemm TN n×n×n, sgemm NN n×n×n, zgemm NN n×n×n",
     "2 3 4 5 7 8 12 16 23 32 48 64"},
    {"skinny",
     "dgemm NN 4×n×n, dgemm NN n×4×n, dgemm NN n×n×4, dgemm TN 16×16×n, dgemm NN n×16×16, "
     "sgemm TN n×16×n",
     "64 128 256 512 1024 2048"},
    {"large", "dgemm NN n×n×n, dgemm TN n×n×n, dgemm NT n×n×256, sgemm NN n×n×n, sgemm NT n×n×n",
     "256 500 1000 2000"},
    {"batch",
     "dgemm_batch_strided NN n×n×n batch_size=200, sgemm_batch_strided NT n×n×n batch_size=200",
     "4 8 16 23 32 64 100"},
    {"inference",
     "sgemm_compute PN 2304×n×768, gemm_bf16bf16f32_compute PN 2304×n×768, "
     "gemm_s8u8s32_compute PNF 2304×n×768, gemm_bf16bf16f32 TN 2304×n×768, "
     "gemm_f16f16f32 TN 2304×n×768, gemm_s8u8s32 TNF 2304×n×768",
     "1 2 4 8 16 32 64 128 256"},
    {"level3",
     "dsymm LL n×n, dsyrk LN n×n, dsyr2k LN n×n, dtrmm LLNN n×n, dtrsm LLNN n×n, "
     "dtrsm RUNN n×n, zgemm NN n×n×n, zherk LN n×n",
     "8 32 128 512 1024"},
    {"level2",
     "dgemv N n×n, dgemv T n×n, sgemv N n×n, zgemv C n×n, dger n×n, dsymv L n, "
     "dtrmv LNN n, dtrsv LNN n",
     "8 32 128 512 2048"},
    {"level1", "ddot n, sdot n, daxpy n, dscal n, dnrm2 n, dasum n, idamax n, drot n",
     "16 256 4096 65536 1048576"},
    {"corners",
     "ddot n incx=2 incy=3, daxpy n incx=2 incy=2, dnrm2 n incx=3, idamax n incx=2, "
     "dgbmv N n×n kl=2 ku=3, dsbmv L n×16, dtbsv UNN n×4, dspmv U n, dtpsv LNN n, "
     "zgemm CN 21×2×n, dtrsm LLNU 4×n",
     "30 200 1000"},
    {"edges",
     "sgemv T 3×n, dgemv N 2×n, zgemv T n×3, dger 3×n, sgemm NN 3×n×3, dgemm NN n×2×4, "
     "dgemm NT 3×3×n, dsyrk LN 3×n, dtrsm LUNN 3×n, strsm RLTN n×6, ztrmm RLNN n×2",
     "300 5000 100000"},
    {"edges", "zsymm LL n×3, dsymm RU 2×n, zgemm NN n×n×1", "20 150 1000"},
    {"lapack",
     "dgetrf n×n, dgesv n×1, dgetri n, dpotrf L n, dposv U n×1, dpotri L n, dtrtri UN n, "
     "dgeqrf n×n, dorgqr n×n×n, dormqr LT n×n×n, dsytrd L n, dgebrd n×n, "
     "sgetrf n×n, zgetrf n×n, zpotrf L n, zgeqrf n×n",
     "3 8 32 100 500"},
    {"lapack", "dgetrf n×n, dpotrf L n, dgeqrf n×n", "1000 2000"},
    {"lapack", "dgeqrf n×32, dgels N n×32×1, dgetrs N 100×n", "100 1000 10000"},
    {"spectral",
     "dsyevd VL n, dsyevd NL n, dsyev VU n, dsyevr VAL n, dsyevr VIL n iu=3, dsygvd VL n, ssyevd "
     "VL n, "
     "zheevd VL n, dgesdd S n×n, dgesdd N n×n, dgesvd SS n×n, sgesdd S n×n, zgesdd S n×n, dgelsd "
     "n×n×1",
     "3 8 32 100 500"},
    {"spectral", "dgesdd S n×50, dgesdd S 50×n, dgelsd n×50×1", "200 5000"},
    {"solvers",
     "dsytrf L n, dsytrf U n, dsysv U n×1, dsytrs U n×n, dsytri U n, dsycon U n, ssytrf L n, "
     "zsytrf U n, zhetrf L n, zhetri U n, dgeqp3 n×n, sgeqp3 n×n, zgeqp3 n×n, dgelsy n×n×1, "
     "dgecon O n, zgecon O n, dpocon U n, dtrcon OUN n",
     "3 8 32 100 500"},
    {"solvers", "dsytrf L n, dgeqp3 n×n, dgecon O n", "1500"},
    {"solvers", "dgeqp3 n×50, dgeqp3 50×n, dgelsy n×50×1, dgelsy 50×n×1", "200 5000"},
};

}  // namespace

Case case_of(std::string_view shape, Index n) {
  const auto words = split(shape, " ×");
  Case made{{find_routine(words[0])}};
  Call& call = made.call;
  call.is_fortran = call.routine->is_lapack;
  made.series = shape.substr(shape.find_first_not_of(' '));
  made.size = double(n);
  std::size_t next_flag = 0, next_size = std::isupper(words[1][0]) != 0 ? 2 : 1;
  for (const Parameter& parameter : call.routine->parameters) {
    Index& value = call.values.emplace_back(parameter.kind == Parameter::kArray ? 0 : 1);
    if (parameter.kind == Parameter::kFlag)
      value = parameter.name == "layout" ? 'C' : static_cast<unsigned char>(words[1][next_flag++]);
    if (parameter.kind == Parameter::kInteger &&
        (parameter.name.size() == 1 || parameter.name == "nrhs"))
      value = parse_number<Index>(words[next_size++]).value_or(n);
    // A scaling by 1 would do nothing.
    if (parameter.kind == Parameter::kScalar && !call.routine->has("layout")) value = kAnyScalar;
  }
  for (const char* offset : {"ao", "bo"}) call.set(offset, 0);
  for (const std::string_view word : words)
    if (const auto setting = split(word, "="); setting.size() == 2)
      call.set(setting[0], std::stol(std::string(setting[1])));
  fit_leading_dimensions(call);
  const Index rows = call.get("m"), columns = call.get("n"), depth = call.get("k");
  call.set("stridea", rows * depth);
  call.set("strideb", depth * columns);
  call.set("stridec", rows * columns);
  return made;
}

std::string suite_names() {
  std::string names;
  for (const Sweep& sweep : kSweeps)
    if (!names.ends_with(sweep.suite)) (names += names.empty() ? "" : ", ") += sweep.suite;
  return names;
}

std::vector<Case> suite_cases(const std::string& name) {
  std::vector<Case> cases;
  for (const Sweep& sweep : kSweeps) {
    if (sweep.suite != name) continue;
    for (const std::string_view shape : split(sweep.shapes, ","))
      for (const std::string_view value : split(sweep.values))
        cases.push_back(case_of(shape, std::stol(std::string(value))));
  }
  if (cases.empty()) fail("there is no suite '" + name + "'; there are " + suite_names());
  return cases;
}

}  // namespace kerf::bench
