// Judges what a library's LAPACK routine left in the operands' memory.
#include <cfloat>
#include <cstring>

#include "../text.h"
#include "equations.h"
#include "lapack.h"

namespace kerf::bench {
namespace {

Array array_at(const Operand& operand, const std::byte* base) {
  return {operand.rows, operand.columns, [&operand, base](Index i, Index j) {
            return load(base + operand.byte_of(0, i, j), operand.element);
          }};
}

// Whether all that the routine may not write is as it was.
bool is_kept(const Operands& operands, const Operand& array, const std::byte* memory) {
  const bool gets_vectors =
      array.name == "a" && operands.call.get("jobz") == 'V' && operands.find("z") == nullptr;
  if (array.name.ends_with("work") || (array.is_output && !array.is_triangle) || gets_vectors)
    return true;
  const bool has_unit_diagonal = operands.call.get("diag") == 'U';
  bool is_same = true;
  array.for_each_stored([&](Index /*copy*/, Index i, Index j) {
    if (array.is_output && array.holds(i, j) && !(i == j && has_unit_diagonal)) return;
    const std::byte* now = memory + array.byte_of(0, i, j);
    is_same = is_same && std::memcmp(now, now + operands.originals, array.element.bytes()) == 0;
  });
  return is_same;
}

}  // namespace

std::string fault_in_lapack(const Operands& operands, const std::byte* memory) {
  const Routine& routine = *operands.call.routine;
  Arrays arrays;
  for (const Operand& array : operands.arrays) {
    arrays[std::string(array.name)] = array_at(array, memory + operands.originals);
    arrays[in_capitals(array.name)] = array_at(array, memory);
  }
  if (routine.has("anorm"))
    arrays["anorm"] = {
        1, 1, [&](Index, Index) { return scalar_value(operands.call, "anorm", Purpose::kCheck); }};
  if (routine.has("info"))
    if (const Number info = arrays["INFO"].elements(0, 0); info != 0.0)
      return format("info is %.0f", info.real());
  for (const Operand& array : operands.arrays)
    if (!is_kept(operands, array, memory))
      return array.is_output ? "it writes outside the triangle"
                             : "it changes its input " + std::string(array.name);
  return fault_in_equations(routine.name.substr(1), operands.call, arrays,
                            routine.element.is_double ? DBL_EPSILON : FLT_EPSILON);
}

}  // namespace kerf::bench
