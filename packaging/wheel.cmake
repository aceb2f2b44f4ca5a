# What the Python package gets, beside python/kerf_blas. pyproject.toml drives this build.

add_custom_target(kerf_wheel)
add_dependencies(kerf_wheel kerf kerf_timing)

# A wheel can hold no symbolic link. So the file is named for its soname, and -lkerf finds a script.
set_target_properties(kerf PROPERTIES VERSION 0)
install(TARGETS kerf LIBRARY DESTINATION kerf_blas/lib NAMELINK_SKIP)
file(CONFIGURE OUTPUT wheel/libkerf.so CONTENT "INPUT(libkerf.so.0)\n")
install(FILES ${PROJECT_BINARY_DIR}/wheel/libkerf.so DESTINATION kerf_blas/lib)
install(TARGETS kerf_timing LIBRARY DESTINATION kerf_blas/lib)

install(DIRECTORY include DESTINATION kerf_blas PATTERN *cuda* EXCLUDE)
install(FILES python/kerf_threadpoolctl.py DESTINATION .)
