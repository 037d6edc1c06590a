file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(cli|cuda|mpi)/[^/]*$")
list(FILTER sources EXCLUDE REGEX "/cuda_meter.cpp$")
# Shared, so that a program that links it needs nothing of the private dependencies.
add_library(mixula SHARED ${sources})
add_library(mixula::mixula ALIAS mixula)
mixula_configure(mixula)
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/simd/*.cpp)
foreach(source IN LISTS simd_sources)
  cmake_path(GET source STEM table)
  mixula_add_simd_source(mixula ${source} ${table})
endforeach()
mixula_link_shared(mixula)
set_target_properties(mixula PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(mixula INTERFACE cxx_std_20)
set_source_files_properties(study/catalog.cpp PROPERTIES COMPILE_DEFINITIONS MIXULA_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cpu/counting_sort.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(cpu/pass_loops.cpp PROPERTIES COMPILE_OPTIONS
  "-fassociative-math;-fno-signed-zeros;-fno-trapping-math;--param=max-unswitch-insns=500")
# Threads would make the rounding of Eigen's products depend on their number.
target_compile_definitions(mixula PRIVATE EIGEN_DONT_PARALLELIZE)
target_include_directories(mixula PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(mixula PRIVATE
  Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy hwy::hwy_contrib nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})

set(flags_by_set "")
foreach(set IN LISTS MIXULA_INSTRUCTION_SETS)
  list(JOIN MIXULA_FLAGS_${set} " " flags)
  string(APPEND flags_by_set "{\"${set}\",\"${flags}\"},")
endforeach()
set_source_files_properties(cpu/host_compiler.cpp PROPERTIES COMPILE_DEFINITIONS "MIXULA_FLAGS_BY_SET=${flags_by_set}")

# Run-time compilers read the maths, the packs with Highway's headers, and the four of the toolkit that cuRAND's Philox
# needs. Embedded, they are the versions that the library was built with, and need not be installed.
set(names "")
set(paths "")
function(mixula_embed root)
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
  list(TRANSFORM found PREPEND ${root}/ OUTPUT_VARIABLE located)
  set(names ${names} ${found} PARENT_SCOPE)
  set(paths ${paths} ${located} PARENT_SCOPE)
endfunction()
mixula_embed(${PROJECT_SOURCE_DIR}/include mixula/*/*)
mixula_embed(${CMAKE_CURRENT_SOURCE_DIR} cpu/simd/pack*.hpp cpu/simd/space.hpp cpu/simd/tile.hpp)
get_target_property(hwy_includes hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
find_path(hwy_root hwy/highway.h HINTS ${hwy_includes} NO_CACHE REQUIRED)
mixula_embed(${hwy_root} hwy/*.h hwy/ops/*.h)
if(MIXULA_WITH_CUDA)
  foreach(name curand_philox4x32_x.h nv/target nv/detail/__target_macros nv/detail/__preprocessor)
    unset(root)
    find_path(root ${name} PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_DEFAULT_PATH NO_CACHE REQUIRED)
    mixula_embed(${root} ${name})
  endforeach()
endif()
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} "-DNAMES=${names}" "-DPATHS=${paths}"
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  DEPENDS ${paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
target_sources(mixula PRIVATE ${embedded})

if(MIXULA_WITH_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp ${PROJECT_SOURCE_DIR}/kernels/*.cu)
  list(FILTER cuda_sources EXCLUDE REGEX "/without_cuda.cpp$")
  target_sources(mixula PRIVATE ${cuda_sources} study/cuda_meter.cpp)
  target_include_directories(mixula PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(mixula PUBLIC $<BUILD_INTERFACE:CUDA::cudart> PRIVATE CUDA::nvrtc)
else()
  target_sources(mixula PRIVATE cuda/without_cuda.cpp)
endif()

mixula_compile_by_folder(mixula 1)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mixula_program ${cli_sources})
mixula_configure(mixula_program)
mixula_link_statically(mixula_program)
mixula_compile_by_folder(mixula_program 1)
set_target_properties(mixula_program PROPERTIES OUTPUT_NAME mixula)
target_link_libraries(mixula_program PRIVATE mixula CLI11::CLI11 fmt::fmt)
# It only parses flags and prints, and CLI11 is slow to optimise.
target_compile_options(mixula_program PRIVATE $<$<CONFIG:Release>:-O1>)
add_subdirectory(mpi)
