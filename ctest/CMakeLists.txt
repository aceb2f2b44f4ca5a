# Tests from the outside: programs that see only the public headers and the built libraries.
foreach(kind shared static)
  add_executable(c_caller_${kind} callers/c_caller.c)
  set_target_properties(c_caller_${kind} PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
  target_compile_definitions(c_caller_${kind} PRIVATE VERSION="${PROJECT_VERSION}")
endforeach()
target_link_libraries(c_caller_shared PRIVATE kerf)
# By file name, or CMake would add the C++ runtime, which must not be needed.
add_dependencies(c_caller_static kerf_static)
target_include_directories(c_caller_static PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(c_caller_static PRIVATE $<TARGET_FILE:kerf_static> m -static -Wl,--fatal-warnings)

# The C program, with these variables set, must print exactly what the pattern says.
function(add_c_test name pattern)
  add_test(NAME c.${name} COMMAND c_caller_shared)
  set_tests_properties(c.${name} PROPERTIES ENVIRONMENT "${ARGN}" PASS_REGULAR_EXPRESSION "^${pattern}$")
endfunction()

set(any_set "(portable|avx|avx2|avx512|neon)\n")
add_test(NAME c.static COMMAND c_caller_static)
add_c_test(is_quiet "${any_set}" KERF_ARCH=)
add_c_test(arch_in_any_case "portable\n" KERF_ARCH=PorTable)
add_c_test(unknown_arch "kerf: KERF_ARCH=sse9 is not a kernel set of this build. using ${any_set}${any_set}" KERF_ARCH=sse9)
add_c_test(one_thread_starts_none "${any_set}" KERF_NUM_THREADS=1 THREADS_EXPECTED=1)
add_c_test(more_threads_than_cores "${any_set}" KERF_NUM_THREADS=5 OMP_NUM_THREADS=1 THREADS_EXPECTED=5)
add_c_test(senseless_thread_count "kerf: KERF_NUM_THREADS=many is not a thread count[^\n]*\n${any_set}"
  KERF_NUM_THREADS=many OPENBLAS_NUM_THREADS=-2 MKL_NUM_THREADS=3 THREADS_EXPECTED=3)
add_c_test(openblas_count "${any_set}"
  KERF_NUM_THREADS= OPENBLAS_NUM_THREADS=3 MKL_NUM_THREADS=4 OMP_NUM_THREADS=5 THREADS_EXPECTED=3)
add_c_test(openmp_list "${any_set}"
  KERF_NUM_THREADS= OPENBLAS_NUM_THREADS=0 MKL_NUM_THREADS= OMP_NUM_THREADS=4,2 THREADS_EXPECTED=4)
add_c_test(bad_argument "kerf: cblas_dgemm: parameter 9 is invalid: lda is too small\n${any_set}" MAKE_A_MISTAKE=1)

foreach(library MKL NETLIB BLIS)
  foreach(language c c++)
    add_test(NAME c.cuda_header_after_${library}_in_${language} COMMAND ${CMAKE_CXX_COMPILER} -x ${language}
      -fsyntax-only -Wall -Werror -DLIKE_${library} -I${PROJECT_SOURCE_DIR}/include
      ${CMAKE_CURRENT_SOURCE_DIR}/callers/after_another_cblas.c)
  endforeach()
endforeach()

# kerf_lapack.h and netlib's headers, in either order.
if(TARGET kerf_whole_lapack AND KERF_LAPACKE_ARCHIVE)
  file(CONFIGURE OUTPUT both_lapack_headers.cpp
    CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/callers/both_lapack_headers.c\"\n")
  foreach(source callers/both_lapack_headers.c ${CMAKE_CURRENT_BINARY_DIR}/both_lapack_headers.cpp)
    get_filename_component(language ${source} LAST_EXT)
    foreach(headers "kerf_lapack;lapack" "lapack;kerf_lapack" "kerf_lapack;lapacke" "lapacke;kerf_lapack")
      list(GET headers 0 first)
      list(GET headers 1 second)
      set(name ${first}_then_${second}${language})
      add_executable(${name} ${source})
      target_compile_definitions(${name} PRIVATE FIRST=<${first}.h> SECOND=<${second}.h>)
      target_link_libraries(${name} PRIVATE Kerf::lapack)
      add_test(NAME headers.${name} COMMAND ${name})
    endforeach()
  endforeach()
endif()

add_executable(unloading callers/unloading.c)
set_target_properties(unloading PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(unloading PRIVATE _GNU_SOURCE)
target_link_libraries(unloading PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(unloading PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_test(NAME c.unloading COMMAND unloading $<TARGET_FILE:kerf>)

add_library(calls_while_unloading MODULE callers/calls_while_unloading.c)
target_link_libraries(calls_while_unloading PRIVATE kerf_static)
add_test(NAME c.calls_while_unloading COMMAND unloading $<TARGET_FILE:calls_while_unloading>)

add_library(calls_while_loading SHARED callers/calls_while_loading.c)
target_link_libraries(calls_while_loading PRIVATE kerf Threads::Threads)
add_test(NAME c.calls_while_loading COMMAND /usr/bin/python3 -c "import ctypes; ctypes.CDLL('$<TARGET_FILE:calls_while_loading>')")
set_tests_properties(c.calls_while_loading PROPERTIES TIMEOUT 60 ENVIRONMENT KERF_NUM_THREADS=2)

# An OpenBLAS only in name, for the thread setter to reach.
add_library(mock_openblas SHARED python/mock_openblas.c)

add_test(NAME set_id COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/callers/set_id.sh $<TARGET_FILE:c_caller_static>)
set_tests_properties(set_id PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME fortran COMMAND sh -c
  "gfortran ${CMAKE_CURRENT_SOURCE_DIR}/callers/fortran_caller.f90 $<TARGET_FILE:kerf_static> -o fortran_caller && ./fortran_caller")

foreach(suite symbols blas cblas lapack numpy scipy sklearn)
  add_test(NAME conformance.${suite}
    COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/conformance/conformance.py $<TARGET_FILE:kerf> ${suite})
endforeach()

foreach(topic Binding Switches Loader)
  add_test(NAME host.${topic} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/host/test_binding.py ${topic})
  set_tests_properties(host.${topic} PROPERTIES ENVIRONMENT KERF_LIBRARY=$<TARGET_FILE:kerf>)
endforeach()
foreach(topic OpenMp Threads Handlers Conventions)
  add_test(NAME host.${topic} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/host/test_host.py ${topic})
  set_tests_properties(host.${topic} PROPERTIES ENVIRONMENT KERF_LIBRARY=$<TARGET_FILE:kerf>)
endforeach()
add_test(NAME timers COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/timing/test_timers.py)
set_tests_properties(timers PROPERTIES
  ENVIRONMENT "KERF_LIBRARY=$<TARGET_FILE:kerf>;KERF_TIMING=$<TARGET_FILE:kerf_timing>")
# The test builds it again. As a target, it is linted with the rest.
add_library(lent_pool OBJECT EXCLUDE_FROM_ALL host/lent_pool.cpp)
target_include_directories(lent_pool PRIVATE ${PROJECT_SOURCE_DIR}/include)

set(venv ${PROJECT_BINARY_DIR}/venv)
add_test(NAME python.install COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv ${venv})
set_tests_properties(python.install PROPERTIES FIXTURES_SETUP venv)
foreach(topic wheels trace threads device)
  add_test(NAME python.${topic} COMMAND ${venv}/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${topic}.py)
  set_tests_properties(python.${topic} PROPERTIES FIXTURES_REQUIRED venv
    ENVIRONMENT "KERF_LIBRARY=$<TARGET_FILE:kerf>;MOCK_OPENBLAS=$<TARGET_FILE:mock_openblas>")
endforeach()

foreach(shapes squares rectangles very_tall_and_very_wide spectra)
  add_test(NAME accuracy.${shapes}
    COMMAND ${venv}/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/test_accuracy.py Accuracy.test_${shapes})
  set_tests_properties(accuracy.${shapes} PROPERTIES FIXTURES_REQUIRED venv ENVIRONMENT KERF_LIBRARY=$<TARGET_FILE:kerf>)
endforeach()
add_test(NAME accuracy.like_reference COMMAND ${venv}/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/test_like_reference.py)
set_tests_properties(accuracy.like_reference PROPERTIES FIXTURES_REQUIRED venv ENVIRONMENT KERF_LIBRARY=$<TARGET_FILE:kerf>)

foreach(way Installed Debian Fetched)
  add_test(NAME install.${way} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/install/test_install.py ${way})
  set_tests_properties(install.${way} PROPERTIES
    ENVIRONMENT KERF_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
# These configure this build anew, for another prefix.
set_tests_properties(install.Installed install.Debian PROPERTIES RUN_SERIAL ON)
set_tests_properties(install.Fetched PROPERTIES COST 200)

add_test(NAME pip.wheel COMMAND sh -c "command -v micromamba || exit 77; exec \"$0\" \"$1\""
  ${PROJECT_SOURCE_DIR}/scripts/wheel ${PROJECT_BINARY_DIR})
set_tests_properties(pip.wheel PROPERTIES FIXTURES_SETUP wheel SKIP_RETURN_CODE 77 COST 300)
foreach(way FromGit FromWheel OnDebians OnCondas)
  add_test(NAME pip.${way} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/install/test_pip.py ${way})
  set_tests_properties(pip.${way} PROPERTIES COST 100
    ENVIRONMENT KERF_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
set_tests_properties(pip.FromWheel pip.OnDebians pip.OnCondas PROPERTIES FIXTURES_REQUIRED wheel)
add_test(NAME pip.Command COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/install/test_command.py)
set_tests_properties(pip.Command PROPERTIES COST 50 FIXTURES_REQUIRED wheel LABELS packaging
  ENVIRONMENT KERF_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "Ran 0 tests")

# Each of these builds or installs Kerf again, so make test leaves them to make test-packaging.
set_tests_properties(install.Installed install.Debian install.Fetched
  pip.wheel pip.FromGit pip.FromWheel pip.OnDebians pip.OnCondas PROPERTIES LABELS packaging)

# The examples. Their tests install Kerf under a temporary prefix, which an absolute folder would escape.
set(absolute_folders ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_INCLUDEDIR}
  ${CMAKE_INSTALL_DATADIR} ${KERF_INSTALL_PYTHONDIR})
list(FILTER absolute_folders INCLUDE REGEX "^/")
if(KERF_INSTALL AND NOT absolute_folders)
  set(variables KERF_BUILD=${PROJECT_BINARY_DIR} KERF_LIBDIR=${CMAKE_INSTALL_LIBDIR})
  if(TARGET kerf_cuda)
    list(APPEND variables KERF_NVCC=${CMAKE_CUDA_COMPILER})
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND variables NVCC_APPEND_FLAGS=-ccbin=${CMAKE_CUDA_HOST_COMPILER})
    endif()
  endif()
  foreach(language c cpp fortran cuda)
    add_test(NAME examples.${language}
      COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/examples/test_examples.py Examples.test_${language})
    # Installing writes kerf.pc in the build folder first, so two must not do so at once.
    set_tests_properties(examples.${language} PROPERTIES
      ENVIRONMENT "${variables}" RESOURCE_LOCK installing SKIP_REGULAR_EXPRESSION "OK \\(skipped")
  endforeach()
endif()
# The test builds it again. As a target, it is linted with the rest.
add_library(packed_weights OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/packed_weights.cpp)
target_include_directories(packed_weights PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_test(NAME manual COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/artifacts/manual.py)

add_test(NAME footprint
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/artifacts/footprint.sh $<TARGET_FILE:kerf> $<TARGET_FILE:kerf_static>)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/artifacts/layers.sh ${PROJECT_SOURCE_DIR})

# A set whose tile does not fit a fixed buffer must not compile, and must say which.
function(add_limit_test name blocking pattern)
  add_test(NAME limits.${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}
    -DBLOCKING=${blocking} ${CMAKE_CURRENT_SOURCE_DIR}/artifacts/blocking.cpp)
  set_tests_properties(limits.${name} PROPERTIES PASS_REGULAR_EXPRESSION "static.assert[^\n]* failed[^\n]*${pattern}")
endfunction()
add_limit_test(too_wide 4,8,12,256 kDiagonalBufferColumns)
add_limit_test(too_tall 8,32,6,256 kWidestPanelBytes)
add_limit_test(too_deep 4,8,6,2048 kStackBytes)

add_test(NAME build.a_bad_nvcc_is_left_out
  COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/bad-nvcc
          -DKERF_PORTABLE_ONLY=ON -DKERF_BENCH=OFF)
set_tests_properties(build.a_bad_nvcc_is_left_out PROPERTIES ENVIRONMENT CUDACXX=false
  PASS_REGULAR_EXPRESSION "libkerf_cuda.so is left out.*Generating done")

if(KERF_X86)
  add_test(NAME build.missing_nasm_is_explained
    COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/no-nasm
            -DCMAKE_ASM_NASM_COMPILER=OFF)
  set_tests_properties(build.missing_nasm_is_explained PROPERTIES PASS_REGULAR_EXPRESSION "NASM was not found")
endif()
