add_library(mixula STATIC
  backend/memory.cpp
  cpu/cpu_device.cpp
  cpu/cpu_sampler.cpp
  cpu/dispatch.cpp
  cpu/host_memory.cpp
  cpu/pass_loops.cpp
  input/checks.cpp
  io/disk_cache.cpp
  io/npy.cpp
  io/result_files.cpp
  io/settings.cpp
  io/spec_file.cpp
  io/staged_file.cpp
  metrics/influence.cpp
  metrics/law_comparison.cpp
  metrics/measurer.cpp
  metrics/moments.cpp
  metrics/quantile_kl.cpp
  metrics/rank_grid.cpp
  metrics/reading.cpp
  metrics/reference_distances.cpp
  metrics/sample_transport.cpp
  metrics/target_distances.cpp
  model/draws.cpp
  model/modes.cpp
  model/parameters.cpp
  model/problem.cpp
  model/schedule.cpp
  model/scheme.cpp
  model/special.cpp
  model/stability.cpp
  model/start.cpp
  model/tabulated_law.cpp
  model/target.cpp
  model/target_laws.cpp
  study/catalog.cpp
  study/ensemble.cpp
  study/run.cpp)
add_library(mixula::mixula ALIAS mixula)
mixula_configure(mixula)
mixula_add_simd_source(mixula cpu/simd/kernels.cpp kernels)
set_target_properties(mixula PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(study/catalog.cpp PROPERTIES COMPILE_DEFINITIONS MIXULA_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cpu/pass_loops.cpp PROPERTIES COMPILE_OPTIONS
  "-fassociative-math;-fno-signed-zeros;-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=500>")
target_include_directories(mixula PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mixula PRIVATE
  Boost::headers fmt::fmt hwy::hwy hwy::hwy_contrib nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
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

  set(kernels ledger.cu map.cu project.cu sort.cu sums.cu)
  list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
  target_sources(mixula PRIVATE cuda/compiler.cpp cuda/cuda_device.cpp cuda/launcher.cpp ${embedded} ${kernels})
  target_include_directories(mixula PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(mixula PUBLIC CUDA::cudart PRIVATE CUDA::nvrtc)
  target_compile_options(mixula INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
else()
  target_sources(mixula PRIVATE cuda/without_cuda.cpp)
endif()

add_executable(mixula_program cli/list_command.cpp cli/main.cpp cli/progress_bar.cpp cli/run_command.cpp cli/table.cpp)
mixula_configure(mixula_program)
set_target_properties(mixula_program PROPERTIES OUTPUT_NAME mixula)
target_link_libraries(mixula_program PRIVATE mixula CLI11::CLI11 fmt::fmt)
