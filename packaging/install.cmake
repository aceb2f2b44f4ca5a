# What `make install` puts where.
include(CMakePackageConfigHelpers)

set(libraries kerf kerf_static)
set(left_out_headers "cuda")
if(TARGET kerf_cuda)
  list(APPEND libraries kerf_cuda)
  set(left_out_headers "^$")
endif()
install(TARGETS ${libraries} EXPORT Kerf)
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include include/*)
list(FILTER headers EXCLUDE REGEX ${left_out_headers})
foreach(header IN LISTS headers)
  get_filename_component(folder kerf/${header} DIRECTORY)
  install(FILES include/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endforeach()

# Kerf under the standard names, in a folder of its own: for FindBLAS, -lblas, LD_LIBRARY_PATH and
# Debian's alternatives.
set(staged ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${staged}/kerf)
foreach(name libkerf.so.0 libblas.so.3 libblas.so libcblas.so.3 libcblas.so)
  file(CREATE_LINK ../libkerf.so.0 ${staged}/kerf/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../libkerf.a ${staged}/kerf/libblas.a SYMBOLIC)
install(DIRECTORY ${staged}/kerf DESTINATION ${CMAKE_INSTALL_LIBDIR})

if(TARGET kerf_lapack)
  install(TARGETS kerf_lapack LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/kerf)
  install(FILES ${KERF_LAPACK_NOTICE} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kerf RENAME netlib-lapack-copyright)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Kerf)
install(EXPORT Kerf NAMESPACE Kerf:: FILE KerfConfig.cmake DESTINATION ${package_folder})
# Whatever was written against one release works with every later one.
write_basic_package_version_file(${staged}/KerfConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/KerfConfigVersion.cmake DESTINATION ${package_folder})

# The prefix is known only then: `cmake --install --prefix` may change it.
install(CODE "
  set(libdir [[${CMAKE_INSTALL_LIBDIR}]])
  set(includedir [[${CMAKE_INSTALL_INCLUDEDIR}]])
  set(description [[${PROJECT_DESCRIPTION}]])
  set(version ${PROJECT_VERSION})
  set(threads [[${CMAKE_THREAD_LIBS_INIT}]])
  set(output [[${staged}/kerf.pc]])
  include([[${CMAKE_CURRENT_LIST_DIR}/write_pkg_config.cmake]])")
install(FILES ${staged}/kerf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(KERF_INSTALL_PYTHONDIR ${CMAKE_INSTALL_DATADIR}/kerf/python CACHE STRING "Where kerf_threadpoolctl.py goes")
install(FILES python/kerf_threadpoolctl.py DESTINATION ${KERF_INSTALL_PYTHONDIR})
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kerf)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kerf)
