# The x86 kernel sets. Only their own files get -m flags, so one binary runs on every x86-64 CPU.
find_program(CMAKE_ASM_NASM_COMPILER nasm)
if(NOT CMAKE_ASM_NASM_COMPILER)
  message(FATAL_ERROR
    "NASM was not found, and Kerf's x86-64 kernels are written in it. Install it (the package is "
    "named nasm), or build the much slower portable kernels alone: make PORTABLE_ONLY=ON, "
    "cmake -DKERF_PORTABLE_ONLY=ON, or pip install -Ccmake.define.KERF_PORTABLE_ONLY=ON.")
endif()
enable_language(ASM_NASM)

set(x86 ${PROJECT_SOURCE_DIR}/kernel/x86)
set(avx_flags -mavx)
set(avx2_flags -mavx2 -mfma -mf16c)
set(avx512_flags -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c)
set(KERF_SETS "avx;avx2;avx512" CACHE STRING "The kernel sets to build beside the portable one")
set_property(SOURCE ${PROJECT_SOURCE_DIR}/kernel/sets.cpp PROPERTY COMPILE_DEFINITIONS KERF_X86)
foreach(set IN LISTS KERF_SETS)
  if(NOT set MATCHES "^avx(2|512)?$")
    message(FATAL_ERROR "KERF_SETS names ${set}, which is not avx, avx2 or avx512.")
  endif()
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/kernel/sets.cpp APPEND PROPERTY COMPILE_DEFINITIONS KERF_SET_${set})
  target_sources(kerf_objects PRIVATE ${x86}/${set}.cpp ${x86}/${set}_narrow.cpp ${x86}/${set}_gemm.asm)
  set_source_files_properties(${x86}/${set}.cpp ${x86}/${set}_narrow.cpp PROPERTIES
    COMPILE_OPTIONS "${${set}_flags}")
  set_source_files_properties(${x86}/${set}_gemm.asm PROPERTIES
    INCLUDE_DIRECTORIES ${x86}
    COMPILE_OPTIONS -w+error
    OBJECT_DEPENDS "${x86}/microkernel.inc;${x86}/strip_fields.inc;${x86}/unwind.inc")
endforeach()
foreach(set avx2 avx512)
  if(set IN_LIST KERF_SETS)
    target_sources(kerf_objects PRIVATE ${x86}/${set}_points.cpp ${x86}/${set}_spectral.cpp)
    set_source_files_properties(${x86}/${set}_points.cpp ${x86}/${set}_spectral.cpp PROPERTIES
      COMPILE_OPTIONS "${${set}_flags}")
  endif()
endforeach()
if("avx2" IN_LIST KERF_SETS OR "avx512" IN_LIST KERF_SETS)
  target_sources(kerf_objects PRIVATE ${x86}/avx2_strided.cpp)
  set_source_files_properties(${x86}/avx2_strided.cpp PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
endif()
target_sources(kerf_objects PRIVATE ${x86}/cpu.cpp)
