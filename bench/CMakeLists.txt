find_package(benchmark REQUIRED)

add_executable(mixula_bench main.cpp measuring.cpp stepping.cpp suite.cpp targets.cpp)
mixula_configure(mixula_bench)
target_link_libraries(mixula_bench PRIVATE mixula benchmark::benchmark fmt::fmt)

if(MIXULA_WITH_CUDA)
  foreach(maths default fast_math)
    add_library(mixula_baselines_${maths} OBJECT baseline_kernels.cu)
    mixula_configure(mixula_baselines_${maths})
    target_compile_definitions(mixula_baselines_${maths} PRIVATE MIXULA_BASELINES=${maths}_baselines)
    # GCC 16 finds one in cuRAND's own headers.
    target_compile_options(mixula_baselines_${maths} PRIVATE -Xcompiler=-Wno-unused-but-set-parameter)
    target_link_libraries(mixula_bench PRIVATE mixula_baselines_${maths})
  endforeach()
  target_compile_options(mixula_baselines_fast_math PRIVATE --use_fast_math)
  target_sources(mixula_bench PRIVATE baselines.cpp)
  target_link_libraries(mixula_bench PRIVATE mixula_cuda)
  target_compile_definitions(mixula_bench PRIVATE MIXULA_BENCH_CUDA)

  add_executable(mixula_cubin cubin.cpp targets.cpp)
  mixula_configure(mixula_cubin)
  target_link_libraries(mixula_cubin PRIVATE mixula mixula_cuda fmt::fmt)
endif()
