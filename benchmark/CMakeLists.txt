find_package(benchmark REQUIRED)
add_executable(kerf_benchmark benchmark.cpp)
target_link_libraries(kerf_benchmark PRIVATE kerf_bench_parts benchmark::benchmark ${CMAKE_DL_LIBS})
target_compile_definitions(kerf_benchmark PRIVATE KERF_LIBRARY="$<TARGET_FILE:kerf>")
add_dependencies(kerf_benchmark kerf)

add_executable(first_call first_call.c)
target_include_directories(first_call PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(first_call PRIVATE ${CMAKE_DL_LIBS})
