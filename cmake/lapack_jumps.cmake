# Writes OUTPUT, a C file that defines each routine that both NETLIB and KERF have, as a jump to
# Kerf's. It goes by SciPy's name for the routine, which nothing else in the library defines.
# With BIND_BLAS, NETLIB's calls of the BLAS get hidden jumps, which no other BLAS can displace.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND ${NM} --dynamic --defined-only ${KERF} OUTPUT_VARIABLE kerf COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${NM} ${NETLIB} OUTPUT_VARIABLE netlib ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TU] [a-z0-9_]+" netlib "${netlib}")
list(REMOVE_DUPLICATES netlib)

set(source [[
#ifdef __x86_64__
#define JUMP(to) "endbr64\n jmp " #to "@PLT\n"
#else
#define JUMP(to) "hint 34\n b " #to "\n"
#endif
#define DEFINE(name, to) \
  __asm__(".text\n .balign 16\n .globl " #name "\n .type " #name ", @function\n" \
          #name ": .cfi_startproc\n" JUMP(to) ".cfi_endproc\n .size " #name ", . - " #name);
#define DEFINE_HIDDEN(name, to) DEFINE(name, to) __asm__(".hidden " #name);
DEFINE(xerbla_, kerf_private_xerbla_)
]])
string(REGEX MATCHALL "scipy_[a-z0-9_]+" aliases "${kerf}")
foreach(alias IN LISTS aliases)
  string(REPLACE scipy_ "" name ${alias})
  if(" T ${name}" IN_LIST netlib)
    string(APPEND source "DEFINE(${name}, ${alias})\n")
  elseif(BIND_BLAS AND " U ${name}" IN_LIST netlib)
    string(APPEND source "DEFINE_HIDDEN(${name}, ${alias})\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${source}")
