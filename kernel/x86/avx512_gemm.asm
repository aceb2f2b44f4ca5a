; Skylake-X, Zen 4 and later: 48 × 8 floats, 24 × 8 doubles.
;
; A step is 24 FMAs (12 cycles on two pipes), 11 loads and 3 prefetches (7 cycles). Each broadcast
; serves three FMAs, where one folded into each FMA would saturate the load ports.

%define VECTOR zmm
%assign VECTOR_BYTES 64
%assign MV 3
%assign NR 8

%include "microkernel.inc"

%define a_top    SPARE(0)
%define a_middle SPARE(1)
%define a_bottom SPARE(2)
%define b_value  SPARE(3)

%assign A_PREFETCH 768      ; four steps, about three times the latency of L2

%macro COLUMN 2
        BROADCAST_B b_value, %1, %2
        ADD_PRODUCTS SUM(0, %2), a_top, b_value
        ADD_PRODUCTS SUM(1, %2), a_middle, b_value
        ADD_PRODUCTS SUM(2, %2), a_bottom, b_value
%endmacro

%macro PREFETCH_A 2
        prefetcht0 [a_panel + %1 * TILE_BYTES + %2 * VECTOR_BYTES + A_PREFETCH - BIAS]
%endmacro

%macro STEP 1
        vmovups a_top, A_VECTOR(%1, 0)
        vmovups a_middle, A_VECTOR(%1, 1)
        vmovups a_bottom, A_VECTOR(%1, 2)
        COLUMN %1, 0
        COLUMN %1, 1
        PREFETCH_A %1, 0
        COLUMN %1, 2
        COLUMN %1, 3
        PREFETCH_A %1, 1
        COLUMN %1, 4
        COLUMN %1, 5
        PREFETCH_A %1, 2
        COLUMN %1, 6
        COLUMN %1, 7
%endmacro

%macro ADD_SCALED 4
        FMA %1, %2, %3
%endmacro

; The instruction takes the unsigned bytes first.
%macro SIGNED_A 3
        vpdpbusd %1, %3, %2
%endmacro

MICROKERNELS avx512
WORD_MICROKERNELS avx512, pairs, PAIRS, 1
WORD_MICROKERNELS avx512, s8u7, SEVEN_BITS, 1
WORD_MICROKERNELS avx512, bf16, vdpbf16ps, 0
WORD_MICROKERNELS avx512, s8u8, SIGNED_A, 1
WORD_MICROKERNELS avx512, u8s8, vpdpbusd, 1
