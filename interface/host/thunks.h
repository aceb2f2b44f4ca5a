// Assembly that stands between a caller and a function of any signature. A thunk passes its entry
// of a table to the address that the entry begins with. A trampoline gives that entry and the
// return address to a resolver, and jumps to what that returns. Both leave the caller's arguments
// and stack as they were.
#pragma once

#include "interface/names.h"

#if defined(__x86_64__) && !defined(__CET__)
#define KERF_THUNK_BYTES 10
#elif defined(__x86_64__)
#define KERF_THUNK_BYTES 14
#else
#define KERF_THUNK_BYTES 20
#endif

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
  .macro trampoline resolver
    sub $184, %rsp
    .cfi_adjust_cfa_offset 184
    for_each_argument save
    mov %r11, %rdi
    mov 184(%rsp), %rsi
    call \resolver
    mov %rax, %r11
    for_each_argument restore
    add $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
  .endm
  .macro thunk entry
    lea \entry(%rip), %r11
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
  .macro trampoline resolver
    stp x29, x30, [sp, -144]!
    .cfi_adjust_cfa_offset 144
    .cfi_offset x29, -144
    .cfi_offset x30, -136
    for_each_argument stp
    mov x0, x9
    mov x1, x30
    bl \resolver
    mov x16, x0
    for_each_argument ldp
    ldp x29, x30, [sp], 144
    .cfi_adjust_cfa_offset -144
    .cfi_restore x29
    .cfi_restore x30
    br x16
  .endm
  .macro thunk entry
    adrp x9, \entry
    add x9, x9, :lo12:\entry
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

#define KERF_TRAMPOLINE(name, resolver)                                                           \
  KERF_FUNCTION(name, KERF_LANDING "trampoline " resolver "\n")

#define KERF_THUNKS(name, table, count, entry_bytes)                                              \
  KERF_FUNCTION(name,                                                                             \
                ".set .Lentry, 0\n"                                                               \
                ".rept " KERF_TEXT(count) "\n"                                                    \
                "1: " KERF_LANDING "thunk " table "+.Lentry\n"                                    \
                ".org 1b + " KERF_TEXT(KERF_THUNK_BYTES) "\n"                                     \
                ".set .Lentry, .Lentry + " KERF_TEXT(entry_bytes) "\n"                            \
                ".endr\n")
// clang-format on
