// Random valid calls: their routines, sizes, flags, layouts, strides, scalars and alignment.
#include "cases.h"
#include "dice.h"
#include "operands.h"

namespace kerf::bench {
namespace {

constexpr std::size_t kCasesPerLapack = 5;

// Half of the BLAS calls are gemm, as in most programs. The extensions, which many libraries lack,
// are left out.
const Routine& draw_routine(Dice& dice, bool is_lapack) {
  std::vector<const Routine*> routines;
  for (const Routine& routine : all_routines())
    if (routine.is_lapack == is_lapack && !routine.is_narrow()) routines.push_back(&routine);
  const bool wants_gemm = !is_lapack && dice.below(2) == 0;
  for (;;) {
    const Routine& routine = *routines[dice.below(Index(routines.size()))];
    const bool is_extension = routine.name.find("gemm") == 1 || routine.name.ends_with("axpby");
    if (wants_gemm ? routine.name.ends_with("gemm") : routine.has("n") && !is_extension)
      return routine;
  }
}

Index draw_value(Dice& dice, const Routine& routine, const Parameter& parameter) {
  const std::string_view name = parameter.name;
  const bool is_level1 = !routine.has("layout") && !routine.is_lapack;
  const bool is_level2 = routine.has("layout") && routine.has("incx");
  if (parameter.kind == Parameter::kArray) return 0;
  if (parameter.kind == Parameter::kFlag)
    return parameter.letters[dice.below(Index(parameter.letters.size()))];
  if (name == "beta") return dice.one_of({0, 1, kAnyScalar});
  if (parameter.kind == Parameter::kScalar)
    return is_level1 || routine.is_lapack ? kAnyScalar : dice.one_of({1, -1, kAnyScalar});
  if (name == "itype") return dice.one_of({1, 1, 2, 3});
  if (name.starts_with("inc")) return dice.one_of({1, 1, 1, 1, 2, 3, -1, -2});
  if (is_level2 && name.starts_with('k')) return dice.size(6) - 1;
  return dice.size(is_level1 ? 18 : is_level2 ? 11 : 9);
}

}  // namespace

std::vector<Case> fuzzed_cases(int count, std::uint64_t seed) {
  // With dice of their own, LAPACK's calls leave a seed's BLAS calls as saved runs have them.
  Dice blas_dice(seed), lapack_dice(~seed);
  std::vector<Case> cases;
  while (int(cases.size()) < count) {
    const bool is_lapack = (cases.size() + 1) % kCasesPerLapack == 0;
    Dice& dice = is_lapack ? lapack_dice : blas_dice;
    const Routine& routine = draw_routine(dice, is_lapack);
    Call call{&routine, is_lapack};
    for (const Parameter& parameter : routine.parameters)
      call.values.push_back(draw_value(dice, routine, parameter));
    if (call.get("k1") > call.get("k2")) call.set("k1", 1);
    fit_leading_dimensions(call, dice.one_of({0, 0, 1, 3, 8, 64}));
    const Index misalignment = dice.one_of({0, 0, 1, 2, 3}) * routine.element.bytes();
    if (obstacle_to(call).empty()) cases.push_back({call, misalignment});
  }
  return cases;
}

}  // namespace kerf::bench
