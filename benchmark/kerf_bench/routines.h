// What the tool knows of each routine. The table in routines.cpp explains the notation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::bench {

using Index = std::int64_t;

struct Element {
  enum Narrow { kNone, kBfloat16, kFloat16, kInt8, kUint8, kInt32 };

  bool is_double = false, is_complex = false;
  Narrow narrow = kNone;

  bool is_integer() const { return narrow >= kInt8; }
  Index bytes() const {
    if (narrow != kNone && narrow != kInt32) return is_integer() ? 1 : 2;
    return (is_double ? 8 : 4) * (is_complex ? 2 : 1);
  }
};

struct Parameter {
  enum Kind { kFlag, kInteger, kScalar, kArray };

  std::string_view name;
  Kind kind = kInteger;
  Element element;           // Of a scalar.
  std::string_view letters;  // Of a flag, in the order of their CBLAS values,
  int first_value = 0;       // which start here.
};

struct OperandForm {
  std::string_view name, structure;
  std::vector<std::string_view> arguments;
  Element::Narrow narrow = Element::kNone;
};

// A row of a table of routines.
struct Entry {
  std::string_view names, parameters, operands, formula, work, transposition, lwork, ascending;
};

struct Routine {
  std::string name;
  Element element;
  std::vector<Parameter> parameters;
  std::vector<OperandForm> operands;
  std::string_view formula, work, transposition, lwork, ascending;
  bool is_lapack = false;

  // The position of a parameter, or -1.
  int find(std::string_view parameter) const;
  bool has(std::string_view parameter) const { return find(parameter) >= 0; }
  bool is_narrow() const;
  // A driver of eigenvalues or singular values.
  bool is_spectral() const { return has("w") || has("sigma"); }
  // Of a symmetric indefinite matrix, with pivoted columns, or an estimate of the condition.
  bool is_solver() const {
    return (has("uplo") && has("ipiv")) || has("jpvt") || (has("rcond") && !has("rank"));
  }
  // The matrix copies alone take a layout in Fortran too.
  bool is_matrix_copy() const { return has("rows"); }
};

const std::vector<Routine>& all_routines();
// By its plain name, such as dgemm; or null.
const Routine* find_routine(std::string_view name);

}  // namespace kerf::bench
