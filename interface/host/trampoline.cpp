// The assembly that binding.cpp needs. The trampoline calls kerf_resolve, and jumps to what that
// returns. Thunk i passes route i to the target that the route begins with. Both leave the caller's
// arguments and stack as they were, so they serve any signature.
#include "interface/host/binding.h"
#include "interface/names.h"

#ifdef __x86_64__
asm(R"(
  .macro for_each_argument action
    .set .Loffset, 128
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
      \action mov, %\register, .Loffset(%rsp)
      .set .Loffset, .Loffset + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
      \action movaps, %xmm\number, 16*\number(%rsp)
    .endr
  .endm
  .macro save move, register, place
    \move \register, \place
  .endm
  .macro restore move, register, place
    \move \place, \register
  .endm
  .macro trampoline
    sub $184, %rsp
    .cfi_adjust_cfa_offset 184
    for_each_argument save
    mov %r11, %rdi
    mov 184(%rsp), %rsi
    call kerf_resolve
    mov %rax, %r11
    for_each_argument restore
    add $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
  .endm
  .macro thunk
    lea kerf_routes + .Lroute(%rip), %r11
    jmp *(%r11)
  .endm
)");
#else
asm(R"(
  .macro for_each_argument move
    \move x0, x1, [sp, 16]
    \move x2, x3, [sp, 32]
    \move x4, x5, [sp, 48]
    \move x6, x7, [sp, 64]
    \move d0, d1, [sp, 80]
    \move d2, d3, [sp, 96]
    \move d4, d5, [sp, 112]
    \move d6, d7, [sp, 128]
  .endm
  .macro trampoline
    stp x29, x30, [sp, -144]!
    .cfi_adjust_cfa_offset 144
    .cfi_offset x29, -144
    .cfi_offset x30, -136
    for_each_argument stp
    mov x0, x9
    mov x1, x30
    bl kerf_resolve
    mov x16, x0
    for_each_argument ldp
    ldp x29, x30, [sp], 144
    .cfi_adjust_cfa_offset -144
    .cfi_restore x29
    .cfi_restore x30
    br x16
  .endm
  .macro thunk
    adrp x9, kerf_routes + .Lroute
    add x9, x9, :lo12:kerf_routes + .Lroute
    ldr x16, [x9]
    br x16
  .endm
)");
#endif

#define KERF_TEXT(macro) KERF_QUOTED(macro)
#define KERF_QUOTED(words) #words
// clang-format off
#define KERF_FUNCTION(name, code)                                                                 \
  ".balign 32\n .globl " name "\n .hidden " name "\n .type " name ", @function\n"                 \
  name ": .cfi_startproc\n" code ".cfi_endproc\n .size " name ", . - " name "\n"

asm(".pushsection .text\n"
    KERF_FUNCTION("kerf_trampoline", KERF_LANDING "trampoline\n")
    KERF_FUNCTION("kerf_thunks",
                  ".set .Lroute, 0\n"
                  ".rept " KERF_TEXT(KERF_MOST_ROUTES) "\n"
                  "1: " KERF_LANDING "thunk\n"
                  ".org 1b + " KERF_TEXT(KERF_THUNK_BYTES) "\n"
                  ".set .Lroute, .Lroute + " KERF_TEXT(KERF_ROUTE_BYTES) "\n"
                  ".endr\n")
    ".popsection");
// clang-format on
