# What is known of each routine, with LAPACK's equations. The unit tests share it with kerf-bench.
add_library(kerf_calls STATIC)
foreach(source call routines text lapack/equations lapack/estimates lapack/ldlt lapack/maps
    lapack/signatures lapack/solvers lapack/spectra)
  target_sources(kerf_calls PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${source}.cpp)
endforeach()
set_target_properties(kerf_calls PROPERTIES EXCLUDE_FROM_ALL ON)
