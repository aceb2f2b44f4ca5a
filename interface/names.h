// An exported name is a stub in assembly, with a record. The stub goes straight on to Kerf's own
// function if the name has been opened, and no library has come since. Otherwise a trampoline asks
// interface/host/binding.cpp where the call must go.
#pragma once

#include <cstdint>

namespace kerf {

enum class NameKind : char {
  kRoutine,
  kReturnsFloat,    // A Fortran function, to which f2c gives a double.
  kReturnsComplex,  // One to which f2c and Intel's compilers give a first argument instead.
  kHandler,         // Of errors.
  kSupport,         // Nothing that computes, such as a thread control.
  kProvidersOwn,    // The same, but Kerf's is only for want of another.
};

// An address as its distance from here, which needs no work as the library loads.
template <class T>
struct Nearby {
  std::int32_t distance;

  T* get() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it points into no object that the compiler knows.
    return reinterpret_cast<T*>(reinterpret_cast<std::intptr_t>(this) + distance);
  }
};

struct NameState;

struct Name {
  Nearby<const char> text;
  Nearby<void> stub, own;
  Nearby<void> wide;  // For callers with 64-bit integers. It is `own` if the name fixes their size.
  Nearby<const NameKind> kind;
  Nearby<NameState> state;  // 64 bytes. The first 8 are the count of loads at which it was opened.
};

}  // namespace kerf

// The trampoline gets the record in a register that holds no argument.
// clang-format off
#ifdef __x86_64__
#ifdef __CET__
#define KERF_LANDING "endbr64\n"
#else
#define KERF_LANDING ""
#endif
#define KERF_STUB_CODE(own)                                                                       \
  "mov kerf_load_counter(%rip), %r11\n"                                                           \
  "mov (%r11), %r11\n"                                                                            \
  "cmp 4f(%rip), %r11\n"                                                                          \
  "je " own "\n"                                                                                  \
  "lea 2f(%rip), %r11\n"                                                                          \
  "jmp kerf_trampoline\n"
#else
#define KERF_LANDING "hint 34\n"  // bti c
#define KERF_STUB_CODE(own)                                                                       \
  "adrp x9, kerf_load_counter\n"                                                                  \
  "ldr x9, [x9, :lo12:kerf_load_counter]\n"                                                       \
  "ldr x9, [x9]\n"                                                                                \
  "adrp x10, 4f\n"                                                                                \
  "ldr x10, [x10, :lo12:4f]\n"                                                                    \
  "cmp x9, x10\n"                                                                                 \
  "b.ne 5f\n"                                                                                     \
  "b " own "\n"                                                                                   \
  "5: adrp x9, 2f\n"                                                                              \
  "add x9, x9, :lo12:2f\n"                                                                        \
  "b kerf_trampoline\n"
#endif

// The linkage is globl or weak. The last three are C names: two functions, and a NameKind.
#define KERF_STUB(linkage, name, own, wide, kind)                                                 \
  "." #linkage " " #name "\n"                                                                     \
  ".type " #name ", @function\n"                                                                  \
  #name ": 1:\n"                                                                                  \
  KERF_LANDING KERF_STUB_CODE(#own)                                                               \
  ".size " #name ", . - 1b\n"                                                                     \
  ".pushsection kerf_names, \"a\", @progbits\n"                                                   \
  ".balign 4\n"                                                                                   \
  "2: .long 3f - ., 1b - ., " #own " - ., " #wide " - ., " #kind " - ., 4f - .\n"                 \
  ".section .rodata.str1.1, \"aMS\", @progbits, 1\n"                                              \
  "3: .asciz \"" #name "\"\n"                                                                     \
  ".section .bss.kerf_names, \"aw\", @nobits\n"                                                   \
  ".balign 64\n"                                                                                  \
  "4: .zero 64\n"                                                                                 \
  ".popsection\n"

// Stubs have no frame, so several can share an entry in the table for unwinding.
#define KERF_EXPORT(stubs)                                                                        \
  asm(".pushsection .text.kerf_stubs, \"ax\", @progbits\n.balign 4\n"                             \
      ".cfi_startproc\n" stubs ".cfi_endproc\n.popsection");

#define KERF_KIND(symbol, kind) extern "C" [[gnu::used]] constexpr kerf::NameKind symbol = kind;

// For what is no routine. KERF_SUPPORT(globl, f, kSupport) exports the function kerf_f as f.
#define KERF_SUPPORT_AS(linkage, name, own, kind)                                                 \
  KERF_KIND(kerf_kind_##name, kerf::NameKind::kind)                                               \
  KERF_EXPORT(KERF_STUB(linkage, name, own, own, kerf_kind_##name))
#define KERF_SUPPORT(linkage, name, kind) KERF_SUPPORT_AS(linkage, name, kerf_##name, kind)
// clang-format on
