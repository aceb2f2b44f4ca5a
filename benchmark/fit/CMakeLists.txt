add_library(kerf_fit_parts STATIC numbers.cpp search.cpp stopwatch.cpp workloads.cpp)
target_include_directories(kerf_fit_parts PUBLIC ${PROJECT_SOURCE_DIR})
# The tool looks routines up by name, as kerf-bench does, and tunes them from within.
target_link_libraries(kerf_fit_parts PUBLIC kerf_bench_parts
  -rdynamic -Wl,--whole-archive kerf_static -Wl,--no-whole-archive)

add_executable(kerf-fit main.cpp)
target_link_libraries(kerf-fit PRIVATE kerf_fit_parts)

if(KERF_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/test/fit unit_tests)
endif()
