// The loops over kc and mc, for every kind of product. A region of C is the loop over nc, and the
// kernels have those within a block.
//
// What differs is in a class of tiles (tiles.h), which has:
//
//   a_block(rows, depth, space)      a block of A as its kernels take it, packed or not
//   b_block(columns, depth, space)   the same of B
//   multiply(part, a, b)             adds their product to C
#pragma once

#include "driver/gemm/planner/plan.h"

namespace kerf {

// A part of a product, and where its sums go. Rows and depths count real numbers, as a shape does.
template <class R>
struct Part {
  Range rows, columns, depth;
  R alpha, beta;
  View<R> c;  // From the first of these rows and columns.
  TriangleMask mask;

  bool is_unwanted() const { return mask.misses(rows.size(), columns.size()); }

  Part rows_in(Range block) const {
    const Index down = block.begin - rows.begin;
    return {block, columns, depth, alpha, beta, c.from(down, 0), mask.from(down, 0)};
  }
  // Only the first block of the depth scales C.
  Part depth_in(Range block) const {
    return {rows, columns, block, alpha, block.begin == depth.begin ? beta : 1, c, mask};
  }
};

// These rows and columns of C, through all the depth.
template <class T>
Part<Real<T>> part_of(const Product<T>& p, Range rows, Range columns) {
  return {.rows = rows,
          .columns = columns,
          .depth = {0, p.real_k()},
          .alpha = p.real_alpha(),
          .beta = p.real_beta(),
          .c = p.real_c().from(rows.begin, columns.begin),
          .mask = p.mask().from(rows.begin, columns.begin)};
}

// The loop over mc. It asks for B only once A is packed, as other threads may still be packing it.
template <class Tiles, class R, class GetB>
KERF_INLINE void multiply_by_blocks_of_a(const Tiles& tiles, const Part<R>& part,
                                         const Partition& blocks, R* a_space, GetB get_b) {
  for (const Range rows : blocks) {
    const Part<R> block = part.rows_in(rows);
    if (block.is_unwanted()) continue;
    const auto a = tiles.a_block(rows, part.depth, a_space);
    tiles.multiply(block, a, get_b());
  }
}

// The loop over kc, around that.
template <class Tiles, class R>
KERF_INLINE void multiply_by_blocks(const Tiles& tiles, const Part<R>& part,
                                    const Partition& depths, const Partition& blocks, R* a_space,
                                    R* b_space) {
  for (const Range depth : depths) {
    const auto b = tiles.b_block(part.columns, depth, b_space);
    multiply_by_blocks_of_a(tiles, part.depth_in(depth), blocks, a_space, [&] { return b; });
  }
}

}  // namespace kerf
