# Sets MIXULA_WITH_CUDA, and enables the language if it is on.
set(MIXULA_WITH_CUDA ${MIXULA_CUDA})
if(MIXULA_CUDA STREQUAL "AUTO")
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin)
  set(MIXULA_WITH_CUDA ${CMAKE_CUDA_COMPILER})
endif()
if(NOT MIXULA_WITH_CUDA)
  message(STATUS "mixula: CPU-only build (no nvcc, or MIXULA_CUDA=OFF)")
  return()
endif()

# These are for the measuring kernels; other cards compile the nearest PTX on first use. The step kernels are compiled
# at run time for the card that is present. A parent project makes this choice itself.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)
