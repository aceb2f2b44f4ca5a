// The equations of eigenvalues and singular values. Vectors prove their values. Without them, only
// what takes one pass over A is checked: its trace, and the sum of its squares.
#include "judge.h"

namespace kerf::bench {
namespace {

// An iteration leaves more than a direct method.
constexpr double kSlack = 16;

class Spectra : Judge {
 public:
  Spectra(const Call& call, const Arrays& arrays, double epsilon)
      : Judge(call, arrays, kSlack * epsilon) {}

  std::string fault() {
    if (least_ == 0) return "";
    const Routine& routine = *call_.routine;
    routine.has("itype")  ? generalized()
    : routine.has("w")    ? eigenvalues()
    : routine.has("nrhs") ? least_squares()
                          : singular_values();
    return fault_;
  }

 private:
  void eigenvalues() {
    const bool is_apart = call_.routine->has("range");
    const double found = is_apart ? at("FOUND")(0, 0).real() : double(n_);
    const auto most = double(call_.size("wanted"));
    if (!(call_.get("range") == 'V' ? found >= 0 && found <= most : found == most))
      return require(false, "the number of values is wrong");
    const auto count = Index(found);
    const Map w = sorted("W", count, 1);
    if (count == n_) {
      Number excess = 0;
      for (Index j = 0; j < n_; ++j) excess += at("W")(0, j) - at("a")(j, j).real();
      const double squares = match_squares("W", mirrored("a"));
      require(std::abs(excess) <= rounding(n_) * std::sqrt(double(n_) * squares),
              "the values do not add up to the trace");
    }
    if (call_.get("jobz") != 'V') return;
    // Other libraries' syevr loses orthogonality in proportion to n.
    const Map z =
        unitary(matrix(n_, count, at(is_apart ? "Z" : "A")), is_apart ? std::sqrt(n_) : 1);
    // Errors go with the whole of A, however small these values and their rows are.
    const double size = largest("a");
    const auto plus_size = [size](const Map& square) {
      return square - matrix(
                          square.rows, square.rows, [size](Index, Index) { return -size; }, 0, 0);
    };
    equal("A Z = Z W", plus_size(hermitian("a")) * z, z * plus_size(w));
  }

  void generalized() {
    const Map a = hermitian("a"), b = hermitian("b"), w = sorted("W", n_, 1), z = whole("A");
    equal("L L^ = B", gram("B"), b);
    if (call_.get("jobz") != 'V') return;
    const Index kind = call_.get("itype");
    if (kind == 3) {
      equal("Z Z^ = B", z * z.adjoint(), b);
      return equal("B A Z = Z W", b * a * z, z * w);
    }
    equal("Z^ B Z = I", z.adjoint() * b * z, identity(n_, n_));
    kind == 1 ? equal("A Z = B Z W", a * z, b * z * w) : equal("A B Z = Z W", a * b * z, z * w);
  }

  void singular_values() {
    const Map a = whole("a"), s = sorted_singular_values();
    const Index left = call_.size("left_job"), right = call_.size("right_job");
    const Map u = left == 'O' ? matrix(m_, least_, at("A")) : whole("U");
    const Map v = (right == 'O' ? matrix(least_, n_, at("A")) : whole("VT")).adjoint();
    const auto thin = [this](const Map& q) { return unitary(q) * identity(q.columns, least_); };
    if (left != 'N' && right != 'N') return equal("U S V^ = A", thin(u) * s * thin(v).adjoint(), a);
    if (left != 'N') equal("A A^ U = U S S", a * a.adjoint() * thin(u), thin(u) * s * s);
    if (right != 'N') equal("A^ A V = V S S", a.adjoint() * a * thin(v), thin(v) * s * s);
  }

  // For a matrix of full rank.
  void least_squares() {
    sorted_singular_values();
    require(at("RANK")(0, 0) == double(least_), "the rank is not full");
    const Index nrhs = call_.get("nrhs");
    const Map a = whole("a"), x = matrix(n_, nrhs, at("B")), b = matrix(m_, nrhs, at("b"));
    equal("A^ A X = A^ B", a.adjoint() * a * x, a.adjoint() * b);
  }

  // As a diagonal matrix. They ascend if the sign is 1, and descend if it is -1.
  Map sorted(const char* name, Index count, double sign) {
    const Elements values = at(name);
    for (Index j = 1; j < count; ++j)
      require(sign * values(0, j).real() >= sign * values(0, j - 1).real(),
              "the values are out of order");
    const auto value = [=](Index, Index j) { return values(0, j); };
    return matrix(count, count, value, 0, 0);
  }

  Map sorted_singular_values() {
    require(!std::signbit(at("SIGMA")(0, least_ - 1).real()), "a value is negative");
    match_squares("SIGMA", at("a"));
    return sorted("SIGMA", least_, -1);
  }

  double largest(const char* name) const {
    const Elements a = mirrored(name);
    double most = 0;
    for (Index j = 0; j < n_; ++j)
      for (Index i = j; i < n_; ++i) most = std::max(most, std::norm(a(i, j)));
    return std::sqrt(most);
  }

  // Returns the sum of the matrix's.
  double match_squares(const char* name, const Elements& a) {
    double of_values = 0, of_matrix = 0;
    for (Index j = 0; j < least_; ++j) of_values += std::norm(at(name)(0, j));
    for (Index j = 0; j < n_; ++j) {
      double column = 0;
      for (Index i = 0; i < m_; ++i) column += std::norm(a(i, j));
      of_matrix += column;
    }
    require(std::abs(of_values - of_matrix) <= rounding(std::max(m_, n_)) * of_matrix,
            "the squares of the values do not add up to those of A");
    return of_matrix;
  }
};

}  // namespace

std::string fault_in_spectrum(const Call& call, const Arrays& arrays, double epsilon) {
  return Spectra(call, arrays, epsilon).fault();
}

}  // namespace kerf::bench
