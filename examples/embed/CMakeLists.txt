cmake_minimum_required(VERSION 3.16)
project(shrink CXX)

find_package(passgym 0.1 REQUIRED)
add_executable(shrink shrink.cpp)
target_link_libraries(shrink PRIVATE passgym::passgym)
