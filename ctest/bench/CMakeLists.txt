# Libraries for kerf-bench to judge: a plain dgemm and dgetrf, with one flaw each.
foreach(flaw none slow erratic wrong crash hang)
  string(TOUPPER ${flaw} macro)
  add_library(mock_${flaw} MODULE mock_blas.c mock_lapack.c)
  target_compile_definitions(mock_${flaw} PRIVATE FLAW=${macro})
endforeach()

# Kerf's own code under only some of its names, as other libraries have them.
function(add_renamed_kerf name pattern)
  file(CONFIGURE OUTPUT ${name}.map CONTENT "{ global: ${pattern}; local: *; };\n")
  file(CONFIGURE OUTPUT empty.c CONTENT "")
  add_library(${name} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(${name} PRIVATE -Wl,--whole-archive kerf_static -Wl,--no-whole-archive)
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
endfunction()
add_renamed_kerf(only_fortran "[diz]*_; c[a-z][a-km-z]*_; s[a-z][a-hj-z]*_")
add_renamed_kerf(only_scipy "scipy_cblas_*64_")
add_renamed_kerf(only_wide "scipy_*_64_")

add_test(NAME bench.outside COMMAND /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/ctest/bench/test_bench.py)
set_tests_properties(bench.outside PROPERTIES ENVIRONMENT
  "KERF_BENCH=$<TARGET_FILE:kerf-bench>;KERF_LIBRARY=$<TARGET_FILE:kerf>;MOCKS=${CMAKE_CURRENT_BINARY_DIR};LIBDIR_FROM_BINDIR=${libdir_from_bindir}")
