# A whole liblapack.so.3: netlib's routines, as Debian has compiled them, and Kerf for all that it has.
find_file(KERF_LAPACK_ARCHIVE liblapack_pic.a PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
  DOC "The reference LAPACK, compiled for a shared library")
find_file(KERF_LAPACK_NOTICE copyright PATHS /usr/share/doc/liblapack-dev NO_DEFAULT_PATH
  DOC "Its copyright notice, which is installed with it")
find_library(KERF_FORTRAN_RUNTIME libgfortran.so.5 DOC "The runtime that it needs")
if(NOT KERF_LAPACK_ARCHIVE OR NOT KERF_LAPACK_NOTICE OR NOT KERF_FORTRAN_RUNTIME OR CMAKE_CROSSCOMPILING)
  message(STATUS "liblapack.so.3 is left out: it needs liblapack_pic.a and the copyright notice of Debian's liblapack-dev")
  return()
endif()

# Kerf is not copied in, so a process with libblas.so.3 too holds one pool. Each routine that Kerf has
# is a jump to it, which the linker takes in place of netlib's. An ELF filter would do the same, but
# glibc cannot unwind through a library that it has opened as a filter's target.
set(folder ${PROJECT_BINARY_DIR}/lapack)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/jumps.c DEPENDS kerf ${CMAKE_CURRENT_LIST_DIR}/lapack_jumps.cmake
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DKERF=$<TARGET_FILE:kerf> -DNETLIB=${KERF_LAPACK_ARCHIVE}
          -DOUTPUT=${folder}/jumps.c -P ${CMAKE_CURRENT_LIST_DIR}/lapack_jumps.cmake)
add_library(kerf_lapack SHARED ${folder}/jumps.c)
target_compile_options(kerf_lapack PRIVATE -fno-lto)
set_target_properties(kerf_lapack PROPERTIES OUTPUT_NAME lapack SOVERSION 3
  LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH $ORIGIN LINKER_LANGUAGE C)
target_link_libraries(kerf_lapack PRIVATE
  -Wl,--whole-archive ${KERF_LAPACK_ARCHIVE} -Wl,--no-whole-archive kerf ${KERF_FORTRAN_RUNTIME} m)
target_link_options(kerf_lapack PRIVATE LINKER:--allow-multiple-definition,-z,defs,-z,noexecstack,-z,now)
