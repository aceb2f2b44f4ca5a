find_package(benchmark REQUIRED)
add_executable(kerf_benchmark benchmark.cpp)
# Static, so that none of Kerf's names can stand in for a peer's own.
target_link_libraries(kerf_benchmark PRIVATE kerf_static benchmark::benchmark ${CMAKE_DL_LIBS})

add_executable(first_call first_call.c)
target_include_directories(first_call PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(first_call PRIVATE ${CMAKE_DL_LIBS})
