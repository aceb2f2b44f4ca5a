#include "check.h"

#include <cfloat>

#include "text.h"

namespace kerf::bench {
namespace {

// The products spent on a sample, and the fewest elements in one.
constexpr double kSampleWork = 4e4, kLeastSample = 16;
// Rounding errors in a sum of terms with random signs stay well below this many units of the sum of
// their magnitudes.
constexpr double kRoundingUnits = 32;

double magnitude(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

}  // namespace

Outcome::Outcome(const Operands& operands, const std::byte* memory) : operands_(operands) {
  // With nothing to do, libraries may or may not apply beta.
  for (const char* size : {"m", "n", "rows", "cols", "batch_size"})
    if (operands.call.get(size, 1) == 0) return;
  for (const Operand& array : operands.arrays) {
    if (!array.is_output) continue;
    Operand& dense = outputs_.emplace_back(array);
    dense.start = Index(saved_.size());
    dense.ld = dense.least_ld();
    dense.stride = dense.extent();
    saved_.resize(dense.start + (dense.copies * dense.stride * dense.element.bytes() + 7) / 8 * 8);
    array.for_each_stored([&](Index copy, Index i, Index j) {
      store(load(memory + array.byte_of(copy, i, j), array.element),
            &saved_[dense.byte_of(copy, i, j)], array.element);
    });
  }
  for (const std::string_view equation : split(operands.call.routine->formula, ";")) {
    std::vector<Term>& terms = equations_.emplace_back();
    for (const std::string_view side : split(equation, "=")) {
      for (Term& term : terms) term.scale = -term.scale;
      for (const std::string_view term : split(side, "+")) terms.push_back(read_term(term));
    }
  }
}

Outcome::Term Outcome::read_term(std::string_view text) const {
  Term term;
  for (const std::string_view word : split(text)) {
    std::string name(word.substr(0, word.find_first_of("'^")));
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    const Factor factor{operands_.find(name), std::isupper(word[0]) != 0,
                        name.size() != word.size(), word.ends_with('^')};
    if (factor.matrix != nullptr && !factor.matrix->is_number) {
      term.factors.push_back(factor);
    } else {
      const Number value = scalar_named(name, factor.is_new);
      term.scale *= factor.is_conjugated ? std::conj(value) : value;
    }
  }
  if (operands_.call.get("side") == 'R') std::ranges::reverse(term.factors);
  return term;
}

Number Outcome::scalar_named(const std::string& name, bool is_new) const {
  if (name == "1") return 1;
  if (name == "|z|") return magnitude(scalar_named("z", false));
  if (const Operand* number = operands_.find(name)) return stored(*number, is_new, {});
  if (name != "sum" && name != "largest" && name != "smallest" && name != "chosen")
    return scalar_value(operands_.call, name, Purpose::kCheck);
  const Operand& x = *operands_.find("x");
  const double index = stored(*operands_.find("r"), true, {}).real();
  double sum = 0, largest = 0, smallest = x.columns > 0 ? INFINITY : 0, chosen = 0;
  for (Index j = 0; j < x.columns; ++j) {
    const double size = magnitude(stored(x, false, {0, 0, j}));
    sum += size;
    largest = std::max(largest, size);
    smallest = std::min(smallest, size);
    if (double(j) == index) chosen = size;
  }
  return name == "sum" ? sum : name == "largest" ? largest : name == "smallest" ? smallest : chosen;
}

Number Outcome::stored(const Operand& array, bool is_new, Place place) const {
  if (!is_new) return initial_value(array, place.copy, place.i, place.j, Purpose::kCheck);
  const Operand& dense = *std::ranges::find(outputs_, array.name, &Operand::name);
  return load(&saved_[dense.byte_of(place.copy, place.i, place.j)], dense.element);
}

Number Outcome::element(const Factor& factor, Place place) const {
  const Operand& matrix = *factor.matrix;
  auto& [copy, i, j] = place;
  const Call& call = operands_.call;
  if (matrix.is("offsets"))
    return stored(matrix, false,
                  {0, 0,
                   call.get("offsetc") == 'C'   ? i
                   : call.get("offsetc") == 'R' ? j
                                                : 0});
  bool conjugated = matrix.is_conjugated != factor.is_conjugated;
  if (matrix.is_transposed != factor.is_transposed) std::swap(i, j);
  if (matrix.is_reversed) j = matrix.columns - 1 - j;
  if (matrix.is_triangle && !matrix.holds(i, j) && !matrix.is("triangular")) {
    std::swap(i, j);
    conjugated = conjugated != matrix.is("hermitian");
  }
  if (!matrix.holds(i, j)) return 0;
  if (matrix.is_triangle && i == j && operands_.call.get("diag") == 'U') return 1;
  Number value = stored(matrix, factor.is_new, place);
  if (matrix.element.bytes() == 1) value += double(call.get(matrix.name == "a" ? "ao" : "bo"));
  return conjugated ? std::conj(value) : value;
}

std::string Outcome::fault_at(Place place) const {
  if (outputs_.empty()) return "";
  const Operand& output = *operands_.find(outputs_[0].name);
  const bool is_used = output.holds(place.i, place.j);
  if (!is_used && !output.is_packed && stored(output, true, place) != stored(output, false, place))
    return "it writes outside the triangle";
  if (!is_used) return "";
  auto [copy, i, j] = place;
  if (output.is_reversed) j = output.columns - 1 - j;
  if (output.is_transposed) std::swap(i, j);

  for (const std::vector<Term>& equation : equations_) {
    Number residual = 0;
    double allowance = 0;
    for (const auto& [scale, factors] : equation) {
      Number sum = 0;
      double size = 0;
      Index depth = 1;
      if (factors.size() == 2) {
        const Operand& first = *factors[0].matrix;
        depth = first.is_transposed != factors[0].is_transposed ? first.rows : first.columns;
      }
      for (Index p = 0; p < depth; ++p) {
        const Number product = factors.empty()       ? 1
                               : factors.size() == 1 ? element(factors[0], {copy, i, j})
                                                     : element(factors[0], {copy, i, p}) *
                                                           element(factors[1], {copy, p, j});
        sum += product;
        size += magnitude(product);
      }
      // Where the terms share a sign, as in a norm, errors can grow with their number.
      const double terms = double(factors.empty() && output.name == "r" && !output.is("index")
                                      ? operands_.call.get("n")
                                      : depth);
      const double coherent = size == 0 ? 0 : terms * std::norm(sum) / size;
      residual += scale * sum;
      allowance += magnitude(scale) * (kRoundingUnits * size + coherent);
    }
    allowance *= operands_.call.routine->element.is_double ? DBL_EPSILON : FLT_EPSILON;
    // Sums of integers are exact, but a library may scale each term apart, and in float.
    if (output.element.is_integer()) allowance = 1 + allowance / kRoundingUnits;
    if (output.element.narrow == Element::kBfloat16) allowance += 0x1p-9;
    if (!std::isfinite(allowance) || !(std::abs(residual) <= allowance))
      return format("element (%ld, %ld) is off by %.2g, where rounding explains %.2g", i, j,
                    std::abs(residual), allowance);
  }
  return "";
}

std::string Outcome::fault_in_sample() const {
  if (outputs_.empty()) return "";
  const Operand& output = outputs_[0];
  const Index area = output.rows * output.columns, all = area * output.copies;
  const double affordable = kSampleWork / std::max(1.0, operands_.call.flops()) * double(all);
  const Index count = std::min(all, Index(std::max(kLeastSample, affordable)));
  for (Index taken = 0; taken < count; ++taken) {
    // From the last element backwards, by steps that a large prime spreads over rows and columns.
    const Index at = all - 1 - taken * 2'147'483'647 % all;
    std::string fault = fault_at({at / area, at % output.rows, at % area / output.rows});
    if (!fault.empty()) return fault;
  }
  return "";
}

Outcome::Place Outcome::furthest_from(const Outcome& other) const {
  Place furthest;
  double distance = 0;
  for (const Operand& output : outputs_)
    output.for_each_stored([&](Index copy, Index i, Index j) {
      const Index byte = output.byte_of(copy, i, j);
      const double here = magnitude(load(&saved_[byte], output.element) -
                                    load(&other.saved_[byte], output.element));
      if (here <= distance) return;
      distance = std::isnan(here) ? HUGE_VAL : here;
      // The formula is judged at places in the first output, which may run the other way.
      const bool opposed = output.is_reversed != outputs_[0].is_reversed;
      furthest = {copy, i, opposed ? output.columns - 1 - j : j};
    });
  return furthest;
}

}  // namespace kerf::bench
