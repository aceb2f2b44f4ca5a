// Valid inputs, made with no library's help and in a time that is linear in their size.
#include "lapack.h"

namespace kerf::bench {
namespace {

// Each row is swapped with itself or a later one, as getrf does on a random matrix.
double pivot(const Operands& operands, Index position, double random) {
  const Index first = operands.call.get("k1", 1) - 1;
  const Index row = first + (position - first) / std::abs(operands.call.get("incx", 1));
  const double share = 2 * std::abs(random) - 1;
  return double(row + 1 + Index(share * double(operands.find("a")->rows - row)));
}

// Two in five rows of a factored symmetric matrix are in blocks of order 2, which begin at odd rows
// and at even ones. Returns the other row of this one's block, or else this one.
Index partner_of(Index row, Index order) {
  if (row % 5 == 1 && row + 1 < order) return row + 1;
  return row % 5 == 2 ? row - 1 : row;
}

// A block's inner row is swapped with itself, or with one that is eliminated later.
double symmetric_pivot(const Call& call, Index row) {
  const Index n = call.get("n"), partner = partner_of(row, n);
  const auto [first, last] = std::minmax(row, partner);
  const double share = 2 * std::abs(random_at(first + 1, {}).real()) - 1;
  const Index other = call.get("uplo") == 'L' ? last + Index(share * double(n - last))
                                              : Index(share * double(first + 1));
  return double(partner == row ? other + 1 : -other - 1);
}

// I - tau v v^ is unitary if tau (v^ v) is 1 more than a number of magnitude 1.
Number tau(const Operands& operands, const std::byte* memory, Index which) {
  const Operand& a = *operands.find("a");
  const bool by_rows = operands.find("tau")->is("of_rows") || operands.call.get("vect") == 'P';
  double squares = 1;
  for (Index at = which + 1 + shift_of_reflectors(operands.call);
       at < (by_rows ? a.columns : a.rows); ++at)
    squares += std::norm(
        load(memory + (by_rows ? a.byte_of(0, which, at) : a.byte_of(0, at, which)), a.element));
  return (1.0 + (a.element.is_complex ? Number(0.6, 0.8) : 1)) / squares;
}

Number matrix_element(const Operand& matrix, Index i, Index j, Number random) {
  const double root = std::sqrt(double(std::max(matrix.rows, matrix.columns)));
  // As below, but what outweighs the rest in a block of order 2 is off its diagonal.
  if (matrix.structure.ends_with("ldlt")) {
    if (i == j && matrix.is("hermitian")) random.imag(0);
    return j == partner_of(i, matrix.rows) ? 2.0 * random : random / (4 * root);
  }
  if (i == j && (matrix.is("hermitian") || matrix.is("cholesky")))
    return 2 * std::abs(random.real());
  // A random matrix has a norm of about 2 root. So the diagonal outweighs the rest, which makes it
  // definite and well conditioned, and yet the rest is large enough for its errors to show.
  if (matrix.structure.ends_with("dominant")) return i == j ? 2.0 * random : random / (4 * root);
  // The tail of a Householder vector is no longer than its head.
  return matrix.structure.ends_with("reflectors") ? random / (std::sqrt(2) * root) : random;
}

Number element(const Operands& operands, const std::byte* memory, const Operand& array, Index i,
               Index j) {
  const Number random = random_at(array.byte_of(0, i, j), array.element);
  if (!array.ld_name.empty()) return matrix_element(array, i, j, random);
  if (array.name == "jpvt") return 0;
  if (array.is_output || array.name.ends_with("work")) return random;
  if (array.name == "ipiv")
    return operands.call.routine->has("uplo") ? symmetric_pivot(operands.call, j)
                                              : pivot(operands, j, random.real());
  if (array.name == "tau") return tau(operands, memory, j);
  const double angle = random_at(j + 1, {}).real();
  return array.is("real_cosines") ? std::cos(angle) : std::sin(angle);
}

}  // namespace

void fill_for_lapack(const Operands& operands, std::byte* memory) {
  for (const Operand& array : operands.arrays)
    array.for_each_stored([&](Index /*copy*/, Index i, Index j) {
      const Number value = element(operands, memory, array, i, j);
      std::byte* address = memory + array.byte_of(0, i, j);
      store(value, address, array.element);
      store(value, address + operands.originals, array.element);
    });
}

}  // namespace kerf::bench
