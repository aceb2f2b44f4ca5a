find_package(benchmark 1.7 QUIET)
find_package(nlohmann_json 3.9 QUIET)
if(NOT benchmark_FOUND OR NOT nlohmann_json_FOUND)
  message(NOTICE "kerf-bench is left out: it needs libbenchmark-dev and nlohmann-json3-dev.")
  return()
endif()
# binding.h relies on their calling conventions.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64|aarch64|arm64)$")
  message(NOTICE "kerf-bench is left out: it runs on x86-64 and AArch64 only.")
  return()
endif()

# The tool loads Kerf as it does any other library, from a path relative to its own.
file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# In a header, so that a new prefix recompiles only what includes it.
file(GENERATE OUTPUT where_kerf_is.h CONTENT
  "#define KERF_LIBDIR_FROM_BINDIR \"${libdir_from_bindir}\"\n#define KERF_SONAME \"$<TARGET_SONAME_FILE_NAME:kerf>\"\n")
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS
  KERF_VERSION="${PROJECT_VERSION}")

add_library(kerf_bench_parts STATIC
  binding.cpp cases.cpp check.cpp compare.cpp data.cpp field.cpp files.cpp fuzzer.cpp json.cpp
  machine.cpp operands.cpp options.cpp plot.cpp race.cpp ready_call.cpp rounds.cpp serve.cpp statistics.cpp
  suites.cpp table.cpp trace.cpp worker.cpp lapack/calling.cpp lapack/inputs.cpp lapack/residuals.cpp)
target_include_directories(kerf_bench_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kerf_bench_parts PRIVATE
  kerf_calls benchmark::benchmark nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_executable(kerf-bench main.cpp)
target_link_libraries(kerf-bench PRIVATE kerf_bench_parts)
set_target_properties(kerf-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(kerf-bench kerf)
if(KERF_INSTALL)
  install(TARGETS kerf-bench RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()

if(KERF_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/test/bench unit_tests)
  add_subdirectory(${PROJECT_SOURCE_DIR}/ctest/bench outside_tests)
endif()
