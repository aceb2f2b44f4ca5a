; Sandy Bridge and Ivy Bridge, with neither FMA nor AVX2: 16 × 6 floats, 8 × 6 doubles.
;
; A step is 12 multiplications on one port and 12 additions on another (12 cycles), while the two
; 16-byte load ports need 5. Broadcasts come straight from memory, so nothing waits for the shuffle
; port. One register takes every product: renaming keeps them apart.

%define VECTOR ymm
%assign VECTOR_BYTES 32
%assign MV 2
%assign NR 6

%include "microkernel.inc"

%define a_top    SPARE(0)
%define a_bottom SPARE(1)
%define b_value  SPARE(2)
%define product  SPARE(3)

%assign A_PREFETCH 512

%macro COLUMN 2
        BROADCAST_B b_value, %1, %2
        MULTIPLY product, a_top, b_value
        MULTIPLY b_value, a_bottom, b_value
        ADD_VECTORS SUM(0, %2), SUM(0, %2), product
        ADD_VECTORS SUM(1, %2), SUM(1, %2), b_value
%endmacro

%macro STEP 1
        vmovups a_top, A_VECTOR(%1, 0)
        vmovups a_bottom, A_VECTOR(%1, 1)
        COLUMN %1, 0
        COLUMN %1, 1
        COLUMN %1, 2
        prefetcht0 [a_panel + %1 * TILE_BYTES + A_PREFETCH - BIAS]
        COLUMN %1, 3
        COLUMN %1, 4
        COLUMN %1, 5
%endmacro

%macro ADD_SCALED 4
        MULTIPLY %4, %2, %3
        ADD_VECTORS %1, %1, %4
%endmacro

MICROKERNELS avx
