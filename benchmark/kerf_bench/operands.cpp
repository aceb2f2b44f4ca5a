#include "operands.h"

#include <unistd.h>

#include <climits>

#include "lapack/lapack.h"
#include "text.h"

namespace kerf::bench {
namespace {

constexpr Index kPage = 4096;
// Arrays that began at one offset in their pages would fight over the same cache sets.
constexpr Index kStagger = 9 * 64;

void shape_matrix(Operand& matrix, const Call& call, const OperandForm& form) {
  const Index flag = form.arguments.size() > 2 ? call.get(form.arguments[2]) : 'N';
  const bool by_rows = call.get("layout") == 'R';
  matrix.is_transposed = by_rows != (flag == 'T' || flag == 'C');
  matrix.is_conjugated = flag == 'C' || flag == 'R';
  matrix.rows = call.size(form.arguments[matrix.is_transposed ? 1 : 0]);
  matrix.columns = call.size(form.arguments[matrix.is_transposed ? 0 : 1]);
  matrix.is_band = form.structure.ends_with("band");
  matrix.is_packed = form.structure.ends_with("packed");
  matrix.is_triangle = !matrix.is("general");
  const Index order = std::max(matrix.rows, matrix.columns);
  matrix.below = matrix.is_band ? call.get("kl", call.get("k")) : order;
  matrix.above = matrix.is_band ? call.get("ku", call.get("k")) : order;
  if (matrix.is_triangle) (call.get("uplo") == 'L' ? matrix.above : matrix.below) = 0;
  if (by_rows) std::swap(matrix.below, matrix.above);
  // The leading dimension of a packed operand means nothing.
  if (flag != kPackedFlag && !matrix.is_packed)
    matrix.ld_name = call.routine->has("ld") ? "ld" : "ld" + std::string(form.name);
  matrix.ld = call.get(matrix.ld_name, matrix.least_ld());
  matrix.copies = call.get("batch_size", 1);
  matrix.stride = call.get("stride" + std::string(form.name), matrix.extent());
}

Operand operand_of(const Call& call, const OperandForm& form) {
  Operand operand{form.name, form.structure, call.routine->element};
  if (operand.is("real") || operand.is("index")) operand.element.is_complex = false;
  if (operand.is("double") || operand.is("index")) operand.element.is_double = true;
  if (form.narrow != Element::kNone) operand.element = {.narrow = form.narrow};
  // The signed bytes are A's in a column-major call, and B's in a row-major one.
  const bool is_a = form.name == "a" || call.get("identifier") == 'A';
  if (form.narrow == Element::kInt8 && is_a != (call.get("layout") == 'C'))
    operand.element.narrow = Element::kUint8;
  operand.is_output = form.name == "r" ||
                      std::ranges::count(split(call.routine->formula), in_capitals(form.name)) != 0;
  operand.is_number = form.arguments.empty();
  if (form.arguments.size() == 1) {
    const Index increment = call.get("inc" + std::string(form.name), 1);
    operand.columns = operand.above = call.size(form.arguments[0]);
    operand.is_transposed = true;
    operand.is_reversed = increment < 0;
    operand.ld = std::abs(increment);
  } else if (form.arguments.size() > 1) {
    shape_matrix(operand, call, form);
  }
  return operand;
}

std::string obstacle_in_arguments(const Call& call) {
  const Routine& routine = *call.routine;
  for (const Parameter& parameter : routine.parameters) {
    const Index value = call.get(parameter.name);
    const std::string name(parameter.name);
    if (parameter.kind == Parameter::kFlag && value == kInvalidFlag) return "invalid " + name;
    if (parameter.kind != Parameter::kInteger) continue;
    if (value > INT_MAX || value < -INT_MAX) return name + " needs more than 32 bits";
    if (name == "ao" || name == "bo") {
      if (value < INT8_MIN || value > INT8_MAX) return name + " needs more than 8 bits";
    } else if (!name.starts_with("inc") && value < 0)
      return "negative " + name;
  }
  if (routine.is_lapack) return obstacle_in_lapack(call);
  // Libraries differ over a lone vector that does not run forwards.
  if (!routine.has("layout") && !routine.has("incy") && call.get("incx", 1) < 1)
    return "incx is below 1";
  if (routine.element.is_complex && routine.name.ends_with('k') && call.get("trans") != 'N' &&
      call.get("trans") != (routine.name[1] == 'h' ? 'C' : 'T'))
    return "invalid trans";
  return "";
}

std::string obstacle_in(const Operand& array, const Call& call) {
  if (array.is("vector") && array.ld == 0 && (array.is_output || call.routine->has("layout")))
    return "inc" + std::string(array.name) + " is 0";
  if (!array.ld_name.empty() && array.ld < array.least_ld()) return array.ld_name + " is too small";
  const Index last = array.ld * (array.columns - 1) + array.rows;
  const bool stacked =
      array.stride >= array.rows && array.stride * (array.copies - 1) + array.rows <= array.ld;
  if (array.is_output && array.copies > 1 && array.stride < last && !stacked)
    return "the results overlap";
  return "";
}

}  // namespace

// A spare page at each end forgives a small over-read, as the heap would.
Operands::Operands(Call of, Index misalignment) : call(std::move(of)), bytes(kPage) {
  for (const OperandForm& form : call.routine->operands) {
    Operand array = operand_of(call, form);
    // An output that is no parameter takes the place of the input.
    const bool in_place = !call.routine->has(form.name) && form.name != "r";
    array.start =
        in_place ? arrays[0].start : bytes + kStagger * Index(arrays.size()) + misalignment;
    // In floating point, as the sizes in a trace could overflow any integer.
    const double elements = double(array.stride) * double(std::max<Index>(array.copies - 1, 0)) +
                            double(array.extent());
    const auto size = Index(std::min(elements * double(array.element.bytes()), 0x1p56));
    bytes = std::max(bytes, (array.start + size) / kPage * kPage + kPage);
    arrays.push_back(array);
  }
  bytes += kPage;
  if (call.routine->is_lapack) originals = bytes;
  bytes += originals;
}

const Operand* Operands::find(std::string_view name) const {
  const auto found = std::ranges::find(arrays, name, &Operand::name);
  return found == arrays.end() ? nullptr : &*found;
}

std::string obstacle_to(const Call& call) {
  if (call.routine->name.ends_with("get_size")) return "a size query";
  if (call.get("lwork") == -1 || call.get("lrwork") == -1 || call.get("liwork") == -1)
    return "a workspace query";
  if (call.routine->name.ends_with("batch")) return "its groups count instead";
  if (std::string obstacle = obstacle_in_arguments(call); !obstacle.empty()) return obstacle;
  const Operands operands(call);
  for (const Operand& array : operands.arrays)
    if (std::string obstacle = obstacle_in(array, call); !obstacle.empty()) return obstacle;
  // The check keeps two more copies of each output.
  static const Index room = sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE);
  return operands.bytes > room ? "it needs over a quarter of the memory" : "";
}

}  // namespace kerf::bench
