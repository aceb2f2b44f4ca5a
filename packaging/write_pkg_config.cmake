# Writes kerf.pc and kerf-lapack.pc, at the time of installing.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
foreach(folder prefix libdir includedir)
  if(NOT IS_ABSOLUTE "${${folder}}")
    set(${folder} "\${prefix}/${${folder}}")
  endif()
  string(REPLACE " " "\\ " ${folder} "${${folder}}")
endforeach()

# Outside the system's folders, a program would otherwise link and then not start.
if(NOT prefix STREQUAL "/usr")
  set(rpath " -Wl,-rpath,\${libdir}")
endif()

function(write package name description libraries static_libraries)
  file(WRITE "${staged}/${package}.pc" "prefix=${prefix}
libdir=${libdir}
includedir=${includedir}

Name: ${name}
Description: ${description}
Version: ${version}
Cflags: -I\${includedir}/kerf
Libs: -L\${libdir}${rpath} ${libraries}
Libs.private: ${static_libraries} ${threads}
")
endfunction()

write(kerf Kerf "${description}" -lkerf -lm)
write(kerf-lapack "Kerf with LAPACK" "Kerf, and netlib's routines for the rest of LAPACK"
  "-lkerf_lapack -lkerf" "${fortran_runtime} -lm")
