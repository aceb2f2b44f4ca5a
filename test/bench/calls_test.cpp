// kerf-bench's table of routines, against the real library: binding, checking and repeating.
#include <gtest/gtest.h>

#include <set>

#include "trial.h"

namespace kerf::bench {
namespace {

TEST(Check, PassesEveryRoutineUnderBothNamesAndCatchesASmallErrorInEachOutput) {
  for (const Routine& routine : all_routines()) {
    if (routine.is_lapack) continue;
    const std::vector<Call> calls = calls_of(routine);
    EXPECT_EQ(calls.empty(), routine.operands.empty()) << routine.name;
    for (Call call : calls)
      for (const bool is_fortran : {false, true}) {
        call.is_fortran = is_fortran;
        Trial trial(KERF_LIBRARY, call, Purpose::kCheck);
        ASSERT_TRUE(trial.binding.is_found()) << call.text();
        trial.binding.call_and_keep_result();
        ASSERT_EQ(trial.outcome().fault_in_sample(), "") << call.text();
        for (const Operand& array : trial.operands.arrays) {
          if (!array.is_output) continue;
          const double error = array.element.is_integer() ? 3
                               : array.is("index") || array.element.narrow != Element::kNone
                                   ? 1
                                   : 0.002;
          trial.add_to(array, {array.copies - 1}, error);
          ASSERT_NE(trial.outcome().fault_in_sample(), "") << array.name << ": " << call.text();
          trial.add_to(array, {array.copies - 1}, -error);
        }
      }
  }
}

TEST(Check, CatchesAWriteToTheOtherTriangle) {
  Trial trial(KERF_LIBRARY, call_of("dsyrk_ uplo=L trans=N n=4 k=2 alpha=1 lda=4 beta=1 ldc=4"),
              Purpose::kCheck);
  trial.binding.call_and_keep_result();
  trial.add_to(*trial.operands.find("c"), {0, 1, 2}, 1);
  EXPECT_EQ(trial.outcome().fault_in_sample(), "it writes outside the triangle");
}

TEST(Check, FindsOneBadElementThatTheSampleMisses) {
  const Call call =
      call_of("sgemm_ transa=N transb=N m=200 n=200 k=200 alpha=1 lda=200 ldb=200 beta=0 ldc=200");
  for (const double error : {0.01, HUGE_VAL, double(NAN)}) {
    Trial trial(KERF_LIBRARY, call, Purpose::kCheck);
    trial.binding.call_and_keep_result();
    const Outcome sound = trial.outcome();
    trial.add_to(*trial.operands.find("c"), {0, 77, 131}, error);
    const Outcome spoiled = trial.outcome();
    ASSERT_EQ(spoiled.fault_in_sample(), "");
    const Outcome::Place place = spoiled.furthest_from(sound);
    EXPECT_TRUE(spoiled.fault_at(place).starts_with("element (77, 131) is off")) << error;
    EXPECT_EQ(sound.fault_at(place), "");
  }
}

TEST(Binding, TurnsRowMajorCallsRoundForALibraryWithOnlyFortranNames) {
  for (const Routine& routine : all_routines())
    for (const Call& call : calls_of(routine)) {
      if (routine.is_lapack) break;
      Trial trial(FORTRAN_ONLY_LIBRARY, call, Purpose::kCheck);
      if (trial.binding.is_found()) {
        trial.binding.call_and_keep_result();
        ASSERT_EQ(trial.outcome().fault_in_sample(), "") << call.text();
      } else {
        const bool may_conjugate =
            call.get("layout") == 'R' && routine.element.is_complex && routine.has("incx");
        ASSERT_TRUE(may_conjugate || routine.name.find('_') != std::string::npos) << call.text();
      }
    }
}

TEST(TimingData, StaysNormalWhileARoutineIsRepeatedInPlace) {
  for (const char* name : {"sscal", "cscal", "saxpby", "srot", "srotm", "srotg", "srotmg", "strsv",
                           "stbmv", "stpsv", "strsm", "strmm", "sgemm", "simatcopy"}) {
    const Call call = calls_of(*find_routine(name)).front();
    Trial trial(KERF_LIBRARY, call, Purpose::kTiming);
    trial.binding.time(kSteadyCalls / 8);
    double largest = 0;
    for (const Operand& array : trial.operands.arrays)
      array.for_each_stored([&](Index copy, Index i, Index j) {
        const double size = std::abs(load(trial.data() + array.byte_of(copy, i, j), array.element));
        if (!array.is_output) return;
        EXPECT_TRUE(size > 1e-6 && size < 1e8) << size << " after " << call.text();
        largest = std::max(largest, size);
      });
    EXPECT_GT(largest, 0.1) << call.text();
  }
}

TEST(Call, ReadsBackFromItsOwnText) {
  for (const Routine& routine : all_routines())
    for (const Call& call : calls_of(routine)) ASSERT_EQ(call_of(call.text()).text(), call.text());
}

TEST(Call, CountsTheOperationsOfItsType) {
  EXPECT_EQ(call_of("zgemm_ transa=N transb=N m=2 n=3 k=5 alpha=1+0i lda=2 ldb=5 beta=0+0i ldc=2")
                .flops(),
            240);
  EXPECT_EQ(call_of("dtrsm_ side=R uplo=L transa=N diag=N m=2 n=3 alpha=1 lda=3 ldb=2").flops(),
            18);
  EXPECT_EQ(call_of("cblas_zdotc_sub_64 n=10 incx=1 incy=1").flops(), 80);
  EXPECT_DOUBLE_EQ(call_of("dgetrf_ m=30 n=30 lda=30").flops(), 18000);
  EXPECT_DOUBLE_EQ(call_of("zgeqrf_ m=10 n=3 lda=10 lwork=3").flops(), 4 * (180 - 18));
  EXPECT_EQ(call_of("zdscal_ n=10 alpha=3 incx=1").flops(), 20);
}

TEST(Call, IsNotReplayedWithoutAReason) {
  const std::pair<const char*, const char*> refusals[] = {
      {"dger_ m=4 n=2 alpha=1 incx=1 incy=1 lda=3", "lda is too small"},
      {"dger_ m=-4 n=2 alpha=1 incx=1 incy=1 lda=3", "negative m"},
      {"dger_ m=4 n=2 alpha=1 incx=0 incy=1 lda=4", "incx is 0"},
      {"dcopy_ n=4 incx=1 incy=0", "incy is 0"},
      {"dcopy_ n=4 incx=0 incy=1", ""},
      {"dscal_ n=4 alpha=2 incx=-1", "incx is below 1"},
      {"dspr_ uplo=123 n=2 alpha=1 incx=1", "invalid uplo"},
      {"zherk_ uplo=L trans=T n=2 k=2 alpha=1 lda=2 beta=1 ldc=2", "invalid trans"},
      {"dgeqrf_ m=4 n=2 lda=4 lwork=-1", "a workspace query"},
      {"dgeqrf_ m=4 n=2 lda=4 lwork=1", "lwork is too small"},
      {"dorgqr_ m=4 n=5 k=1 lda=4 lwork=9", "m is below n"},
      {"zgels_ trans=T m=4 n=2 nrhs=1 lda=4 ldb=4 lwork=9", "invalid trans"},
      {"zgetrs_ trans=T n=2 nrhs=1 lda=2 ldb=2", ""},
      {"dlaswp_ n=2 lda=3 k1=1 k2=4 incx=1", "lda is too small"},
      {"dlaswp_ n=2 lda=4 k1=1 k2=4 incx=-1", ""},
      {"ddot_64_ n=5000000000 incx=1 incy=1", "n needs more than 32 bits"},
      {"dger_ m=2147483647 n=2147483647 alpha=1 incx=1 incy=1 lda=2147483647",
       "it needs over a quarter of the memory"}};
  for (const auto& [line, reason] : refusals) EXPECT_EQ(obstacle_to(call_of(line)), reason) << line;
}

TEST(Fuzzer, VariesEverythingAndRepeatsForASeed) {
  const auto labels = [](std::uint64_t seed) {
    std::string all;
    for (const Case& one : fuzzed_cases(100, seed)) all += one.label() + "\n";
    return all;
  };
  const std::string first = labels(1);
  EXPECT_EQ(first, labels(1));
  EXPECT_NE(first, labels(2));
  for (const char* feature :
       {" row ", " TN ", " lda=", " incx=-", " offset=", " beta=0", "\nz", "trf_ "})
    EXPECT_NE(first.find(feature), first.npos) << feature;
}

TEST(Fuzzer, KeepsTheBlasCasesThatSavedRunsHave) {
  EXPECT_EQ(fuzzed_cases(49, 7).back().label(),
            "zgemm row CT 46x408x14 alpha=0.7 lda=54 ldb=22 ldc=416");
}

TEST(Suites, HaveValidCasesWithDistinctNames) {
  const std::string names = suite_names();
  for (const std::string_view name : split(names, ", ")) {
    std::set<std::string> labels;
    for (const Case& one : suite_cases(std::string(name))) {
      EXPECT_EQ(obstacle_to(one.call), "") << one.label();
      EXPECT_TRUE(labels.insert(one.label()).second) << one.label();
    }
  }
}

}  // namespace
}  // namespace kerf::bench
