#include "driver/spectral/condensed/merge.h"

#include "driver/spectral/condensed/rotation.h"
#include "driver/spectral/ranges.h"

namespace kerf {
namespace {

// A vector's division, for each of its lanes.
constexpr Index kCyclesOfATerm = 1;
// The usual number of passes over the poles that finds a root.
constexpr Index kPassesOfARoot = 3;

// Visits two ascending runs of columns as one.
template <class First, class Second, class Visit>
void merge_runs(const double* values, Index first_count, First first, Index second_count,
                Second second, Visit visit) {
  Index i = 0, j = 0;
  while (i + j < first_count + second_count) {
    const bool takes_first =
        j == second_count || (i < first_count && values[first(i)] <= values[second(j)]);
    visit(takes_first ? first(i++) : second(j++));
  }
}

}  // namespace

Merge::Merge(const Context& context, const Joint& joint, const Spectrum& spectrum, Room& room)
    : context_(context), joint_(joint), spectrum_(spectrum) {
  const Index size = joint.size;
  const auto doubles = [&] { return room.take<double>(size); };
  z_ = room.take<double>(size + 1);
  halves_ = room.take<Halves>(size + 1);
  for (Index** array : {&kept_, &places_, &sources_, &deflated_}) *array = room.take<Index>(size);
  for (double** array : {&poles_, &weights_, &numerators_, &left_numerators_, rows_, rows_ + 1})
    *array = doubles();
  equation_ = {0, joint.is_bidiagonal, poles_, weights_, 0, joint.epsilon, doubles(), doubles()};
  directions_ = {numerators_, {rows_[0], rows_[1]}, {doubles(), doubles()}, doubles(), doubles()};
  turns_ = room.take<Turn>(size);
  moves_ = room.take<Move>(size / 2);
}

void Merge::form_z() {
  constexpr double kLeastUnit = 0x1p-900;
  double norm = std::max({magnitude(joint_.diagonal), magnitude(joint_.beside), kLeastUnit});
  for (Index j = 0; j < joint_.size; ++j) norm = std::max(norm, magnitude(spectrum_.values[j]));
  unit_ = power_of_two_under(norm, kLeastUnit);
  tolerance_ = joint_.epsilon * norm;
  coupling_ = joint_.is_bidiagonal ? unit_ : magnitude(joint_.beside);
  const double upper = joint_.is_bidiagonal ? joint_.diagonal / unit_ : 1;
  const double lower = joint_.is_bidiagonal ? joint_.beside / unit_ : joint_.beside < 0 ? -1 : 1;
  // The rows that meet give z. The outer rows of the whole are 0 in the other half.
  for (Index j = 0; j < joint_.size + joint_.has_null_vector; ++j) {
    const bool is_upper = j < joint_.split;
    double& inner = is_upper ? spectrum_.last[j] : spectrum_.first[j];
    z_[j] = (is_upper ? upper : lower) * inner;
    inner = 0;
    halves_[j] = is_upper ? kUpper : kLower;
  }
}

// Puts all of two elements of z in the first.
void Merge::rotate(Index x, Index y, bool is_right_only) {
  const auto [cosine, sine, length] = givens(z_[x], z_[y]);
  z_[x] = length;
  for (double* row : {spectrum_.first, spectrum_.last}) {
    const double old = row[x];
    row[x] = cosine * old + sine * row[y];
    row[y] = cosine * row[y] - sine * old;
  }
  halves_[x] = static_cast<Halves>(halves_[x] | halves_[y]);
  turns_[turn_count_++] = {x, y, cosine, sine, is_right_only};
}

void Merge::set_aside(Index column) {
  Index at = deflated_count_++;
  for (; at > 0 && spectrum_.values[deflated_[at - 1]] > spectrum_.values[column]; --at)
    deflated_[at] = deflated_[at - 1];
  deflated_[at] = column;
}

// Of a column and the last that was kept, whose values may be so close that a rotation leaves D
// diagonal to within the tolerance.
bool Merge::deflates_by_rotation(Index column) {
  Index& last = kept_[equation_.count - 1];
  double &value = spectrum_.values[column], &below = spectrum_.values[last];
  const double gap = value - below;
  if (joint_.is_bidiagonal && equation_.count == 1) {
    // The row of the value 0 is z itself, and must not be rotated.
    if (gap > tolerance_) return false;
    rotate(last, column, /*is_right_only=*/true);
    value *= turns_[turn_count_ - 1].cosine;
    set_aside(column);
    return true;
  }
  const double x = z_[column], y = z_[last], squares = x * x + y * y;
  if (magnitude(gap * x * y) > tolerance_ * squares) return false;
  rotate(column, last, /*is_right_only=*/false);
  const double shift = gap * (y * y / squares);
  value = std::max(value - shift, below);
  below += shift;
  set_aside(last);
  last = column;
  return true;
}

void Merge::deflate() {
  const Index split = joint_.split, upper_values = split - joint_.is_bidiagonal;
  if (joint_.is_bidiagonal) {
    // The value 0 is always kept. Its weight may be far below rounding, but not nothing.
    constexpr double kLeastElement = 0x1p-106;
    if (joint_.has_null_vector) rotate(split - 1, joint_.size, /*is_right_only=*/true);
    if (magnitude(z_[split - 1]) < kLeastElement) z_[split - 1] = kLeastElement;
    kept_[equation_.count++] = split - 1;
  }
  const Index* const ascending = spectrum_.ascending;
  merge_runs(
      spectrum_.values, upper_values, [=](Index i) { return ascending[i]; }, joint_.size - split,
      [=](Index i) { return split + ascending[split + i]; },
      [&](Index column) {
        if (coupling_ * magnitude(z_[column]) <= tolerance_) {
          set_aside(column);
        } else if (equation_.count == 0 || !deflates_by_rotation(column)) {
          kept_[equation_.count++] = column;
        }
      });
}

void Merge::place_columns() {
  const Index count = equation_.count;
  Index in_halves[kBoth + 1] = {};
  for (Index j = 0; j < count; ++j) ++in_halves[halves_[kept_[j]]];
  upper_sources_ = {0, in_halves[kUpper] + in_halves[kBoth]};
  lower_sources_ = {in_halves[kUpper], count};
  Index next[kBoth + 1] = {0, 0, upper_sources_.end, lower_sources_.begin};
  for (Index j = 0; j < count; ++j) {
    places_[j] = next[halves_[kept_[j]]]++;
    sources_[places_[j]] = kept_[j];
  }
  const Index* vacated = kept_;
  for (Index& column : std::span(deflated_, deflated_count_)) {
    if (column >= count) continue;
    while (*vacated < count) ++vacated;
    moves_[move_count_++] = {column, *vacated};
    for (double* array : {spectrum_.values, spectrum_.first, spectrum_.last})
      array[*vacated] = array[column];
    column = *vacated++;
  }
}

void Merge::find_values() {
  form_z();
  deflate();
  const Index count = equation_.count;
  for (Index j = 0; j < count; ++j) {
    const Index column = kept_[j];
    poles_[j] = spectrum_.values[column] * (1 / unit_);
    weights_[j] = coupling_ * (1 / unit_) * z_[column] * z_[column];
    equation_.total_weight += weights_[j];
    rows_[0][j] = spectrum_.first[column];
    rows_[1][j] = spectrum_.last[column];
  }
  place_columns();
  for_each_range({0, count}, kWidestLanes, kPassesOfARoot * kCyclesOfATerm * count * count,
                 [&](Range roots) { context_.spectral->find_roots(equation_, roots); });
  for (Index i = 0; i < count; ++i) {
    const double origin = equation_.origins[i], offset = equation_.offsets[i];
    const double change =
        joint_.is_bidiagonal ? offset / (origin + square_root(origin * origin + offset)) : offset;
    spectrum_.values[i] = (origin + change) * unit_;
  }
  Index* next = spectrum_.ascending;
  merge_runs(
      spectrum_.values, count, [](Index i) { return i; }, deflated_count_,
      [&](Index i) { return deflated_[i]; }, [&](Index column) { *next++ = column; });
}

void Merge::find_directions() {
  const Index count = equation_.count, cycles = kCyclesOfATerm * count * count;
  for_each_range({0, count}, kWidestLanes, cycles, [&](Range poles) {
    context_.spectral->fit_weights(equation_, poles, numerators_);
    for (Index j = poles.begin; j < poles.end; ++j) {
      numerators_[j] = std::copysign(numerators_[j], z_[kept_[j]]);
      left_numerators_[j] = numerators_[j] * poles_[j];
    }
  });
  for_each_range({0, count}, kWidestLanes, cycles, [&](Range roots) {
    context_.spectral->measure_vectors(equation_, directions_, roots);
  });
  std::copy_n(directions_.products[0], count, spectrum_.first);
  std::copy_n(directions_.products[1], count, spectrum_.last);
}

template <class R>
void Merge::store_vectors(Side side, Range columns, const Matrix<R>& by_rows) const {
  const bool is_left = side == Side::kLeft;
  const double* const scales = is_left ? directions_.left_scales : directions_.scales;
  const auto store = std::get<SpectralKernels::Store<R>>(context_.spectral->store_vectors);
  for_each_range(
      columns, kCacheLine / kBytes<R>, kCyclesOfATerm * count() * columns.size(), [&](Range roots) {
        R* const first = by_rows.data + (roots.begin - columns.begin);
        store(equation_,
              {is_left ? left_numerators_ : numerators_, scales, places_, first, by_rows.ld},
              roots);
        for (Index i = roots.begin; is_left && i < roots.end; ++i)
          by_rows(places_[0], i - columns.begin) = static_cast<R>(-scales[i]);
      });
}

template void Merge::store_vectors(Side, Range, const Matrix<float>&) const;
template void Merge::store_vectors(Side, Range, const Matrix<double>&) const;

}  // namespace kerf
