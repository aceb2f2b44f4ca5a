; Haswell, Zen and later: 16 × 6 floats, 8 × 6 doubles.
;
; Twelve sums cover the latency of two FMA pipes. A step is 12 FMAs (6 cycles) and 8 loads
; (4 cycles), and takes one cache line of A: the least traffic from L2 of any tile that fits.

%define VECTOR ymm
%assign VECTOR_BYTES 32
%assign MV 2
%assign NR 6

%include "microkernel.inc"

%define a_top    SPARE(0)
%define a_bottom SPARE(1)
%define b_even   SPARE(2)
%define b_odd    SPARE(3)

%assign A_PREFETCH 512      ; eight steps, about three times the latency of L2

; Without a dot instruction, b_odd holds the products of integers instead.
%macro COLUMN_OF_INTEGERS 2
        BROADCAST_B b_even, %1, %2
        ADD_PRODUCTS SUM(0, %2), a_top, b_even, b_odd
        ADD_PRODUCTS SUM(1, %2), a_bottom, b_even, b_even
%endmacro

%macro TWO_COLUMNS 3
  %if SUMS_ARE_INTEGERS
        COLUMN_OF_INTEGERS %1, %2
        COLUMN_OF_INTEGERS %1, %3
  %else
        BROADCAST_B b_even, %1, %2
        BROADCAST_B b_odd, %1, %3
        FMA SUM(0, %2), a_top, b_even
        FMA SUM(1, %2), a_bottom, b_even
        FMA SUM(0, %3), a_top, b_odd
        FMA SUM(1, %3), a_bottom, b_odd
  %endif
%endmacro

%macro STEP 1
        vmovups a_top, A_VECTOR(%1, 0)
        vmovups a_bottom, A_VECTOR(%1, 1)
        TWO_COLUMNS %1, 0, 1
        prefetcht0 [a_panel + %1 * TILE_BYTES + A_PREFETCH - BIAS]
        TWO_COLUMNS %1, 2, 3
        TWO_COLUMNS %1, 4, 5
%endmacro

%macro ADD_SCALED 4
        FMA %1, %2, %3
%endmacro

%assign n 0
%rep 16
  %assign number_of_ymm%[n] n
  %assign n n + 1
%endrep
%define NUMBER(register) PASTE(number_of_, register)

; AVX-VNNI's vpdpbusd sum, unsigned, signed, which NASM 2.16 refuses: VEX.256.66.0F38.W0 50 /r.
%macro UNSIGNED_A 3-4
  %assign %%reg NUMBER(%1)
  %assign %%vvvv NUMBER(%2)
  %assign %%rm NUMBER(%3)
        db 0xc4, (~%%reg & 8) << 4 | (~%%rm & 8) << 2 | 0x42, (~%%vvvv & 15) << 3 | 0x05
        db 0x50, 0xc0 | (%%reg & 7) << 3 | %%rm & 7
%endmacro

%macro SIGNED_A 3-4
        UNSIGNED_A %1, %3, %2
%endmacro

MICROKERNELS avx2
WORD_MICROKERNELS avx2, pairs, PAIRS, 1
WORD_MICROKERNELS avx2, s8u7, SEVEN_BITS, 1
WORD_MICROKERNELS avx2, s8u8, SIGNED_A, 1
WORD_MICROKERNELS avx2, u8s8, UNSIGNED_A, 1
