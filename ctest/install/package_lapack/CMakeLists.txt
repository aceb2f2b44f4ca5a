cmake_minimum_required(VERSION 3.22)
project(App C)
find_package(Kerf REQUIRED)
include(../lapack_apps.cmake)
