file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(cli|cuda)/[^/]*$")
add_library(mixula STATIC ${sources})
add_library(mixula::mixula ALIAS mixula)
mixula_configure(mixula)
file(GLOB simd_sources CONFIGURE_DEPENDS cpu/simd/*.cpp)
foreach(source IN LISTS simd_sources)
  cmake_path(GET source STEM table)
  mixula_add_simd_source(mixula ${source} ${table})
endforeach()
set_target_properties(mixula PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(study/catalog.cpp PROPERTIES COMPILE_DEFINITIONS MIXULA_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cpu/pass_loops.cpp PROPERTIES COMPILE_OPTIONS
  "-fassociative-math;-fno-signed-zeros;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=500>")
target_include_directories(mixula PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mixula PRIVATE
  Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy hwy::hwy_contrib nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
  tomlplusplus::tomlplusplus)

if(MIXULA_WITH_CUDA)
  # NVRTC compiles from the project's device headers, and from the four of the toolkit that cuRAND's Philox needs.
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/mixula/*/*)
  list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/include/ OUTPUT_VARIABLE paths)
  foreach(name curand_philox4x32_x.h nv/target nv/detail/__target_macros nv/detail/__preprocessor)
    unset(path)
    find_file(path ${name} PATHS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_DEFAULT_PATH NO_CACHE REQUIRED)
    list(APPEND names ${name})
    list(APPEND paths ${path})
  endforeach()
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
  add_custom_command(OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} "-DNAMES=${names}" "-DPATHS=${paths}"
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
    DEPENDS ${paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
    VERBATIM)

  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp ${PROJECT_SOURCE_DIR}/kernels/*.cu)
  list(FILTER cuda_sources EXCLUDE REGEX "/without_cuda.cpp$")
  target_sources(mixula PRIVATE ${cuda_sources} ${embedded})
  target_include_directories(mixula PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(mixula PUBLIC CUDA::cudart PRIVATE CUDA::nvrtc)
  target_compile_options(mixula INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
else()
  target_sources(mixula PRIVATE cuda/without_cuda.cpp)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mixula_program ${cli_sources})
mixula_configure(mixula_program)
set_target_properties(mixula_program PROPERTIES OUTPUT_NAME mixula)
target_link_libraries(mixula_program PRIVATE mixula CLI11::CLI11 fmt::fmt)
