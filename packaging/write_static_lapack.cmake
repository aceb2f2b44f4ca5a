# Writes libkerf_lapack.a, at the time of installing. It is a linker script, which first asks for each
# of Kerf's routines that the shared library jumps to, so that netlib's own are never taken.
execute_process(COMMAND ${nm} --dynamic --undefined-only ${library} OUTPUT_VARIABLE imports COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "scipy_[a-z0-9_]+" routines "${imports}")
list(TRANSFORM routines REPLACE "^scipy_" "")
list(JOIN routines "\n  " routines)
list(JOIN archives "\" \"" archives)
file(WRITE "${output}" "EXTERN(xerbla_\n  ${routines})\nGROUP(libkerf.a \"${archives}\")\n")
