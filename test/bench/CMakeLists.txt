if(NOT TARGET GTest::gtest_main)
  find_package(GTest REQUIRED)
endif()
add_executable(kerf_bench_test calls_test.cpp lapack_test.cpp results_test.cpp)
target_include_directories(kerf_bench_test PRIVATE ${PROJECT_SOURCE_DIR}/benchmark)
target_compile_options(kerf_bench_test PRIVATE -O0)
target_compile_definitions(kerf_bench_test PRIVATE
  KERF_LIBRARY="$<TARGET_FILE:kerf>" FORTRAN_ONLY_LIBRARY="$<TARGET_FILE:only_fortran>"
  WIDE_LIBRARY="$<TARGET_FILE:only_wide>" REFERENCE_LAPACK="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack/liblapack.so.3")
target_link_libraries(kerf_bench_test PRIVATE kerf_bench_parts GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(kerf_bench_test kerf only_fortran only_wide)
add_test(NAME bench.unit COMMAND kerf_bench_test --gtest_brief=1)
