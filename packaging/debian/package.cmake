# The package of `make deb`. It is configured with the prefix /usr.
if(NOT CMAKE_LIBRARY_ARCHITECTURE OR NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  return()
endif()

set(alternatives libblas.so.3)
if(TARGET kerf_lapack)
  list(APPEND alternatives liblapack.so.3)
endif()
list(APPEND alternatives libblas.so)
list(JOIN alternatives " " alternatives_in_shell)
list(JOIN alternatives ", " CPACK_DEBIAN_PACKAGE_PROVIDES)

# Only in the package: the licence where Debian keeps it, and what <cblas.h> then links to.
file(CONFIGURE OUTPUT ${staged}/cblas-kerf.h CONTENT "#include <kerf/cblas.h>\n")
install(FILES ${staged}/cblas-kerf.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${CMAKE_LIBRARY_ARCHITECTURE})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kerf RENAME copyright)

foreach(script postinst prerm)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${script} ${staged}/${script} @ONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${staged}/${script})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME kerf)
set(CPACK_PACKAGE_CONTACT "The Kerf authors")
set(CPACK_PACKAGE_DESCRIPTION "The whole BLAS, as CBLAS and Fortran, and LAPACK's factorizations. While it is
installed it is the system's libblas.so.3 and liblapack.so.3, so that NumPy, R and Octave use it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libhwloc15)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
