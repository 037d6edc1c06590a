# A C++ project with one find_package and one link line.
cmake_minimum_required(VERSION 3.25)
project(plain LANGUAGES CXX)
find_package(mixula REQUIRED)
add_executable(caller caller.cpp)
target_link_libraries(caller PRIVATE mixula::mixula)
