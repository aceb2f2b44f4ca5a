// The assembly that timers.cpp needs. kerf_timed_call makes the caller's call again from a frame of
// its own, and stops the clock when that returns. It cannot know the signature, so it passes on
// every argument register and 40 words of the stack. LAPACK's longest list, zuncsd's, needs 32.
#include "interface/host/thunks.h"
#include "timing/timers.h"

asm(".set .Lstack_bytes, 40 * 8");

#ifdef __x86_64__
asm(R"(
  .macro for_each_result action
    \action movaps, %xmm0, 0(%rsp)
    \action movaps, %xmm1, 16(%rsp)
    \action mov, %rax, 32(%rsp)
    \action mov, %rdx, 40(%rsp)
  .endm
  .macro timed_call
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $.Lstack_bytes, %rsp
    .set .Lcopied, 0
    .rept .Lstack_bytes / 16
      movups 16 + .Lcopied(%rbp), %xmm8
      movups %xmm8, .Lcopied(%rsp)
      .set .Lcopied, .Lcopied + 16
    .endr
    call kerf_clock_trampoline
    for_each_result save
    call kerf_stop_clock
    for_each_result restore
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
  .endm
)");
#else
asm(R"(
  .macro for_each_result move
    \move d0, d1, [sp]
    \move x0, x1, [sp, 16]
  .endm
  .macro timed_call
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    sub sp, sp, .Lstack_bytes
    .set .Lcopied, 0
    .rept .Lstack_bytes / 16
      ldp x9, x10, [x29, 16 + .Lcopied]
      stp x9, x10, [sp, .Lcopied]
      .set .Lcopied, .Lcopied + 16
    .endr
    bl kerf_clock_trampoline
    for_each_result stp
    bl kerf_stop_clock
    for_each_result ldp
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
  .endm
)");
#endif

// 0x1b says that the personality's address is a 32-bit distance.
// clang-format off
asm(".pushsection .text\n"
    KERF_THUNKS("kerf_timer_thunks", "kerf_timers", KERF_MOST_TIMERS, KERF_TIMER_BYTES)
    KERF_TRAMPOLINE("kerf_timer_trampoline", "kerf_enter_timer")
    KERF_TRAMPOLINE("kerf_clock_trampoline", "kerf_start_clock")
    KERF_FUNCTION("kerf_timed_call",
                  ".cfi_personality 0x1b, kerf_timed_call_personality\n"
                  KERF_LANDING "timed_call\n")
    ".popsection");
// clang-format on
