// Every tuned number: its name, its default, the calls that benchmark/fit/ times to fit it, and the
// least and the most that it may be. Any value in that range gives right results. Sizes count real
// numbers, so a complex matrix gets half.

// The model that chooses gemm's form, in eighths of a cycle. A multiply-add of vectors costs 4.
// What a vector of 64 bytes adds, as many CPUs have half as many pipes for them.
KERF_TUNED(wide_vector_cost, 0, kThin, 0, 4)
// What one vector of rows adds instead, as it needs a broadcast for every multiply-add.
KERF_TUNED(one_vector_cost, 1, kThin, 0, 6)
// The least for a step of k, however small the tile, since each sum waits for its last one.
KERF_TUNED(latency_cost, 32, kThin, 16, 64)
// In the dot-product form, where every operand is a whole vector, and often unaligned.
KERF_TUNED(dot_multiply_add_cost, 5, kThin, 4, 12)
// Adding up the lanes of a dot product.
KERF_TUNED(dot_total_cost, 20, kThin, 8, 64)
// Packing a vector from L2, and from beyond it, where no arithmetic hides the wait.
KERF_TUNED(near_packing_cost, 16, kThin, 8, 96)
KERF_TUNED(far_packing_cost, 32, kThin, 8, 160)
// What packing adds if it is for the dot-product form.
KERF_TUNED(line_packing_cost, 24, kThin, 4, 96)
// A vector of a row-major B from memory, which is not prefetched far enough ahead.
KERF_TUNED(strided_b_cost, 16, kThin, 4, 96)
// Merging a transposed product into C: for each element, and once.
KERF_TUNED(merge_element_cost, 10, kThin, 2, 40)
KERF_TUNED(merge_start_cost, 400, kThin, 100, 1600)
// What a product saves if it is one call of a kernel.
KERF_TUNED(plan_cost, 3200, kThin, 800, 12800)
// For a triangle of C, packing weighs so many times more.
KERF_TUNED(triangle_packing_factor, 3, kRankK, 1, 6)
// The passes over C that a streaming A needs cost one step of k in so many.
KERF_TUNED(steps_per_pass_over_c, 12, kThin, 4, 48)
// The transposed product must win by more than one part in so many.
KERF_TUNED(near_tie, 32, kThin, 8, 128)
// The most that one core moves, however little arithmetic there is. The second counts narrow words.
KERF_TUNED(bytes_per_cycle, 32, kThreaded, 8, 64)
KERF_TUNED(narrow_bytes_per_cycle, 16, kNarrow, 8, 64)

// An operand above this size is taken to come from beyond L2. The real size of L2 must not count,
// since a kernel set gives the same bits on every machine.
KERF_TUNED(near_bytes, 256 << 10, kThin, 64 << 10, 2 << 20)
// Operands above this size are taken not to stay in L1.
KERF_TUNED(l1_bytes, 48 << 10, kThin, 16 << 10, 1 << 20)
// Above this, the pages of more than a few columns at once overflow the TLB's reach.
KERF_TUNED(tlb_bytes, 8 << 20, kThin, 1 << 20, 32 << 20)
// An A with no more than so many rows, or vectors, stays in the cache while B streams.
KERF_TUNED(few_rows, 64, kThin, 32, 128)
KERF_TUNED(few_rows_vectors, 8, kThin, 4, 16)
// The deepest block of such an A, and its depth if B is row-major and comes from beyond L2, or if
// both are to stay in L1.
KERF_TUNED(few_rows_depth, 1024, kThin, 256, 1024)
KERF_TUNED(few_rows_strided_depth, 96, kThin, 32, 256)
// A taller A is read in place if it serves no more columns than this, or than the second if its own are
// likely to evict one another.
KERF_TUNED(streaming_columns, 56, kThin, 16, 160)
KERF_TUNED(aliased_streaming_columns, 56, kThin, 16, 160)
// At most this many of its own columns are read at once. Each is a stream for the prefetchers.
KERF_TUNED(streaming_depth, 64, kThin, 32, 256)
// It takes half as many if it serves at most so many columns: within the TLB's reach, or beyond.
KERF_TUNED(near_shallow_columns, 2, kThin, 1, 8)
KERF_TUNED(far_shallow_columns, 24, kThin, 8, 64)
// Beyond, it may take fewer still, down to this. So few do not evict one another from L1.
KERF_TUNED(least_streaming_depth, 8, kThin, 4, 16)
// How far down its columns it is prefetched, or twice as far if it is well beyond L2.
KERF_TUNED(a_bytes_ahead, 256, kThin, 64, 1024)
// An A whose columns evict one another is packed if it serves more than so many tiles across.
KERF_TUNED(aliased_tiles, 2, kThin, 1, 8)
// With a short k, a C that is so many times as tall as wide is taken down its columns.
KERF_TUNED(tall_aspect, 4, kThin, 1, 16)
// The bytes of a row that the dot-product form takes at once: if A is packed, if it is not, and if
// it also serves at most long_dot_columns.
KERF_TUNED(packed_dot_bytes, 2 << 10, kThin, 1 << 10, 4 << 10)
KERF_TUNED(dot_bytes, 4 << 10, kThin, 2 << 10, 8 << 10)
KERF_TUNED(long_dot_bytes, 16 << 10, kThin, 4 << 10, 16 << 10)
KERF_TUNED(long_dot_columns, 8, kThin, 2, 32)
// A region has at least so many columns for dot products, however small L2 is, to reuse A's rows.
KERF_TUNED(least_dot_columns, 12, kThin, 4, 24)
// A product that takes fewer cycles is one call of a kernel, if it can be.
KERF_TUNED(cycles_worth_a_plan, 20'000, kThin, 5'000, 20'000)

// A small product has no time for the model. With a transposed A it takes dot products if a row of A
// has so many bytes for each column of B, counting at most 8 for an element, or if k * lanes is this
// many times the square of m.
KERF_TUNED(small_dot_bytes_per_column, 32, kSmall, 8, 128)
KERF_TUNED(small_dot_depth_per_square, 16, kSmall, 4, 64)
// With an untransposed A they cost so many multiply-adds more: to transpose each vector of A, to add up
// the lanes of each sum, and to start.
KERF_TUNED(dots_a_cost, 4, kSmall, 1, 16)
KERF_TUNED(dots_total_cost, 3, kSmall, 1, 16)
KERF_TUNED(dots_start, 192, kSmall, 16, 512)
// The model pays after all if a column of A has at most so many bytes, and k and a row-major B are this
// large.
KERF_TUNED(idle_lanes_bytes, 24, kSmall, 8, 64)
KERF_TUNED(idle_lanes_depth, 64, kSmall, 32, 256)
KERF_TUNED(idle_lanes_b_elements, 6144, kSmall, 1024, 32 << 10)
// So does it for some shapes whose A, or if complex whose C, has so many elements.
KERF_TUNED(modelled_elements, 2048, kSmall, 1024, 16 << 10)
// If real, their k is so many times n.
KERF_TUNED(modelled_depth_per_column, 16, kSmall, 4, 64)
// In eighths of a multiply-add, the cost of transposing an element of A, and one of C. Each
// transposition of C also takes so many whole ones to start.
KERF_TUNED(swapped_a_eighths, 8, kSmall, 1, 32)
KERF_TUNED(swapped_c_eighths, 2, kSmall, 1, 32)
KERF_TUNED(swapped_start, 64, kSmall, 16, 512)
// An A whose columns evict one another is copied if k and n exceed these.
KERF_TUNED(small_aliased_depth, 16, kSmall, 4, 64)
KERF_TUNED(small_aliased_columns, 12, kSmall, 4, 48)
// A triangle of C within so many vectors is computed as a square: most of its tiles would be on the
// diagonal. If a complex A must be transposed, that pays only up to the given order.
KERF_TUNED(square_vectors, 3, kRankK, 1, 6)
KERF_TUNED(transposed_complex_square_order, 11, kRankK, 4, 16)
// A complex one goes in strips of direct tiles up to this order, with a k under this.
KERF_TUNED(complex_strips_order, 48, kRankK, 16, 96)
KERF_TUNED(complex_strips_depth, 256, kRankK, 64, 1024)
// With a longer k it does so only if its columns have at most so many bytes.
KERF_TUNED(long_strips_bytes, 384, kRankK, 128, 768)

// symm reads its symmetric operand in place if that has or serves at most so many columns.
KERF_TUNED(symmetric_in_place_columns, 16, kSymmetric, 1, 48)
// With a k of 1, a product that adds to C is ger's if its columns have so many bytes.
KERF_TUNED(rank_one_bytes, 192, kFewByLong, 64, 1024)
// If the columns are few, they need so many.
KERF_TUNED(aligned_update_bytes, 4 << 10, kFewByLong, 1 << 10, 1 << 30)
// A complex one with a beta of 0 is ger's if they have so many.
KERF_TUNED(fresh_rank_one_bytes, 1024, kFewByLong, 256, 4096)

// A complex product takes the direct complex tiles up to this many rows, or this many columns.
// Beyond both, it is packed for the real microkernel.
KERF_TUNED(complex_tile_rows, 48, kComplex, 8, 256)
KERF_TUNED(complex_tile_columns, 32, kComplex, 8, 128)
// An A that would pack to so many bytes is not in L2, and the direct tiles wait longer for it.
KERF_TUNED(complex_far_bytes, 2 << 20, kComplex, 256 << 10, 8 << 20)
KERF_TUNED(far_complex_tile_columns, 24, kComplex, 8, 128)
// It is packed too up to this k, where finishing a complex tile is much of its work, if A serves this
// many columns or must be copied anyway.
KERF_TUNED(complex_packed_depth, 12, kComplex, 1, 32)
KERF_TUNED(complex_packed_columns, 16, kComplex, 4, 64)

// gemm3m takes three products if no size is under this. Its three blocks of B have so many bytes.
KERF_TUNED(three_products_order, 128, kThreeProducts, 32, 1024)
KERF_TUNED(three_products_b_bytes, 4 << 20, kThreeProducts, 1 << 20, 8 << 20)

// For a narrow type, the cost of packing a vector of words.
KERF_TUNED(narrow_packing_cost, 24, kNarrow, 8, 128)
// It takes dot products for two columns, and one more for so many words of k, up to this many.
KERF_TUNED(narrow_dot_depth_per_column, 48, kNarrow, 4, 256)
KERF_TUNED(narrow_dot_columns, 24, kNarrow, 2, 48)
// Its outer products widen A in registers up to this many columns, or so many times more for
// packed weights, which then need no pass of their own.
KERF_TUNED(narrow_panel_columns, 6, kNarrow, 2, 128)
KERF_TUNED(narrow_weights_factor, 3, kNarrow, 1, 6)

// Nothing is packed up to this many columns, if A and B fit in so many sixteenths of L2.
KERF_TUNED(columns_worth_packing, 160, kMedium, 32, 512)
KERF_TUNED(in_place_l2_sixteenths, 12, kMedium, 4, 32)
// The same if A's columns are not whole vectors apart.
KERF_TUNED(columns_worth_aligning, 160, kMedium, 16, 512)
// But for a triangle of C, A is packed beyond this k, if it serves at least so many tiles across.
KERF_TUNED(reread_depth, 64, kRankK, 16, 256)
KERF_TUNED(reread_tiles, 8, kRankK, 2, 32)
// Packed weights are streamed a panel at a time, if they serve at most so many tiles across.
KERF_TUNED(streamed_weights_tiles, 12, kNarrow, 2, 32)
// Direct tiles prefetch a B of more than so many sixteenths of L2, and a C of more than so many.
KERF_TUNED(prefetched_b_sixteenths, 1 << 20, kThin, 4, 1 << 20)
KERF_TUNED(prefetched_c_sixteenths, 1 << 20, kMedium, 1, 1 << 20)
// Up to this many columns, packing A is much of the work, and its next block is prefetched.
KERF_TUNED(columns_to_prefetch_a, 8, kMedium, 8, 512)
// The share of L2 that a packed block of A takes.
KERF_TUNED(block_l2_sixteenths, 8, kMedium, 4, 12)
// An A of few rows is packed if it serves more than so many tiles across: from L2, or from beyond.
KERF_TUNED(tiles_worth_near_a, 8, kMedium, 2, 32)
KERF_TUNED(tiles_worth_far_a, 3, kMedium, 1, 16)
// A transposed A that serves no more tiles than this is packed into L1.
KERF_TUNED(tiles_for_a_in_l1, 8, kThin, 2, 32)
// The microkernel reads B in place nearly as fast, so B is packed only for so many tiles down: if
// it is row-major and beyond L2, or if a panel of it spans many pages or sets of the cache.
KERF_TUNED(tiles_worth_far_b, 6, kMedium, 2, 32)
KERF_TUNED(tiles_worth_scattered_b, 32, kMedium, 2, 128)
// Any other B is packed for so many blocks of A.
KERF_TUNED(blocks_worth_b, 12, kMedium, 1, 48)
// A row-major B of this size comes from memory, where some strides halve its speed unless packed.
KERF_TUNED(b_bytes_from_memory, 6 << 20, kThin, 1 << 20, 32 << 20)
// Not if its rows are no further apart than this, when they are one stream.
KERF_TUNED(one_stream_bytes, 512, kThin, 64, 2048)

// Threads share k if C has no more elements than this, in slices at least so deep and so long.
KERF_TUNED(sliced_c_elements, 256 << 10, kThreaded, 1 << 10, 1 << 20)
KERF_TUNED(slice_depth, 512, kThreaded, 128, 2048)
KERF_TUNED(slice_cycles, 40'000, kThreaded, 4'000, 160'000)
// They take a slice each if the sums of all have at most so many bytes for each thread.
KERF_TUNED(slice_sums_bytes_per_thread, 4 << 20, kThreaded, 256 << 10, 8 << 20)
// And only if k is so many times C's longer side. Otherwise C itself is worth dividing.
KERF_TUNED(sliced_aspect, 8, kThreaded, 2, 32)
// From here on, threads pack B together. Two do so only for a triangle, so a fit needs three cores.
KERF_TUNED(cycles_worth_a_team, 4'000'000, kThreaded, 500'000, 32'000'000)
// Not if C is more than so many times as wide as tall, when regions would hardly share their B.
KERF_TUNED(team_aspect, 4, kThreaded, 1, 16)
// Spare tasks let the quick threads relieve the slow, where a task is long enough to bear them.
KERF_TUNED(cycles_per_spare_task, 1'000'000, kThreaded, 100'000, 8'000'000)
// The most tasks for a thread. In a triangle, whose tasks are unequal, it always gets so many.
KERF_TUNED(most_tasks_per_thread, 4, kThreaded, 2, 8)
// The same two for an update, which the thread that factors the next panel joins late.
KERF_TUNED(cycles_per_late_task, 80'000, kThreadedLapack, 20'000, 1'000'000)
KERF_TUNED(most_late_tasks_per_thread, 12, kThreadedLapack, 2, 32)
// What one more region costs, as if it had more columns of C: to read its own A, to pack it, or to
// transpose it. To pack its own B is as if it had more vectors of rows.
KERF_TUNED(reading_a_columns, 6, kThreaded, 1, 24)
KERF_TUNED(packing_a_columns, 12, kThreaded, 4, 48)
KERF_TUNED(transposing_a_columns, 36, kThreaded, 8, 144)
KERF_TUNED(packing_b_vectors, 6, kThreaded, 1, 24)
// A cut in a column of C costs as much as so many multiply-adds, in a pass of at least this depth.
// In a triangle with a deeper pass, it costs as much as so many rows.
KERF_TUNED(restart_elements, 8 << 10, kThreaded, 1 << 10, 32 << 10)
KERF_TUNED(shallow_depth, 32, kThreaded, 8, 64)
KERF_TUNED(triangle_restart_rows, 16, kThreaded, 4, 64)

// trsm and trmm halve a triangle until it has at most this order.
KERF_TUNED(triangle_panel, 128, kTriangular, 16, kLargestTrianglePanel)
// A B with few rows leaves the panel kernel's lanes idle, so more of the work is left to gemm.
KERF_TUNED(triangle_panel_for_few_rows, 48, kTriangular, 16, kLargestTrianglePanel)
// Threads divide the rows of B if each gets so many, or if the triangle is so small that packing it
// again costs less than sharing its products.
KERF_TUNED(rows_worth_a_triangle, 120, kThreaded, 24, 480)
KERF_TUNED(cached_triangle_order, 384, kThreaded, 96, 1536)
// syr2k joins its two products into one up to this k, which saves a pass over C.
KERF_TUNED(joined_depth, 64, kRank2k, 16, 512)

// A matrix with short columns is a list of points, which are parted in registers, once it has so
// many. One with short rows is once its columns have so many bytes.
KERF_TUNED(least_parted_points, 128, kFewByLong, 32, 512)
KERF_TUNED(least_points_bytes, 1 << 10, kFewByLong, 512, 1 << 30)
// If gemv sums down those columns, they need so many.
KERF_TUNED(least_summed_bytes, 4 << 10, kFewByLong, 512, 1 << 30)
// A column of so many bytes fills enough of a vector for ger and gemm to update it as it is. Fewer do
// if gemm's B would have to be parted too. gemm counts only real parts, and parts at most so many rows.
KERF_TUNED(parted_bytes, 32, kFewByLong, 8, 32)
KERF_TUNED(twice_parted_bytes, 16, kFewByLong, 8, 64)
KERF_TUNED(parted_rows, 3, kFewByLong, 1, 4)
// trsm and trmm take the rows of B as points if they fill so many vectors.
KERF_TUNED(least_triangle_vectors, 4, kTriangular, 2, 16)
// From this k on, a tiny C is summed over points.
KERF_TUNED(least_summed_points, 256, kFewByLong, 64, 2048)
// What packing a vector of points costs the dot-product form, in eighths of a cycle.
KERF_TUNED(parting_cost, 16, kFewByLong, 4, 96)

// A matrix of this size comes to gemv from beyond L2.
KERF_TUNED(gemv_far_bytes, 2 << 20, kLevel2, 256 << 10, 8 << 20)
// Threads take slices of its columns unless it is so many times as tall as wide. They take rows of
// ger's matrix only if it is so many times.
KERF_TUNED(gemv_sliced_aspect, 4, kThreadedLevel2, 1, 16)
KERF_TUNED(ger_rows_aspect, 64, kThreadedLevel2, 16, 256)
// trmv and trsv give a triangle of this order to one kernel.
KERF_TUNED(triangle_for_one_kernel, 512, kThreadedLevel2, 512, 1024)
// A larger solve of so many bytes goes in strips of so many columns, whose rectangles threads share.
KERF_TUNED(trsv_strips_bytes, 4 << 20, kThreadedLevel2, 1 << 20, 16 << 20)
KERF_TUNED(trsv_strip_columns, 256, kThreadedLevel2, 64, 512)

// LU halves its columns until there are this few, or until they are so small as to stay in L1.
KERF_TUNED(lu_panel, 16, kLapack, 4, kWidestLuPanel)
KERF_TUNED(lu_panel_bytes, 36 << 10, kLapack, 8 << 10, 128 << 10)
// Cholesky's factorization halves a matrix until it has at most this order,
KERF_TUNED(cholesky_panel, 64, kLapack, 16, kLargestCholeskyPanel)
// and so do the inverse of a triangle and the product of two.
KERF_TUNED(inverse_panel, 32, kLapack, 8, kLargestSquare)
// A panel with columns of so many bytes is tall, and threads divide its rows.
KERF_TUNED(tall_panel_bytes, 128 << 10, kThreadedLapack, 32 << 10, 1 << 20)
// Factorizations of at least this order go from left to right, so that threads can look ahead,
KERF_TUNED(look_ahead_order, 192, kThreadedLapack, 96, 768)
// in panels that for LU and Cholesky have between these numbers of columns.
KERF_TUNED(narrowest_panel, 48, kThreadedLapack, 48, 96)
KERF_TUNED(widest_panel, 192, kThreadedLapack, 96, 384)
// So many threads update the next panel together. Fewer take so many groups of columns each.
KERF_TUNED(threads_to_update_together, 5, kThreadedLapack, 2, 16)
KERF_TUNED(update_groups_per_thread, 6, kThreadedLapack, 1, 16)
// Reflectors are gathered into blocks of this many, which gemm applies,
KERF_TUNED(reflector_block, 32, kLapack, 16, kLargestSquare)
// if they have at least this many rows, and as many columns to apply to.
KERF_TUNED(reflector_block_order, 128, kLapack, 32, 512)
// A pass of sytrd or gebrd is cut into slices of at least this size, for threads to take.
KERF_TUNED(reduction_slice_bytes, 128 << 10, kThreadedLapack, 32 << 10, 512 << 10)
// The sums of such a slice take at most this much, so that the stack can hold them.
KERF_TUNED(reduction_sums_bytes, 32 << 10, kThreadedLapack, 8 << 10, kStackBytes)
// sytrf takes the last so many columns element by element. Before them, its panels have from one to
// four times so many.
KERF_TUNED(indefinite_by_elements, 24, kLapack, 12, 48)
KERF_TUNED(indefinite_panel, 16, kLapack, 8, kWidestIndefinitePanel / 4)
// It keeps two columns of up to this size on the stack. It finds a longer one twice.
KERF_TUNED(indefinite_column_bytes, 16 << 10, kLapack, 4 << 10, kStackBytes / 2)

// Up to this order, vectors come from the QR iteration, which gives them the reference's signs.
KERF_TUNED(iterated_order, 25, kSpectral, 25, 48)
// Values alone do so up to these. Beyond, divide and conquer is quicker.
KERF_TUNED(iterated_eigenvalues, 12, kSpectral, 4, 25)
KERF_TUNED(iterated_singular_values, 5, kSpectral, 3, 25)
// It halves a matrix until it has at most this order.
KERF_TUNED(tridiagonal_leaf, 4, kSpectral, 3, kLargestLeaf)
KERF_TUNED(bidiagonal_leaf, 3, kSpectral, 3, kLargestLeaf)
// From this order on, two threads may take a half each.
KERF_TUNED(shared_halves_order, 32, kThreadedLapack, 16, 128)
// A merge makes so many columns of its square at once, or a quarter of them if that is more.
KERF_TUNED(merged_columns, 192, kSpectral, 64, 512)
// From this order on, the QR iteration applies the rotations of so many sweeps together.
KERF_TUNED(deferred_rotations_order, 48, kSpectral, 26, 128)
KERF_TUNED(deferred_sweeps, 16, kSpectral, 4, 64)
// syevr takes bisection and inverse iteration if it has so many rows for each value that is wanted.
KERF_TUNED(order_per_bisected_value, 16, kSpectral, 4, 64)
// The SVD begins with QR or LQ once one side is so many tenths of the other.
KERF_TUNED(compressed_aspect_tenths, 16, kSpectral, 11, 16)
// Vectors are transformed back by blocks of up to this many reflectors, and one for so many columns.
KERF_TUNED(wide_reflector_block, 96, kSpectral, 48, 192)
KERF_TUNED(columns_per_reflector, 6, kSpectral, 2, 16)
// Twice as many make one block if they are so many times as long as they are many, and no fewer than this.
KERF_TUNED(one_block_aspect, 3, kSpectral, 2, 16)
KERF_TUNED(one_block_columns, 16, kSpectral, 8, 64)
