// The step of divide and conquer that joins two solved halves. In the basis of their vectors, the
// whole is a diagonal matrix D and one vector z:
//
//   tridiagonal   D + coupling * z * transpose(z)
//   bidiagonal    D, with coupling * z as the row of an element of D that is 0
//
// A value whose element of z is negligible, or can be rotated away, is deflated: it stays as it is. The
// others move to the roots of a secular equation. Here are the values, which are double for any type,
// and what the vectors must do to follow them.
#pragma once

#include "driver/spectral/room.h"
#include "kernel/context.h"

namespace kerf {

// What is known of a solved part, apart from its vectors.
struct Spectrum {
  double* values;
  // The first and last element of each right vector, which are all that a later merge needs of it.
  double *first, *last;
  Index* ascending;  // The columns, by their values.

  Spectrum from(Index column) const {
    return {values + column, first + column, last + column, ascending + column};
  }
};

// How the two halves are joined.
struct Joint {
  bool is_bidiagonal;
  Index size, split;  // All the columns, and those of the upper half.
  // The row between bidiagonal halves is (diagonal, beside). The upper half's last column is a null
  // vector, and the lower half may have one too, just beyond the size.
  double diagonal, beside;
  bool has_null_vector;
  double epsilon;
};

class Merge {
 public:
  // A rotation of two columns, as Basis makes it.
  struct Turn {
    Index x, y;
    double cosine, sine;
    bool is_right_only;
  };
  struct Move {
    Index from, to;
  };

  static constexpr Index kBytesForAColumn = 448;

  Merge(const Context& context, const Joint& joint, const Spectrum& spectrum, Room& room);

  // Leaves the values, and their order, in the spectrum.
  void find_values();
  // After that, leaves the first and last elements there too, and prepares for what is below.
  void find_directions();

  // The vectors take these rotations first.
  std::span<const Turn> turns() const { return {turns_, turns_ + turn_count_}; }
  // Then the columns that are not deflated are set aside, in this order. The first few have elements
  // only in the upper half, and the last few only in the lower.
  Index count() const { return equation_.count; }
  Index source(Index place) const { return sources_[place]; }
  Range upper_sources() const { return upper_sources_; }
  Range lower_sources() const { return lower_sources_; }
  // Deflated columns then leave the first count() places,
  std::span<const Move> moves() const { return {moves_, moves_ + move_count_}; }
  // where column i becomes the sources times column i of a square. This gives some columns of that.
  template <class R>
  void store_vectors(Side side, Range columns, const Matrix<R>& by_rows) const;

 private:
  // Where a column has elements.
  enum Halves : char { kUpper = 1, kLower = 2, kBoth = 3 };

  void form_z();
  void deflate();
  bool deflates_by_rotation(Index column);
  void set_aside(Index column);
  void rotate(Index x, Index y, bool is_right_only);
  void place_columns();

  const Context& context_;
  const Joint joint_;
  const Spectrum spectrum_;
  double unit_ = 1;  // A power of two near the norm.
  double coupling_ = 0, tolerance_ = 0;

  // By column.
  double* z_;
  Halves* halves_;
  // By pole.
  Index *kept_, *places_, *sources_;
  double *poles_, *weights_, *numerators_, *left_numerators_, *rows_[2];
  SecularEquation equation_;
  SecularDirections directions_;

  Index* deflated_;  // In ascending order.
  Turn* turns_;
  Move* moves_;
  Index deflated_count_ = 0, turn_count_ = 0, move_count_ = 0;
  Range upper_sources_{}, lower_sources_{};
};

}  // namespace kerf
