; The frame of every gemm microkernel: void name(const Strip<T>&), as kernel/gemm_kernels.h describes it.
;
; For each whole tile it reads exactly k × mr of A and k × nr of B, and writes exactly mr × nr of C,
; which it reads only if beta is not zero. Edges never come here.
;
; A kernel set defines, before it calls MICROKERNELS:
;   VECTOR, VECTOR_BYTES   the register family (ymm or zmm) and its width
;   MV, NR                 the tile, in vectors and columns
;   STEP u                 one step of k, the u-th of an unrolled turn, by hand, from ADD_PRODUCTS sum, a, b
;   ADD_SCALED sum, beta, memory, spare        sum += beta * memory

%include "unwind.inc"
%use smartalign
alignmode p6, nojmp

%define KERF_STRIP_FIELD(name, field, offset) Strip. %+ name equ offset
%include "strip_fields.inc"

%define strip      rdi
%define a_panel    rsi
%define b_panel    rdx      ; columns 0 to 3
%define b_right    r8       ; columns 4 to 7 of a strided B
%define b_step     r9       ; bytes from one row of a strided B to the next
%define b_column   r10      ; bytes from one of its columns to the next
%define b_column3  r11
%define turns      rcx
%define cursor     rax      ; what to prefetch in the loop; a column of C outside it
%define c_tile     rbx
%define ldc        rbp      ; in bytes
%define tiles      r12
%define tile_ahead r13

%if NR > 8
  %error "b_panel and b_right reach only eight columns"
%endif

%assign UNROLL 4
%assign SHORT_K 24          ; up to here a tile ends before its own part of C could arrive,
%assign C_PREFETCH 320      ; so C is prefetched this far down
%assign BIAS 128            ; the panel pointers run this far ahead, for shorter displacements

%define PASTE(a, b) a %+ b
%define SUM(i, j) sum_ %+ i %+ _ %+ j
%define SPARE(n) spare_ %+ n
%define TILE_BYTES (MV * VECTOR_BYTES)

%define A_VECTOR(u, i) [a_panel + (u) * TILE_BYTES + (i) * VECTOR_BYTES - BIAS]

; register = B(step u, column j) in every lane.
%macro BROADCAST_B 3
  %if B_IS_PACKED
        BROADCAST %1, [b_panel + (%2 * NR + %3) * ELEMENT_BYTES - BIAS]
  %else
    %if %3 < 4
      %define %%base b_panel
    %else
      %define %%base b_right
    %endif
    %if %3 % 4 == 0
        BROADCAST %1, [%%base]
    %elif %3 % 4 == 3
        BROADCAST %1, [%%base + b_column3]
    %else
        BROADCAST %1, [%%base + b_column * (%3 % 4)]
    %endif
  %endif
%endmacro

; Runs so many steps of k, and moves both panels past them.
%macro STEPS 1
  %assign u 0
  %rep %1
        STEP u
    %if !B_IS_PACKED
        add b_panel, b_step
        add b_right, b_step
    %endif
    %assign u u + 1
  %endrep
        add a_panel, %1 * TILE_BYTES
  %if B_IS_PACKED
        add b_panel, %1 * NR * ELEMENT_BYTES
  %endif
%endmacro

; Applies a macro to each sum, with its place in C. `cursor` is at the tile's first column.
%macro FOR_EACH_SUM 1
  %assign j 0
  %rep NR
    %assign i 0
    %rep MV
        %1 SUM(i, j), [cursor + i * VECTOR_BYTES]
      %assign i i + 1
    %endrep
        add cursor, ldc
    %assign j j + 1
  %endrep
%endmacro

; Applies a macro to each sum's register alone.
%macro FOR_EACH_REGISTER 1
  %assign i 0
  %rep MV * NR
        %1 PASTE(VECTOR, i)
    %assign i i + 1
  %endrep
%endmacro

%macro CLEAR 1
        vxorps %1, %1, %1
%endmacro

%macro SCALE 1
        MULTIPLY %1, %1, SPARE(0)
%endmacro

%macro STORE 2
        vmovups %2, %1
%endmacro

%macro ADD_AND_STORE 2
        ADD_VECTORS %1, %1, %2
        vmovups %2, %1
%endmacro

%macro ADD_SCALED_AND_STORE 2
        ADD_SCALED %1, SPARE(0), %2, SPARE(1)
        vmovups %2, %1
%endmacro

; Prefetches the tile of C at `cursor`, and if asked the further line that an unaligned one reaches.
%macro PREFETCH_TILE 1
  %rep NR
    %assign line 0
    %rep TILE_BYTES / 64
        prefetcht0 [cursor + line * 64]
      %assign line line + 1
    %endrep
    %if %1
        prefetcht0 [cursor + TILE_BYTES - 1]
    %endif
        add cursor, ldc
  %endrep
%endmacro

; Jumps if the scalar in `strip` is 1. Bits are compared, as a float comparison can raise flags.
%macro JUMP_IF_ONE 2
        mov SCALAR_BITS, ONE_BITS
        cmp SCALAR_BITS, [strip + %1]
        je %2
%endmacro

%macro MICROKERNEL 2
  %assign B_IS_PACKED %2
FUNCTION %1, rbx, rbp, r12, r13
        mov a_panel, [strip + Strip.a]
        add a_panel, BIAS
        mov c_tile, [strip + Strip.c]
        imul ldc, [strip + Strip.ldc], ELEMENT_BYTES
        mov tiles, [strip + Strip.tiles]
        mov tile_ahead, [strip + Strip.ahead]
  %if !B_IS_PACKED
        imul b_step, [strip + Strip.b_row_stride], ELEMENT_BYTES
        imul b_column, [strip + Strip.b_column_stride], ELEMENT_BYTES
        lea b_column3, [b_column + b_column * 2]
  %endif

%%tile:
        cmp qword [strip + Strip.k], SHORT_K
        jbe %%short_k
        mov cursor, c_tile
        PREFETCH_TILE 1
        jmp %%prefetched
%%short_k:
        lea cursor, [c_tile + C_PREFETCH]
        PREFETCH_TILE 0
%%prefetched:
        FOR_EACH_REGISTER CLEAR
        mov b_panel, [strip + Strip.b]
  %if B_IS_PACKED
        add b_panel, BIAS
  %else
        lea b_right, [b_panel + b_column * 4]
  %endif
        mov cursor, tile_ahead
        add tile_ahead, [strip + Strip.ahead_per_tile]
        mov turns, [strip + Strip.k]
        sub turns, UNROLL
        jb %%last_steps
        align 32
%%turn:
        prefetcht1 [cursor]
        add cursor, [strip + Strip.ahead_per_turn]
        STEPS UNROLL
        sub turns, UNROLL
        jae %%turn
%%last_steps:
        add turns, UNROLL
        jz %%finish
%%step:
        STEPS 1
        dec turns
        jnz %%step

%%finish:
  %if !SUMS_ARE_INTEGERS
        JUMP_IF_ONE Strip.alpha, %%scaled
        BROADCAST SPARE(0), [strip + Strip.alpha]
        FOR_EACH_REGISTER SCALE
%%scaled:
  %endif
        JUMP_IF_ONE Strip.beta, %%beta_one
  %if !SUMS_ARE_INTEGERS
        mov SCALAR_BITS, [strip + Strip.beta]
        add SCALAR_BITS, SCALAR_BITS    ; drops the sign: -0 is zero too
        mov cursor, c_tile
        jz %%beta_zero
        BROADCAST SPARE(0), [strip + Strip.beta]
        FOR_EACH_SUM ADD_SCALED_AND_STORE
        jmp %%next
  %endif
%%beta_zero:
        mov cursor, c_tile
        FOR_EACH_SUM STORE
        jmp %%next
%%beta_one:
        mov cursor, c_tile
        FOR_EACH_SUM ADD_AND_STORE
%%next:
        add c_tile, TILE_BYTES
        dec tiles
        jnz %%tile
END_FUNCTION
%endmacro

; Emits kerf_<set>_<letter>gemm_<MV>x<NR>_packed and _strided. Arguments: set, letter, bytes, the
; register that holds a scalar's bits, and the bits of 1.
%macro PRECISION 5
  %assign SUMS_ARE_INTEGERS 0
  %assign ELEMENT_BYTES %3
  %define SCALAR_BITS %4
  %define ONE_BITS %5
  %define BROADCAST vbroadcasts%2
  %define MULTIPLY vmulp%2
  %define ADD_VECTORS vaddp%2
  %define FMA vfmadd231p%2
  %define ADD_PRODUCTS FMA
        MICROKERNEL kerf_%1_%2gemm_%[MV]x%[NR]_packed, 1
        MICROKERNEL kerf_%1_%2gemm_%[MV]x%[NR]_strided, 0
%endmacro

; sum += a · b in each word, which is two 16-bit integers, or four bytes of which b's have seven
; bits. The last argument is a register to spare.
%macro PAIRS 3-4 zmm31
        vpmaddwd %4, %2, %3
        vpaddd %1, %1, %4
%endmacro

%macro SEVEN_BITS 3-4 zmm31
        vpmaddubsw %4, %3, %2
        vpmaddwd %4, %4, [rel ones]
        vpaddd %1, %1, %4
%endmacro

[section .rodata align=64]
ones:   times VECTOR_BYTES / 2 dw 1
__?SECT?__

; Emits kerf_<set>_<name>_<MV>x<NR>_packed and _strided, for the words of kernel/narrow_kernels.h.
; Arguments: set, name, the instruction or macro for ADD_PRODUCTS, and whether sums are integers.
; Those take an alpha of 1 and a beta of 0 or 1.
%macro WORD_MICROKERNELS 4
  %assign SUMS_ARE_INTEGERS %4
  %define ADD_PRODUCTS %3
  %if SUMS_ARE_INTEGERS
    %define ADD_VECTORS vpaddd
    %define ONE_BITS 1
  %else
    %define ADD_VECTORS vaddps
    %define ONE_BITS __?float32?__(1.0)
  %endif
        MICROKERNEL kerf_%1_%2_%[MV]x%[NR]_packed, 1
        MICROKERNEL kerf_%1_%2_%[MV]x%[NR]_strided, 0
%endmacro

; Sums take the first registers, column by column; the steps and the epilogue share four more.
%macro NAME_REGISTERS 0
  %assign n 0
  %rep MV * NR + 4
    %if n < MV * NR
      %assign i n % MV
      %assign j n / MV
      %xdefine sum_%[i]_%[j] PASTE(VECTOR, n)
    %else
      %assign i n - MV * NR
      %xdefine spare_%[i] PASTE(VECTOR, n)
    %endif
    %assign n n + 1
  %endrep
%endmacro

%macro MICROKERNELS 1
        NAME_REGISTERS
        PRECISION %1, d, 8, rax, __?float64?__(1.0)
        PRECISION %1, s, 4, eax, __?float32?__(1.0)     ; last, since words keep its definitions
%endmacro
