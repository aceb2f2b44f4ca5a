# It knows nothing of Kerf.
cmake_minimum_required(VERSION 3.22)
project(App Fortran)
find_package(BLAS REQUIRED)
add_executable(app ../../fortran_caller.f90)
target_link_libraries(app BLAS::BLAS)
