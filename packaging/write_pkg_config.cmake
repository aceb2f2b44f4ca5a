# Writes kerf.pc, at the time of installing.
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

file(WRITE "${output}" "prefix=${prefix}
libdir=${libdir}
includedir=${includedir}

Name: Kerf
Description: ${description}
Version: ${version}
Cflags: -I\${includedir}/kerf
Libs: -L\${libdir}${rpath} -lkerf
Libs.private: -lm ${threads}
")
