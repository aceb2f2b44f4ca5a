// kerf-bench's LAPACK routines. The reference, which shares no code with it, shows that its inputs
// are valid and its equations true.
#include "kerf_bench/lapack/lapack.h"

#include <gtest/gtest.h>

#include <cstring>

#include "trial.h"

namespace kerf::bench {
namespace {

// Every routine and flag, on each of these sizes that is valid for it.
std::vector<Call> lapack_calls(std::initializer_list<Integers> shapes) {
  std::vector<Call> all;
  for (const Routine& routine : all_routines()) {
    if (!routine.is_lapack) continue;
    const std::size_t before = all.size();
    for (const Integers& shape : shapes)
      for (const Call& call : calls_of(routine, shape)) all.push_back(call);
    EXPECT_GT(all.size(), before) << routine.name;
  }
  return all;
}

const Integers kWide{{"m", 5}, {"n", 7}}, kTall{{"m", 6}, {"n", 4}, {"incx", -1}};

std::string fault_of(Trial& trial) { return fault_in_lapack(trial.operands, trial.data()); }

bool is_unjudged_in_spectrum(const Call& call, const Operand& array, Index i, Index j) {
  const Routine& routine = *call.routine;
  const bool has_vectors = call.get("jobz") == 'V';
  // Of those in an interval, any number may be found.
  if (array.name == "isuppz" ||
      (call.get("range") == 'V' && array.name != "a" && array.name != "info"))
    return true;
  if (array.name == "w")
    return j >= call.size("wanted") ||
           (!has_vectors && (routine.has("itype") || call.get("range") == 'I'));
  if (array.name == "b") return routine.has("nrhs") && i >= call.get("n");
  if (array.name != "a") return false;
  if (routine.has("w")) return (!has_vectors || routine.has("z")) && array.holds(i, j);
  const Index least = call.size("least");
  return !(call.size("left_job") == 'O' && j < least) &&
         !(call.size("right_job") == 'O' && i < least);
}

// Whether the check is meant to pass over an element of an output.
bool is_unjudged(const Call& call, const Operand& array, Index i, Index j) {
  const Index m = call.get("m"), n = call.get("n"), least = std::min(m, n);
  if (call.routine->is_spectral()) return is_unjudged_in_spectrum(call, array, i, j);
  if (call.routine->name.ends_with("gebrd"))
    return array.name == (m >= n ? "taup" : "tauq") && j == least - 1;
  if (call.routine->name.ends_with("gelsy"))
    return array.name == "a" ? m < n || i > j : array.name == "b" && i >= n;
  if (!call.routine->name.ends_with("gels")) return false;
  if (array.name == "a") return m >= n ? i > j : i < j;
  return array.name == "b" && i >= (call.get("trans") == 'N' ? n : m);
}

TEST(Residuals, PassKerfInBothWidthsAndTheReference) {
  const Integers one{{"m", 1}, {"n", 1}, {"k", 1}, {"nrhs", 1}, {"k1", 1}, {"k2", 1}};
  const Integers no_rows{{"m", 0}, {"k", 0}, {"k2", 1}}, no_columns{{"n", 0}, {"k", 0}};
  for (const char* library : {REFERENCE_LAPACK, KERF_LIBRARY, WIDE_LIBRARY})
    for (const Call& call : lapack_calls({kWide, kTall, one, no_rows, no_columns})) {
      Trial trial(library, call, Purpose::kCheck);
      ASSERT_TRUE(trial.binding.is_found()) << library << ": " << call.text();
      trial.binding.call_and_keep_result();
      ASSERT_EQ(fault_of(trial), "") << library << ": " << call.text();
    }
}

TEST(Residuals, ALibraryMayLackAnyRoutine) {
  for (const Call& call : lapack_calls({kWide, kTall}))
    ASSERT_FALSE(Trial("libm.so.6", call, Purpose::kCheck).binding.is_found()) << call.text();
}

TEST(Residuals, AllowForTheirOwnSumsOverManyRightHandSides) {
  Trial trial(REFERENCE_LAPACK, call_of("dgetrs_ trans=N n=4 nrhs=100000 lda=4 ldb=4"),
              Purpose::kCheck);
  trial.binding.call_and_keep_result();
  EXPECT_EQ(fault_of(trial), "");
}

TEST(Residuals, CatchASmallErrorInAnyElementOfAnyArray) {
  for (const Call& call : lapack_calls({kWide, kTall})) {
    // The widest allowance, and the most parts.
    if (call.routine->name[0] != 'c') continue;
    Trial trial(REFERENCE_LAPACK, call, Purpose::kCheck);
    trial.binding.call_and_keep_result();
    for (const Operand& array : trial.operands.arrays)
      array.for_each_stored([&](Index /*copy*/, Index i, Index j) {
        if (array.name.ends_with("work") || is_unjudged(call, array, i, j)) return;
        std::byte* address = trial.data() + array.byte_of(0, i, j);
        const Number right = load(address, array.element);
        for (const double error : {array.is("index") ? 1 : 0.002, double(NAN)}) {
          store(right + error, address, array.element);
          EXPECT_NE(fault_of(trial), "")
              << array.name << "(" << i << ", " << j << ") + " << error << ": " << call.text();
        }
        store(right, address, array.element);
      });
  }
}

TEST(Residuals, CatchAnExactFactorizationThatDidNotPivot) {
  Trial trial(REFERENCE_LAPACK, call_of("dgetrf_ m=2 n=1 lda=2"), Purpose::kCheck);
  trial.binding.call_and_keep_result();
  const Operand &a = *trial.operands.find("a"), &ipiv = *trial.operands.find("ipiv");
  auto* column = reinterpret_cast<double*>(trial.data() + a.start);
  auto* pivot = reinterpret_cast<double*>(trial.data() + ipiv.start);
  *pivot = 3 - *pivot;
  column[0] *= column[1];
  column[1] = 1 / column[1];
  EXPECT_EQ(fault_of(trial), "a pivot is not the largest");
}

TEST(Residuals, CatchAnExactQrThatDidNotPivot) {
  Trial trial(REFERENCE_LAPACK, call_of("dgeqp3_ m=1 n=2 lda=1 lwork=7"), Purpose::kCheck);
  trial.binding.call_and_keep_result();
  for (const char* name : {"a", "jpvt"}) {
    auto* pair = reinterpret_cast<double*>(trial.data() + trial.operands.find(name)->start);
    std::swap(pair[0], pair[1]);
  }
  EXPECT_EQ(fault_of(trial), "a pivot is not the longest column");
}

TEST(Residuals, CatchAnEstimateOfTheOtherNorm) {
  Trial ones(REFERENCE_LAPACK, call_of("dgecon_ norm=O n=50 lda=50 anorm=3"), Purpose::kCheck);
  ones.binding.call_and_keep_result();
  ASSERT_EQ(fault_of(ones), "");
  ones.operands.call.set("norm", 'I');
  EXPECT_NE(fault_of(ones), "");
}

TEST(TimingData, IsPutBackBeforeEachCallOfLapack) {
  for (const Call& call : lapack_calls({kWide, kTall})) {
    if (call.routine->has("k1")) continue;
    Trial once(REFERENCE_LAPACK, call, Purpose::kTiming);
    once.binding.time(1);
    const std::vector<std::byte> expected = once.memory;
    EXPECT_GT(once.binding.time(2), 0);
    ASSERT_TRUE(once.memory == expected) << call.text();
  }
}

// Kerf reads KERF_VERBOSE once, so this takes a process of its own.
TEST(LapackTraceDeathTest, ReadsBackAsTheCallThatWasMade) {
  const auto compare = [] {
    setenv("KERF_VERBOSE", "1", 1);
    for (const Call& call : lapack_calls({kWide, kTall})) {
      testing::internal::CaptureStderr();
      Trial(KERF_LIBRARY, call, Purpose::kCheck).binding.call_and_keep_result();
      const std::string trace = testing::internal::GetCapturedStderr();
      const auto lines = split(trace, "\n");
      if (!lines.empty() &&
          call_of(lines.back().substr(std::strlen("kerf: "))).text() == call.text())
        continue;
      std::fprintf(stderr, "%s was traced as\n%s", call.text().c_str(), trace.c_str());
      return 1;
    }
    return 0;
  };
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(std::exit(compare()), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kerf::bench
