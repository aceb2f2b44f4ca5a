// A few values of a condensed matrix, by bisection on Sturm counts, and their vectors.
#pragma once

#include "driver/spectral/condensed/condensed.h"

namespace kerf {

// It keeps a copy of the matrix. Each value is as accurate as the elements determine it.
class Bisection {
 public:
  static Index bytes_for(Index order) { return Room::bytes_for<double>(2 * order); }

  template <class R>
  static Bisection of_tridiagonal(const Context& context, const Condensed<R>& t, Room& room);
  // By way of the matrix of twice the order whose diagonal is 0, and has d and e in turn beside it.
  // Its eigenvalues are the singular values and their negatives.
  template <class R>
  static Bisection of_bidiagonal(const Context& context, const Condensed<R>& b, Room& room);

  Index count_up_to(double x) const;
  // The values that are so far from the least and on. Each is within `radius` of what is there now.
  template <class R>
  void refine(Index first_rank, Vector<R> values, double radius) const;

 private:
  Bisection(const Context& context, const SturmSequence& matrix, double unit)
      : kernels_(*context.spectral), matrix_(matrix), unit_(unit) {}

  struct Bracket;
  double scaled(double x) const;
  void narrow(Index first_rank, std::span<Bracket> brackets, std::uint64_t width,
              std::uint64_t reach) const;

  const SpectralKernels& kernels_;
  SturmSequence matrix_;
  double unit_;
};

template <class R>
Index bytes_for_inverse_iteration(Index order) {
  return 6 * Room::bytes_for<R>(order);
}

// Orthonormal vectors for some ascending eigenvalues. Returns how many fell short of full accuracy, as
// those of a tight cluster may.
template <class R>
[[nodiscard]] Index inverse_iteration(const Context& context, const Condensed<R>& t,
                                      const R* values, const Matrix<R>& vectors, Room room);

}  // namespace kerf
