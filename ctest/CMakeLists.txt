# Tests from the outside: programs that see only the public headers and the built libraries.
foreach(kind shared static)
  add_executable(c_caller_${kind} c_caller.c)
  set_target_properties(c_caller_${kind} PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
  target_compile_definitions(c_caller_${kind} PRIVATE VERSION="${PROJECT_VERSION}")
endforeach()
target_link_libraries(c_caller_shared PRIVATE kerf)
# By file name, or CMake would add the C++ runtime, which must not be needed.
add_dependencies(c_caller_static kerf_static)
target_include_directories(c_caller_static PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(c_caller_static PRIVATE $<TARGET_FILE:kerf_static> m -static -Wl,--fatal-warnings)

# The C program, with these variables set, must print exactly what the pattern says.
function(add_c_test name pattern)
  add_test(NAME c.${name} COMMAND c_caller_shared)
  set_tests_properties(c.${name} PROPERTIES ENVIRONMENT "${ARGN}" PASS_REGULAR_EXPRESSION "^${pattern}$")
endfunction()

set(any_set "(portable|avx|avx2|avx512)\n")
add_test(NAME c.static COMMAND c_caller_static)
add_c_test(is_quiet "${any_set}" KERF_ARCH=)
add_c_test(arch_in_any_case "portable\n" KERF_ARCH=PorTable)
add_c_test(unknown_arch "kerf: KERF_ARCH=sse9 is not a kernel set of this build. using ${any_set}${any_set}" KERF_ARCH=sse9)
add_c_test(one_thread_starts_none "${any_set}" KERF_NUM_THREADS=1 THREADS_EXPECTED=1)
add_c_test(more_threads_than_cores "${any_set}" KERF_NUM_THREADS=5 THREADS_EXPECTED=5)
add_c_test(senseless_thread_count "kerf: KERF_NUM_THREADS=many is not [^\n]*\n${any_set}" KERF_NUM_THREADS=many)
add_c_test(bad_argument "kerf: cblas_dgemm: parameter 9 is invalid: lda is too small\n${any_set}" MAKE_A_MISTAKE=1)

add_test(NAME footprint
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/footprint.sh $<TARGET_FILE:kerf> $<TARGET_FILE:kerf_static>)

if(KERF_X86)
  add_test(NAME build.missing_nasm_is_explained
    COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/no-nasm
            -DCMAKE_ASM_NASM_COMPILER=OFF)
  set_tests_properties(build.missing_nasm_is_explained PROPERTIES PASS_REGULAR_EXPRESSION "NASM was not found")
endif()
