# A whole LAPACK: netlib's routines, as Debian has compiled them, and Kerf for all that it has.
find_file(KERF_LAPACK_ARCHIVE liblapack_pic.a PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
  DOC "The reference LAPACK, compiled for a shared library")
find_file(KERF_LAPACK_NOTICE copyright PATHS /usr/share/doc/liblapack-dev NO_DEFAULT_PATH
  DOC "Its copyright notice, which is installed with it")
find_library(KERF_FORTRAN_RUNTIME libgfortran.so.5 DOC "The runtime that it needs")
if(NOT KERF_LAPACK_ARCHIVE OR NOT KERF_LAPACK_NOTICE OR NOT KERF_FORTRAN_RUNTIME OR CMAKE_CROSSCOMPILING)
  message(STATUS "libkerf_lapack.so and liblapack.so.3 are left out: "
    "they need liblapack_pic.a and the copyright notice of Debian's liblapack-dev")
  return()
endif()

# LAPACKE is copied in too. The system's liblapacke.so.3 would bring the system's BLAS with it, and
# --as-needed would drop Kerf from a program that calls nothing else.
get_filename_component(netlib_folder ${KERF_LAPACK_ARCHIVE} DIRECTORY)
find_file(KERF_LAPACKE_ARCHIVE liblapacke.a PATHS ${netlib_folder} NO_DEFAULT_PATH
  DOC "The reference LAPACKE, compiled for a shared library, or OFF")
find_file(KERF_TMGLIB_ARCHIVE libtmglib.a PATHS ${netlib_folder} NO_DEFAULT_PATH
  DOC "The generators of test matrices, which LAPACKE also wraps")
set(netlib_archives ${KERF_LAPACK_ARCHIVE})
if(KERF_LAPACKE_ARCHIVE AND KERF_TMGLIB_ARCHIVE)
  list(PREPEND netlib_archives ${KERF_LAPACKE_ARCHIVE} ${KERF_TMGLIB_ARCHIVE})
else()
  message(STATUS "LAPACKE is left out of libkerf_lapack.so: it needs the archives of Debian's liblapacke-dev")
endif()

set(folder ${PROJECT_BINARY_DIR}/lapack)
file(MAKE_DIRECTORY ${folder})

# Kerf is not copied in, so a process with libblas.so.3 too holds one pool. Each routine that Kerf has
# is a jump to it, which the linker takes in place of netlib's. An ELF filter would do the same, but
# glibc cannot unwind through a library that it has opened as a filter's target.
function(kerf_add_lapack name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "" "ARCHIVES;JUMPS")
  set(jumps ${folder}/${name}_jumps.c)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/lapack_jumps.cmake)
  add_custom_command(OUTPUT ${jumps} DEPENDS kerf ${script} ${KERF_LAPACK_ARCHIVE}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DKERF=$<TARGET_FILE:kerf> -DNETLIB=${KERF_LAPACK_ARCHIVE}
            -DOUTPUT=${jumps} ${its_JUMPS} -P ${script})
  add_library(${name} SHARED ${jumps})
  target_compile_options(${name} PRIVATE -fno-lto)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN LINKER_LANGUAGE C)
  target_link_libraries(${name} PRIVATE
    -Wl,--whole-archive ${its_ARCHIVES} -Wl,--no-whole-archive kerf ${KERF_FORTRAN_RUNTIME} m)
  target_link_options(${name} PRIVATE LINKER:--allow-multiple-definition,-z,defs,-z,noexecstack,-z,now)
endfunction()

# For programs to link. Its name is its own, so that the system's LAPACK is never loaded in its place.
kerf_add_lapack(kerf_whole_lapack ARCHIVES ${netlib_archives} JUMPS -DBIND_BLAS=ON)
set_target_properties(kerf_whole_lapack PROPERTIES
  OUTPUT_NAME kerf_lapack EXPORT_NAME lapack VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(kerf_whole_lapack INTERFACE kerf)
add_library(Kerf::lapack ALIAS kerf_whole_lapack)

if(KERF_INSTALL)
  # For programs that are already built.
  kerf_add_lapack(kerf_lapack ARCHIVES ${KERF_LAPACK_ARCHIVE})
  set_target_properties(kerf_lapack PROPERTIES OUTPUT_NAME lapack SOVERSION 3 LIBRARY_OUTPUT_DIRECTORY ${folder})
else()
  set_target_properties(kerf_whole_lapack PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
