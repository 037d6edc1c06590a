# A project that uses an installed mixula: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(mixula_examples LANGUAGES CXX)

find_package(mixula 0.1 REQUIRED)

set(sources ensemble.cpp study.cpp)
if(mixula_cuda_FOUND)
  enable_language(CUDA)
  list(APPEND sources own_potential.cu own_kernel.cu)
endif()

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mixula::mixula)
endforeach()
