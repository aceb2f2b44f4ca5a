# On a GPU, with nothing but the toolkit. It reaches inside, to run every kernel.
add_executable(gpu_results EXCLUDE_FROM_ALL gpu_results.cpp support/cases.cpp $<TARGET_OBJECTS:kerf_cuda_kernels>)
target_link_libraries(gpu_results PRIVATE kerf_cuda_host CUDA::cudart_static)

# From the outside, with the libraries as they ship.
add_executable(gpu_offload EXCLUDE_FROM_ALL gpu_offload.cpp)
target_include_directories(gpu_offload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(gpu_offload PRIVATE kerf)
add_dependencies(gpu_offload kerf_cuda)

if(TARGET CUDA::cublas)
  add_executable(gpu_speed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmark/gpu_speed.cpp)
  target_link_libraries(gpu_speed PRIVATE kerf_cuda CUDA::cublas CUDA::cudart_static)
endif()

if(NOT KERF_TESTS)
  return()
endif()

# Without a GPU: the same sources over the emulator and the fake runtime.
find_package(GTest REQUIRED)
find_package(Boost REQUIRED COMPONENTS context CONFIG)
# CuTe's headers and a disassembler, which a toolkit may lack, from NVIDIA's wheels.
set(tools ${PROJECT_BINARY_DIR}/cuda-tools)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv ${tools}
  --no-deps nvidia-cutlass==4.2.* nvidia-cuda-cuobjdump nvidia-cuda-nvdisasm)
file(GLOB cute ${tools}/lib/*/site-packages/cutlass_library/source/include)
file(GLOB cuobjdump ${tools}/lib/*/site-packages/nvidia/*/bin/cuobjdump)

add_executable(kerf_cuda_test buffers_test.cpp kernels_test.cpp layouts_test.cpp offload_test.cpp plan_test.cpp
  support/cases.cpp support/emulated_kernels.cpp support/emulator.cpp support/fake_cuda.cpp support/fake_order.cpp)
target_include_directories(kerf_cuda_test SYSTEM PRIVATE ${cute} ${CUDAToolkit_TARGET_DIR}/include/cccl)
target_compile_options(kerf_cuda_test PRIVATE -O1 -ftree-vectorize -fno-strict-aliasing)
target_link_libraries(kerf_cuda_test PRIVATE kerf_cuda_host kerf_static Boost::context GTest::gmock_main)
add_test(NAME cuda.kernels COMMAND kerf_cuda_test --gtest_filter=GpuKernels* --gtest_brief=1)
add_test(NAME cuda.runtime COMMAND kerf_cuda_test --gtest_filter=-GpuKernels* --gtest_brief=1)
set(artifacts ${PROJECT_SOURCE_DIR}/ctest/artifacts)
add_test(NAME cuda.machine_code COMMAND ${tools}/bin/python -B
  ${artifacts}/machine_code.py ${cuobjdump} $<TARGET_FILE:kerf_cuda> ${CMAKE_CUDA_ARCHITECTURES})
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.4 AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.3)
  add_library(unwaited_tile OBJECT unwaited_tile.cu)
  target_include_directories(unwaited_tile PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(unwaited_tile PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES 90-real)
  add_test(NAME cuda.machine_code_finds_the_missing_wait COMMAND ${tools}/bin/python -B
    ${artifacts}/machine_code.py ${cuobjdump} $<TARGET_OBJECTS:unwaited_tile> 90-real)
  set_tests_properties(cuda.machine_code_finds_the_missing_wait PROPERTIES
    PASS_REGULAR_EXPRESSION "multiply_unwaited[^\n]* uses the result of the DMMA")
endif()

# The install tests build this. Here it only gets a compile command, for the linter.
add_library(gpu_app OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/ctest/install/gpu_app.cpp)
target_link_libraries(gpu_app PRIVATE kerf_cuda_host)

set_target_properties(gpu_results gpu_offload PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME gpu.results COMMAND gpu_results)
add_test(NAME gpu.offload COMMAND gpu_offload)
set_tests_properties(gpu.results gpu.offload PROPERTIES SKIP_RETURN_CODE 77)
