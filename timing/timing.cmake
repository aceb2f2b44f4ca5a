# libkerf_timing.so times a process's calls of any BLAS or LAPACK. Only the Python package has it.
add_library(kerf_timing MODULE
  timing/entry_points.cpp
  timing/routine_name.cpp
  timing/slots.cpp
  timing/tallies.cpp
  timing/timed_call.cpp
  timing/timers.cpp
  driver/runtime/host/host.cpp
  driver/runtime/host/library.cpp
  driver/runtime/host/loader.cpp
  driver/runtime/host/modules.cpp)
# Of host.cpp it takes one function. The others would need the rest of the runtime.
target_compile_options(kerf_timing PRIVATE -ffunction-sections -fdata-sections)
target_link_options(kerf_timing PRIVATE
  LINKER:--gc-sections,--version-script=${exports},--as-needed,-z,noexecstack,-z,now,-z,nodelete)
target_link_libraries(kerf_timing PRIVATE kerf_settings ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
