#include "driver/gemm/narrow/operand.h"

#include <cstring>

namespace kerf {
namespace {

const Blocking& blocking_of(const NarrowOperand& x) { return x.packing->blocking; }

Index panel_width(const NarrowOperand& x, Packing packing, Index rows, Index tile) {
  return packing == Packing::kPanels ? tile : round_up(rows, blocking_of(x).lanes);
}

template <class Sum>
const Sum* prepacked_row(const NarrowOperand& x, Index row, Range depth) {
  const Index mr = blocking_of(x).mr, within = row % mr, widening = x.packing->widening;
  return reinterpret_cast<const Sum*>(x.view.data) + within +
         prepacked_offset(x.prepacked_rows, mr, x.first_row + row - within,
                          {depth.begin / widening, depth.end / widening});
}

}  // namespace

template <class Sum>
Block<Sum> fetch_widened(const NarrowOperand& x, Packing packing, Range rows, Range depth,
                         Index tile, Sum* space) {
  const NarrowPacking& kernels = *x.packing;
  const Range elements = x.elements_of(depth);
  if (packing == Packing::kLines) {
    const Index ld = line_stride(depth.size(), kWordBytes);
    kernels.pack_lines(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(), ld,
                       space);
    return {{space, ld, 1}};
  }
  const Index width = panel_width(x, packing, rows.size(), tile), mr = blocking_of(x).mr;
  const Block<Sum> block{{space, 1, width}, packing == Packing::kPanels ? width : 0};
  if (!x.is_prepacked()) {
    kernels.pack(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(), width,
                 space);
    return block;
  }
  if (kernels.widening == 1 && block.in_panels())
    return {{prepacked_row<Sum>(x, rows.begin, depth), 1, mr}, mr};
  for (Index row = rows.begin, count = 0; row < rows.end; row += count) {
    count = min(mr - row % mr, rows.end - row);
    kernels.widen(prepacked_row<Sum>(x, row, depth), count, depth.size() / kernels.widening, width,
                  space + (row - rows.begin) * (block.in_panels() ? depth.size() : 1));
  }
  return block;
}

template <class Sum>
View<const Sum> fetch_narrow_panels(const NarrowOperand& x, Packing packing, Range rows,
                                    Range depth, Sum* space) {
  const Index mr = blocking_of(x).mr, width = panel_width(x, packing, rows.size(), mr);
  if (x.is_prepacked()) return {prepacked_row<Sum>(x, rows.begin, depth), 1, mr};
  const Range elements = x.elements_of(depth);
  x.packing->interleave(x.view.from(rows.begin, elements.begin), rows.size(), elements.size(),
                        width, space);
  return {space, 1, width};
}

NarrowView fetch_narrow_rows(const NarrowOperand& x, Range rows, Range depth, void* space) {
  const Range elements = x.elements_of(depth);
  const NarrowView from = x.view.from(rows.begin, elements.begin);
  const Index each = bytes_of(x.type), ld = depth.size() * kWordBytes;
  if (from.column_stride == each) return from;
  char* to = static_cast<char*>(space);
  for (Index i = 0; i < rows.size(); ++i)
    for (Index j = 0; j < elements.size(); ++j)
      each == 1 ? std::memcpy(to + i * ld + j, from.at(i, j), 1)
                : std::memcpy(to + i * ld + 2 * j, from.at(i, j), 2);
  return {to, ld, each};
}

#define KERF_INSTANTIATE(Sum)                                                                  \
  template Block<Sum> fetch_widened(const NarrowOperand&, Packing, Range, Range, Index, Sum*); \
  template View<const Sum> fetch_narrow_panels(const NarrowOperand&, Packing, Range, Range, Sum*);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(std::int32_t)

}  // namespace kerf
