// kerf-bench's table of routines, against the real library: binding, checking and repeating.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <set>

#include "kerf_bench/binding.h"
#include "kerf_bench/cases.h"
#include "kerf_bench/check.h"
#include "kerf_bench/text.h"

namespace kerf::bench {
namespace {

Call call_of(std::string_view line) { return parse_call(split(line)).call; }

// Small and awkward, with every combination of the flags.
std::vector<Call> calls_of(const Routine& routine) {
  const std::map<std::string_view, Index> integers = {
      {"m", 5},        {"n", 7},        {"k", 3},         {"kl", 1},    {"ku", 2},
      {"rows", 4},     {"cols", 6},     {"incx", 2},      {"incy", -3}, {"stridea", 0},
      {"strideb", 90}, {"stridec", 99}, {"batch_size", 3}};
  std::vector<Call> calls{{&routine}};
  for (const Parameter& parameter : routine.parameters) {
    std::vector<Index> choices(parameter.letters.begin(), parameter.letters.end());
    if (routine.name.ends_with("compute") && parameter.name.starts_with("trans"))
      choices.push_back(kPackedFlag);
    if (choices.empty())
      choices = {integers.contains(parameter.name) ? integers.at(parameter.name) : kAnyScalar};
    for (const Call& start : std::exchange(calls, {}))
      for (const Index choice : choices) calls.emplace_back(start).values.push_back(choice);
  }
  for (Call& call : calls) fit_leading_dimensions(call, 2);
  std::erase_if(calls, [](const Call& call) { return !obstacle_to(call).empty(); });
  return calls;
}

struct Trial {
  Trial(const char* library, const Call& call, Purpose purpose)
      : operands(call),
        memory(operands.bytes),
        binding(dlopen(library, RTLD_LAZY), operands, (fill(operands, data(), purpose), data()),
                purpose) {}

  std::byte* data() { return memory.data(); }
  Outcome outcome() { return {operands, data()}; }
  void add_to(const Operand& array, Outcome::Place place, double error) {
    std::byte* address = data() + array.byte_of(place.copy, place.i, place.j);
    store(load(address, array.element) + error, address, array.element);
  }

  Operands operands;
  std::vector<std::byte> memory;
  Binding binding;
};

TEST(Check, PassesEveryRoutineUnderBothNamesAndCatchesASmallErrorInEachOutput) {
  for (const Routine& routine : all_routines()) {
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
          const double error = array.is("index") ? 1 : 0.002;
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
    trial.binding.repeat(kSteadyCalls / 8);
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
  for (const char* feature : {" row ", " TN ", " lda=", " incx=-", " offset=", " beta=0", "\nz"})
    EXPECT_NE(first.find(feature), first.npos) << feature;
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
