#include "driver/gemm/narrow/operand.h"

#include <cstring>

namespace kerf {
namespace {

const Blocking& blocking_of(const NarrowOperand& x) { return x.kernels->widened->blocking; }

Index panel_width(const NarrowOperand& x, Packing packing, Index rows, Index tile) {
  return packing == Packing::kPanels ? tile : round_up(rows, blocking_of(x).lanes);
}

const Word* prepacked_row(const NarrowOperand& x, Index row, Range depth) {
  const Index mr = blocking_of(x).mr, within = row % mr, widening = x.kernels->widening;
  return reinterpret_cast<const Word*>(x.view.data) + within +
         prepacked_offset(x.prepacked_rows, mr, x.first_row + row - within,
                          {depth.begin / widening, depth.end / widening});
}

Block<Word> fetch_widened(const NarrowOperand& x, Packing packing, Range rows, Range depth,
                          Index tile, Word* space) {
  const NarrowKernels& kernels = *x.kernels;
  const Range elements = x.elements_of(depth);
  if (packing == Packing::kLines) {
    const Index ld = line_stride(depth.size(), kBytes<Word>);
    kernels.pack_lines(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(), ld,
                       space);
    return {{space, ld, 1}};
  }
  const Index width = panel_width(x, packing, rows.size(), tile), mr = blocking_of(x).mr;
  const Block<Word> block{{space, 1, width}, packing == Packing::kPanels ? width : 0};
  if (!x.is_prepacked()) {
    kernels.pack(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(), width,
                 space);
    return block;
  }
  if (kernels.widening == 1 && block.in_panels())
    return {{prepacked_row(x, rows.begin, depth), 1, mr}, mr};
  for (Index row = rows.begin, count = 0; row < rows.end; row += count) {
    count = min(mr - row % mr, rows.end - row);
    kernels.widen(prepacked_row(x, row, depth), count, depth.size() / kernels.widening, width,
                  space + (row - rows.begin) * (block.in_panels() ? depth.size() : 1));
  }
  return block;
}

}  // namespace

Block<Word> fetch_a(const Context& /*context*/, const Product<Narrow>& p, Packing packing,
                    Range rows, Range depth, Word* space) {
  return fetch_widened(p.a, packing, rows, depth, blocking_of(p.a).mr, space);
}

Block<Word> fetch_b(const Context& /*context*/, const Product<Narrow>& p, Packing packing,
                    Range columns, Range depth, Word* space) {
  return fetch_widened(p.b, packing, columns, depth, blocking_of(p.b).nr, space);
}

View<const Word> fetch_narrow_panels(const NarrowOperand& x, Packing packing, Range rows,
                                     Range depth, Word* space) {
  const Index mr = blocking_of(x).mr, width = panel_width(x, packing, rows.size(), mr);
  if (x.is_prepacked()) return {prepacked_row(x, rows.begin, depth), 1, mr};
  const Range elements = x.elements_of(depth);
  x.kernels->interleave(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(),
                        width, space);
  return {space, 1, width};
}

NarrowView fetch_narrow_rows(const NarrowOperand& x, Range rows, Range depth, Word* space) {
  const Range elements = x.elements_of(depth);
  const NarrowView from = x.view.from(rows.begin, elements.begin);
  const Index each = bytes_of(x.type), ld = depth.size() * kBytes<Word>;
  if (from.column_stride == each) return from;
  char* to = reinterpret_cast<char*>(space);
  for (Index i = 0; i < rows.size(); ++i)
    for (Index j = 0; j < elements.size(); ++j)
      each == 1 ? std::memcpy(to + i * ld + j, from.at(i, j), 1)
                : std::memcpy(to + i * ld + 2 * j, from.at(i, j), 2);
  return {to, ld, each};
}

}  // namespace kerf
