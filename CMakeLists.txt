cmake_minimum_required(VERSION 3.22)
project(Kerf VERSION 0.3.0 DESCRIPTION "A fast, safe and small BLAS" LANGUAGES C CXX)

option(KERF_PORTABLE_ONLY "Build the portable kernel set alone, which needs no NASM" OFF)
option(KERF_CUDA "Build libkerf_cuda.so, if nvcc is found" ${PROJECT_IS_TOP_LEVEL})
option(KERF_BENCH "Build kerf-bench, if the libraries that it needs are found" ${PROJECT_IS_TOP_LEVEL})
option(KERF_INSTALL "Have rules to install and package Kerf" ${PROJECT_IS_TOP_LEVEL})
option(KERF_TESTS "Build the tests" OFF)
option(KERF_BENCHMARKS "Build the benchmarks" OFF)
option(KERF_WERROR "Treat warnings as errors" OFF)
set(KERF_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# A project that includes Kerf means its options for C and C++, not for NASM. If it names no build
# type, it still wants a fast BLAS.
get_directory_property(inherited COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${inherited}>")
add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:>>:-O2>")
find_package(Threads REQUIRED)
include(GNUInstallDirs)

# A fused multiply-add happens only where the source says so, or bits would vary from tile to tile.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off;-fno-fast-math;-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
# Linked with fast math, a library flushes subnormals in whatever loads it. It takes all three to undo.
add_link_options(-O2 -fno-fast-math -fno-unsafe-math-optimizations)
if(KERF_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
if(KERF_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${KERF_SANITIZE};-fno-sanitize-recover=all;-g1;-O1>")
  add_link_options(-fsanitize=${KERF_SANITIZE})
  add_compile_definitions(KERF_CHECK_INVARIANTS)
endif()

# What every part of the library is compiled with. It must not need the C++ runtime.
add_library(kerf_settings INTERFACE)
target_include_directories(kerf_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(kerf_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fvisibility=hidden;-fasynchronous-unwind-tables>"
  # The exported names are in assembly, which link-time optimization cannot see.
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-lto>"
  # Merged loads of fields that were just stored one by one stall, and double a tiny call's time.
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-tree-slp-vectorize>"
  # Padding before functions and the targets of jumps takes 150 kB, and gains nothing.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-align-jumps;-falign-functions=16:8>"
  # Nor does copying a block to spare a jump.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=max-grow-copy-bb-insns=1>"
  # The source says which loops to unroll or vectorize. Clang would enlarge all the others too, and
  # warn of each that it fails to unroll.
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-unroll-loops;-fno-vectorize;-Wno-pass-failed>")
target_compile_definitions(kerf_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:KERF_VERSION=\"${PROJECT_VERSION}\">")

# The kernel sets take longest to compile, so they come first.
add_library(kerf_objects OBJECT)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT KERF_PORTABLE_ONLY)
  set(KERF_X86 ON)
  include(cmake/x86.cmake)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$" AND NOT KERF_PORTABLE_ONLY)
  set(KERF_ARM ON)
  target_sources(kerf_objects PRIVATE kernel/arm/neon.cpp kernel/arm/neon_narrow.cpp kernel/arm/neon_points.cpp
    kernel/arm/neon_spectral.cpp kernel/arm/cpu.cpp)
  set_property(SOURCE kernel/sets.cpp PROPERTY COMPILE_DEFINITIONS KERF_SET_neon)
  # GCC would move every load to the top of a tile's loop, and spill its sums.
  set_property(SOURCE kernel/arm/neon.cpp kernel/arm/neon_narrow.cpp PROPERTY COMPILE_OPTIONS
    $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
endif()
target_sources(kerf_objects PRIVATE
  kernel/portable/portable.cpp
  kernel/portable/portable_narrow.cpp
  kernel/portable/portable_points.cpp
  kernel/portable/portable_spectral.cpp
  kernel/sets.cpp
  driver/context.cpp
  driver/gemm/batch.cpp
  driver/gemm/dispatch.cpp
  driver/gemm/engine.cpp
  driver/gemm/narrow/multiply.cpp
  driver/gemm/narrow/operand.cpp
  driver/gemm/pack_format.cpp
  driver/gemm/planner/plan.cpp
  driver/gemm/planner/strategies.cpp
  driver/gemm/planner/summation.cpp
  driver/gemm/planner/threading.cpp
  driver/gemm/prepacked.cpp
  driver/gemm/symmetric_operand.cpp
  driver/gemm/team.cpp
  driver/lapack/bidiagonal.cpp
  driver/lapack/block_reflector.cpp
  driver/lapack/cholesky.cpp
  driver/lapack/householder.cpp
  driver/lapack/inverse.cpp
  driver/lapack/least_squares.cpp
  driver/lapack/lu.cpp
  driver/lapack/norms.cpp
  driver/lapack/pivots.cpp
  driver/lapack/qr.cpp
  driver/lapack/range.cpp
  driver/lapack/rotations.cpp
  driver/lapack/singular.cpp
  driver/lapack/tiny/factorizations.cpp
  driver/lapack/tiny/solves.cpp
  driver/lapack/tridiagonal.cpp
  driver/lapack/twins.cpp
  driver/level1/vectors.cpp
  driver/level2/gemv.cpp
  driver/level2/ger.cpp
  driver/level2/points.cpp
  driver/level2/symv.cpp
  driver/level2/trxv.cpp
  driver/level3/copies.cpp
  driver/level3/symmetric.cpp
  driver/level3/three_products.cpp
  driver/level3/triangular.cpp
  driver/runtime/host/borrowed.cpp
  driver/runtime/machine/cpu_quota.cpp
  driver/runtime/machine/cpus.cpp
  driver/runtime/crew.cpp
  driver/runtime/host/host.cpp
  driver/runtime/host/library.cpp
  driver/runtime/host/modules.cpp
  driver/runtime/host/openmp.cpp
  driver/runtime/pool.cpp
  driver/runtime/report.cpp
  driver/runtime/scratch.cpp
  driver/runtime/thread_count.cpp
  driver/runtime/workers.cpp
  driver/solvers/condition.cpp
  driver/solvers/indefinite/exchanges.cpp
  driver/solvers/indefinite/factor.cpp
  driver/solvers/indefinite/inverse.cpp
  driver/solvers/indefinite/solve.cpp
  driver/solvers/pivoted_qr.cpp
  driver/solvers/rank_deficient.cpp
  driver/spectral/back_transform.cpp
  driver/spectral/condensed/basis.cpp
  driver/spectral/condensed/bidiagonal_iteration.cpp
  driver/spectral/condensed/bisection.cpp
  driver/spectral/condensed/divide.cpp
  driver/spectral/condensed/inverse_iteration.cpp
  driver/spectral/condensed/merge.cpp
  driver/spectral/condensed/methods.cpp
  driver/spectral/condensed/tridiagonal_iteration.cpp
  driver/spectral/generalized.cpp
  driver/spectral/hermitian.cpp
  driver/spectral/least_norm.cpp
  driver/spectral/room.cpp
  driver/spectral/scaling.cpp
  driver/spectral/svd.cpp
  interface/blas/copies.cpp
  interface/blas/gemm.cpp
  interface/blas/gemm_batch.cpp
  interface/blas/gemm_narrow.cpp
  interface/blas/gemm_pack.cpp
  interface/blas/level1.cpp
  interface/blas/level2.cpp
  interface/blas/level2_update.cpp
  interface/blas/level3.cpp
  interface/errors.cpp
  interface/host/binding.cpp
  interface/host/cblas_xerbla.cpp
  interface/host/cblas_xerbla_64.cpp
  interface/host/control.cpp
  interface/host/conventions.cpp
  interface/host/lsame.cpp
  interface/host/openblas.cpp
  interface/host/other_libraries.cpp
  interface/host/trampoline.cpp
  interface/host/xerbla.cpp
  interface/host/xerbla_forms.cpp
  interface/lapack/cholesky.cpp
  interface/lapack/condition.cpp
  interface/lapack/eigenvalues.cpp
  interface/lapack/indefinite.cpp
  interface/lapack/lu.cpp
  interface/lapack/norms.cpp
  interface/lapack/pivoted_qr.cpp
  interface/lapack/qr.cpp
  interface/lapack/reductions.cpp
  interface/lapack/singular_values.cpp
  interface/trace/fortran.cpp
  interface/trace/summary.cpp
  interface/trace/trace.cpp)
target_link_libraries(kerf_objects PRIVATE kerf_settings)
# Copying code to spare a well predicted branch, and padding before loops, gain little but in the
# main kernels of the newer sets.
get_target_property(compact kerf_objects SOURCES)
list(FILTER compact EXCLUDE REGEX "\\.asm$|/(avx2|avx512|neon)\\.cpp$")
set_property(SOURCE ${compact} APPEND PROPERTY COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:--param=max-jump-thread-duplication-stmts=2>"
  "$<$<CXX_COMPILER_ID:GNU>:--param=max-fsm-thread-path-insns=2>"
  "$<$<CXX_COMPILER_ID:GNU>:-fno-align-loops>"
  "$<$<CXX_COMPILER_ID:Clang>:-falign-loops=1>")
# With a frame pointer, the tables for unwinding need no entry for each push and pop.
list(FILTER compact EXCLUDE REGEX "kernel/|driver/lapack/tiny/|interface/blas/(gemm|level1).cpp")
set_property(SOURCE ${compact} APPEND PROPERTY COMPILE_OPTIONS -fno-omit-frame-pointer)
# The loops of these drivers mostly call kernels, so a second copy of each loop's test gains nothing,
# nor does aligning their functions. Both gain too little in the older sets.
list(FILTER compact INCLUDE REGEX "driver/")
list(FILTER compact EXCLUDE REGEX "/(condensed|indefinite|level1)/")
set_property(SOURCE ${compact} kernel/portable/portable.cpp kernel/x86/avx.cpp APPEND PROPERTY COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ch;-fno-align-functions>")
# These seldom run, or only hand their work on, so their size counts for more than their speed.
if(NOT KERF_SANITIZE)
  set_property(SOURCE
    driver/gemm/team.cpp
    driver/lapack/least_squares.cpp
    driver/level3/three_products.cpp
    driver/runtime/host/host.cpp
    driver/runtime/host/library.cpp
    driver/runtime/host/modules.cpp
    driver/runtime/machine/cpu_quota.cpp
    driver/runtime/machine/cpus.cpp
    driver/runtime/thread_count.cpp
    driver/solvers/condition.cpp
    driver/solvers/rank_deficient.cpp
    driver/spectral/back_transform.cpp
    driver/spectral/condensed/inverse_iteration.cpp
    driver/spectral/generalized.cpp
    driver/spectral/least_norm.cpp
    interface/host/binding.cpp
    interface/host/conventions.cpp
    interface/host/openblas.cpp
    interface/host/other_libraries.cpp
    interface/trace/summary.cpp
    interface/lapack/condition.cpp
    interface/lapack/eigenvalues.cpp
    interface/lapack/indefinite.cpp
    interface/lapack/pivoted_qr.cpp
    interface/lapack/reductions.cpp
    interface/lapack/singular_values.cpp
    APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)
endif()

# Installed, the headers have a folder of their own, so that no other cblas.h is overwritten.
set(public_headers
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/kerf>)

# The two libraries differ only in that the static one never calls dlopen.
set(own_sources driver/cuda/loader.cpp driver/runtime/host/loader.cpp driver/runtime/machine/topology.cpp
  interface/host/lifecycle.cpp)
add_library(kerf SHARED $<TARGET_OBJECTS:kerf_objects> ${own_sources})
add_library(kerf_static STATIC $<TARGET_OBJECTS:kerf_objects> ${own_sources})
target_compile_definitions(kerf_static PRIVATE KERF_STATIC)
# Before 2.5, hwloc cannot be told to leave a thread's affinity alone. Kerf then reads sysfs itself.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <hwloc.h>\nint main() { return HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING; }" KERF_HAS_HWLOC)
foreach(library kerf kerf_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME kerf)
  target_include_directories(${library} PUBLIC ${public_headers})
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:kerf_settings> ${CMAKE_THREAD_LIBS_INIT} m)
  add_library(Kerf::${library} ALIAS ${library})
  if(KERF_HAS_HWLOC)
    target_compile_definitions(${library} PRIVATE KERF_HWLOC)
  endif()
endforeach()

set(exports ${PROJECT_SOURCE_DIR}/interface/exports.map)
set_target_properties(kerf PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})
target_link_libraries(kerf PRIVATE ${CMAKE_DL_LIBS})
# -X drops the labels inside the assembly, which would hide its functions' names in a backtrace.
target_link_options(kerf PRIVATE LINKER:--version-script=${exports},--as-needed,-z,noexecstack,-z,now,-X,-O2)
# The arithmetic in quadruple precision would otherwise need libgcc_s.
target_link_options(kerf PRIVATE -static-libgcc)

if(KERF_TESTS OR SKBUILD_PROJECT_NAME STREQUAL "kerf_blas")
  include(timing/timing.cmake)
endif()
include(cmake/lapack.cmake)
if(KERF_CUDA)
  include(cmake/cuda.cmake)
endif()

if(KERF_TESTS OR KERF_BENCH)
  include(benchmark/kerf_bench/calls.cmake)
endif()
if(KERF_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(ctest)
endif()
if(KERF_BENCH)
  add_subdirectory(benchmark/kerf_bench)
endif()
if(TARGET kerf_bench_parts AND (KERF_BENCHMARKS OR KERF_TESTS))
  add_subdirectory(benchmark/fit)
endif()
if(KERF_BENCHMARKS)
  add_subdirectory(benchmark)
endif()
if(TARGET kerf_cuda AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(test/cuda)
endif()

# All that is installed.
add_custom_target(kerf_products)
foreach(product kerf kerf_static kerf_lapack kerf_cuda kerf-bench)
  if(TARGET ${product})
    add_dependencies(kerf_products ${product})
  endif()
endforeach()
if(KERF_INSTALL)
  include(packaging/install.cmake)
  include(packaging/debian/package.cmake)
endif()
if(SKBUILD_PROJECT_NAME STREQUAL "kerf_blas")
  include(packaging/wheel.cmake)
endif()
