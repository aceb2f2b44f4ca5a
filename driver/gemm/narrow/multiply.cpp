#include "driver/gemm/narrow/multiply.h"

#include <cstring>

#include "driver/gemm/dispatch.h"
#include "driver/gemm/engine.h"

namespace kerf {
namespace {

// With fewer rows of A, looking through B would cost more than it could save.
constexpr Index kRowsWorthALook = 32;

constexpr std::int32_t kZero = 0;
constexpr View<const std::int32_t> kZeros{&kZero, 0, 0};

// Whether no unsigned byte is over 127. Most data that fails does so in its first line.
bool has_seven_bits(const NarrowOperand& x) {
  const bool by_rows = x.view.column_stride == 1;
  if (x.is_prepacked() || (!by_rows && x.view.row_stride != 1)) return false;
  const Index length = by_rows ? x.k : x.rows;
  for (Index line = 0; line < (by_rows ? x.rows : x.k); ++line) {
    const char* bytes = by_rows ? x.view.at(line, 0) : x.view.at(0, line);
    std::uint64_t seen = 0, eight = 0;
    Index at = 0;
    for (; at + 8 <= length; at += 8) {
      std::memcpy(&eight, bytes + at, 8);
      seen |= eight;
    }
    for (; at < length; ++at) seen |= static_cast<unsigned char>(bytes[at]);
    if ((seen & 0x8080808080808080) != 0) return false;
  }
  return true;
}

template <class Sum>
Product<Narrow<Sum>> product_of_words(const Context& context, const NarrowProduct<Sum>& p,
                                      Sum alpha, Sum beta) {
  return {.alpha = alpha,
          .a = p.a,
          .b = p.b,
          .beta = beta,
          .c = p.c,
          .kernels = &context.narrow->of<Sum>(p.a.type),
          .swapped_kernels = &context.narrow->of<Sum>(p.b.type)};
}

// Without VNNI, a quicker instruction is exact for a B of seven bits, which quantizers often give.
Summation choose_integer_summation(const Context& context, Product<Narrow<std::int32_t>>& p) {
  const Summation summation = choose_narrow_summation(shape_of(p, context));
  if (p.a.type != NarrowType::kSigned || summation.swapped || p.a.rows < kRowsWorthALook)
    return summation;
  const auto& quicker = context.narrow->of_integers(NarrowType::kSevenBits);
  if (quicker.packing.widening >= p.a.packing->widening || !has_seven_bits(p.b)) return summation;
  p.kernels = p.swapped_kernels = &quicker;
  p.a.packing = p.b.packing = &quicker.packing;
  return choose_narrow_summation(shape_of(p, context));
}

void multiply_with_terms(const Context& context, const IntegerProduct& p,
                         View<const std::int32_t> row_terms, View<const std::int32_t> column_terms,
                         View<const std::int32_t> offsets) {
  const View<std::int32_t> c{p.c.data, 1, p.c.ld};
  const IntegerMerge merge{p.c.rows,  p.c.columns,  p.alpha, p.beta, kZeros,
                           row_terms, column_terms, offsets, c};
  if (p.alpha == 0 || p.a.k == 0) return context.narrow->merge_integers(merge);
  const auto is_zero = [](View<const std::int32_t> x) {
    return x.row_stride == 0 && x.column_stride == 0 && *x.data == 0;
  };
  auto words = product_of_words<std::int32_t>(context, p, 1, p.beta == 1 ? 1 : 0);
  words.integers = &merge;
  Summation summation = choose_integer_summation(context, words);
  // The kernels themselves can only store their sums or add them.
  summation.must_gather = p.alpha != 1 || (p.beta != 0 && p.beta != 1) || !is_zero(row_terms) ||
                          !is_zero(column_terms) || !is_zero(offsets);
  execute(context, words, plan_for(shape_of(words, context), summation));
}

// For each row, factor * (the sum of its elements, each with the offset added).
View<const std::int32_t> terms_of(const Context& context, const NarrowOperand& x,
                                  std::uint32_t offset, std::uint32_t factor, std::int32_t* terms) {
  if (factor == 0) return kZeros;
  sum_rows(context, x, terms);
  const std::uint32_t added = offset * static_cast<std::uint32_t>(x.k);
  for (Index i = 0; i < x.rows; ++i)
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a kernel has written them.
    terms[i] = static_cast<std::int32_t>(factor * (terms[i] + added));
  return {terms, 1, 0};
}

// (A + a) (B + b) = A B + b (A + a) 1 + a 1 B, in blocks of C whose terms fit on the stack.
[[gnu::noinline]] void multiply_with_offsets(const Context& context, const IntegerProduct& p,
                                             const IntegerOffsets& offsets) {
  constexpr Index kMostRows = 2112, kMostColumns = 576;
  std::int32_t row_terms[kMostRows], column_terms[kMostColumns];
  const Index mr = p.a.packing->blocking.mr;
  for (const Range rows : Partition::by({0, p.c.rows}, kMostRows, mr)) {
    const NarrowOperand a = p.a.rows_in(rows);
    const auto down = terms_of(context, a, offsets.a, offsets.b, row_terms);
    for (const Range columns : Partition::by({0, p.c.columns}, kMostColumns, mr)) {
      const NarrowOperand b = p.b.rows_in(columns);
      multiply_with_terms(context, {p.alpha, a, b, p.beta, p.c.block(rows, columns)}, down,
                          terms_of(context, b, 0, offsets.a, column_terms).transposed(),
                          offsets.c.from(rows.begin, columns.begin));
    }
  }
}

}  // namespace

void multiply_narrow_floats(const Context& context, const NarrowProduct<float>& p) {
  if (p.c.empty() || p.a.k == 0 || p.alpha == 0)
    return paths::scale<float>(context, {0, Matrix<float>{}, Matrix<float>{}, p.beta, p.c});
  const auto words = product_of_words(context, p, p.alpha, p.beta);
  const Shape shape = shape_of(words, context);
  execute(context, words, plan_for(shape, choose_narrow_summation(shape)));
}

void multiply_integers(const Context& context, const IntegerProduct& p,
                       const IntegerOffsets& offsets) {
  if (p.c.empty()) return;
  if ((offsets.a == 0 && offsets.b == 0) || p.alpha == 0 || p.a.k == 0)
    return multiply_with_terms(context, p, kZeros, kZeros, offsets.c);
  multiply_with_offsets(context, p, offsets);
}

void sum_rows(const Context& context, const NarrowOperand& x, std::int32_t* sums) {
  if (x.is_prepacked()) {
    const Index offset = row_sums_offset(x, x.prepacked_rows) + x.first_row;
    std::memcpy(sums, x.view.data + offset * kWordBytes, x.rows * sizeof *sums);
    return;
  }
  static constexpr char kOne = 1;
  const NarrowType other =
      x.type == NarrowType::kSigned ? NarrowType::kUnsigned : NarrowType::kSigned;
  const NarrowOperand ones{.type = other,
                           .packing = &context.narrow->packing_of(other),
                           .view = {&kOne, 0, 0},
                           .rows = 1,
                           .k = x.k};
  multiply_with_terms(context, {1, x, ones, 0, {sums, x.rows, 1, x.rows}}, kZeros, kZeros, kZeros);
}

}  // namespace kerf
