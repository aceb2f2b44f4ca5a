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

# It is an ELF filter on libkerf.so.0: the loader looks there first, and takes netlib's routine only
# if Kerf has none. Kerf is not copied in, so a process with libblas.so.3 too holds one pool.
set(folder ${PROJECT_BINARY_DIR}/lapack)
file(CONFIGURE OUTPUT ${folder}/empty.c CONTENT "")
add_library(kerf_lapack SHARED ${folder}/empty.c)
set_target_properties(kerf_lapack PROPERTIES OUTPUT_NAME lapack SOVERSION 3
  LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH $ORIGIN LINKER_LANGUAGE C)
target_link_libraries(kerf_lapack PRIVATE
  -Wl,--whole-archive ${KERF_LAPACK_ARCHIVE} -Wl,--no-whole-archive kerf ${KERF_FORTRAN_RUNTIME} m)
target_link_options(kerf_lapack PRIVATE
  LINKER:--auxiliary=$<TARGET_SONAME_FILE_NAME:kerf>,-z,defs,-z,noexecstack,-z,now)
