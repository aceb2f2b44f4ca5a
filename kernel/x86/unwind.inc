; Functions with unwind information, so that debuggers, profilers and crash handlers see through them.
;
;   FUNCTION name[, callee-saved registers]
;     ...                                    ; one entry, one exit, and rsp left alone
;   END_FUNCTION

%define DWARF_rbx 3
%define DWARF_rbp 6
%define DWARF_r12 12
%define DWARF_r13 13
%define DWARF_r14 14
%define DWARF_r15 15

%define CFA_ADVANCE 0x04
%define CFA_SET_OFFSET 0x0e
%define CFA_SAVED 0x80
%define CFA_RESTORED 0xc0

section .note.GNU-stack noalloc noexec nowrite progbits

; Every function begins with endbr64, and returns only to its caller. Without this note, the linker
; would turn control-flow protection off for the whole library.
section .note.gnu.property note alloc noexec nowrite align=8
        dd 4, 16, 5                     ; sizes of the name and the property; NT_GNU_PROPERTY_TYPE_0
        db "GNU", 0
        dd 0xc0000002, 4, 3, 0          ; GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK

section .eh_frame progbits alloc noexec nowrite align=8
..@common_entry:
        dd 20, 0                        ; length, identifier
        db 1, "zR", 0, 1, 0x78, 16      ; version, code unit 1, data unit -8, return column
        db 1, 0x1b                      ; addresses are 32-bit and relative
        db 0x0c, 7, 8, 0x90, 1, 0, 0    ; the frame is at rsp + 8, the return address under it

section .text

; These rule bytes hold from here on.
%macro UNWIND_RULE 1+
%%here:
  [section .eh_frame]
        db CFA_ADVANCE
        dd %%here - last_rule
        db %1
  __?SECT?__
  %xdefine last_rule %%here
%endmacro

%macro FUNCTION 1-*
  %push function
  %xdefine %$reversed %{-1:1}
        global %1:function hidden (%$end - %1)
        align 64
%1:
  %xdefine last_rule %1
  [section .eh_frame]
        dd %$entry_end - $ - 4
        dd $ - ..@common_entry
        dd %1 - $, %$end - %1
        db 0
  __?SECT?__
        endbr64
  %assign frame_bytes 8
  %rep %0 - 1
    %rotate 1
        push %1
    %assign frame_bytes frame_bytes + 8
        UNWIND_RULE CFA_SET_OFFSET, frame_bytes, CFA_SAVED + DWARF_%1, frame_bytes / 8
  %endrep
%endmacro

; Pops all its arguments but the last, which is the function's name.
%macro POP_SAVED 1-*
  %rep %0 - 1
        pop %1
    %assign frame_bytes frame_bytes - 8
        UNWIND_RULE CFA_SET_OFFSET, frame_bytes, CFA_RESTORED + DWARF_%1
    %rotate 1
  %endrep
%endmacro

%macro END_FUNCTION 0
        vzeroupper
        POP_SAVED %$reversed
        ret
%$end:
  [section .eh_frame]
        align 8, db 0
%$entry_end:
  __?SECT?__
  %pop
%endmacro
