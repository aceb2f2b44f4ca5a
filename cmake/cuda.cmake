# libkerf_cuda.so, if there is an nvcc that can build it.
if(CMAKE_CUDA_COMPILER)
  set(KERF_NVCC ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  set(KERF_NVCC $ENV{CUDACXX})
endif()
find_program(KERF_NVCC nvcc PATHS /usr/local/cuda/bin)
if(NOT KERF_NVCC)
  message(STATUS "No nvcc was found, so libkerf_cuda.so is left out")
  return()
endif()

# enable_language would stop the whole build at an nvcc that is too old, or dislikes the host's compiler.
if(NOT CMAKE_CUDA_COMPILER)
  if(DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER $ENV{CUDAHOSTCXX})
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/probe.cu "#include <span>\nstd::span<int> probe;\n")
  execute_process(COMMAND ${KERF_NVCC} ${host_compiler} -std=c++20 -arch=sm_90 -c probe.cu
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failed ERROR_VARIABLE complaint)
  if(failed)
    message(NOTICE "libkerf_cuda.so is left out. It needs CUDA 12 or later, and a host compiler with "
      "C++20 that nvcc accepts (set CUDAHOSTCXX). ${KERF_NVCC} says:\n${complaint}")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${KERF_NVCC} CACHE FILEPATH "CUDA compiler")
endif()

# Machine code for each generation that nvcc knows, and PTX for later ones. Earlier ones lack cp.async.
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER architectures EXCLUDE REGEX "^([1-7][0-9]($|[^0-9])|all)")
if(NOT architectures)
  execute_process(COMMAND ${KERF_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  set(architectures 80-real 90)
  foreach(generation 100 110 120)
    # sm_110 is built only into Arm machines.
    if(known MATCHES "sm_${generation}" AND (NOT generation EQUAL 110 OR CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64))
      list(APPEND architectures ${generation}-real)
    endif()
  endforeach()
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures})
enable_language(CUDA)
find_package(CUDAToolkit)
if(NOT CUDAToolkit_FOUND)
  message(NOTICE "libkerf_cuda.so is left out: the CUDA runtime was not found beside ${KERF_NVCC}")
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
