# libkerf_cuda.so, if there is an nvcc.
include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(KERF_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(KERF_NVCC)
    set(ENV{CUDACXX} ${KERF_NVCC})
  endif()
endif()
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No working nvcc was found, so libkerf_cuda.so is left out")
  return()
endif()

# Machine code for both, and PTX for later GPUs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit)
if(NOT CUDAToolkit_FOUND OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(NOTICE "libkerf_cuda.so is left out: it needs a whole CUDA toolkit, of version 12 or later")
  return()
endif()

# CMake learnt this in 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(kerf_cuda_kernels OBJECT kernel/cuda/dgemm.cu kernel/cuda/sgemm.cu)
target_include_directories(kerf_cuda_kernels PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(kerf_cuda_kernels PROPERTIES CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden)
target_compile_options(kerf_cuda_kernels PRIVATE -fmad=false -Xptxas=-warn-spills,-warn-lmem-usage
  $<$<BOOL:${KERF_WERROR}>:-Werror=all-warnings>)

# Plain C++ over the CUDA runtime's functions, which the tests replace.
add_library(kerf_cuda_host OBJECT
  driver/cuda/launch.cpp driver/cuda/offload.cpp driver/cuda/plan.cpp interface/cuda/gemm.cpp)
target_include_directories(kerf_cuda_host PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(kerf_cuda_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(kerf_cuda_host PRIVATE KERF_VERSION="${PROJECT_VERSION}")
set_target_properties(kerf_cuda_host PROPERTIES CXX_VISIBILITY_PRESET hidden)

set(cuda_exports ${PROJECT_SOURCE_DIR}/interface/cuda/exports.map)
add_library(kerf_cuda SHARED $<TARGET_OBJECTS:kerf_cuda_host> $<TARGET_OBJECTS:kerf_cuda_kernels>)
set_target_properties(kerf_cuda PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX LINK_DEPENDS ${cuda_exports})
add_library(Kerf::kerf_cuda ALIAS kerf_cuda)
target_include_directories(kerf_cuda PUBLIC ${public_headers})
target_link_libraries(kerf_cuda PRIVATE CUDA::cudart_static)
target_link_options(kerf_cuda PRIVATE LINKER:--version-script=${cuda_exports},--no-undefined)
