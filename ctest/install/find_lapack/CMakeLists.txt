# It knows nothing of Kerf.
cmake_minimum_required(VERSION 3.22)
project(App Fortran)
find_package(LAPACK REQUIRED)
add_executable(app ../../lapack_caller.f90)
target_link_libraries(app LAPACK::LAPACK)
install(TARGETS app)
