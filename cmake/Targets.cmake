# The language level, warnings and private include paths of the project's own targets. What nvcc reads is C++20.
function(mixula_configure target)
  target_compile_features(${target} PRIVATE cxx_std_23 $<$<BOOL:${MIXULA_WITH_CUDA}>:cuda_std_20>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wpedantic;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 COMPILE_WARNING_AS_ERROR ${MIXULA_WERROR})
endfunction()

# Compiles the target's C++ files a folder at a time, in up to `parts` pieces. Parsing headers and instantiating their
# templates once, and not for each file, is most of what keeps the first build short. Further arguments are headers
# that most of the files include.
function(mixula_compile_by_folder target parts)
  if(NOT MIXULA_UNITY)
    # File by file, most of the sanitizers' build would go to parsing these.
    if(MIXULA_SANITIZE)
      target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional> <map>
        <random> <ranges> <sstream> <variant> <fmt/format.h> ${ARGN})
    endif()
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/embedded_headers.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    cmake_path(GET source FILENAME name)
    # By its first letter, so that a new file moves no other.
    string(SUBSTRING ${name} 0 1 letter)
    string(FIND abcdefghijklmnopqrstuvwxyz ${letter} place)
    math(EXPR part "${place} * ${parts} / 26")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${part})
  endforeach()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(MIXULA_INSTRUCTION_SETS avx512 avx2 baseline)
  # Highway takes -march=x86-64-v3 and -v4 for SSSE3, since they lack AES.
  set(MIXULA_FLAGS_avx512 -march=skylake-avx512)
  set(MIXULA_FLAGS_avx2 -march=haswell -maes)
  set(MIXULA_FLAGS_baseline -mssse3)
  # Only processors from before 2013 run it, and it would be a seventh of the first build.
  set(MIXULA_OPTIONS_baseline $<$<CONFIG:Release>:-O1>)
  if(MIXULA_THIS_MACHINE)
    include(CheckSourceRuns)
    set(levels x86-64-v4 x86-64-v3 ssse3)
    set(names ${MIXULA_INSTRUCTION_SETS})
    foreach(set level IN ZIP_LISTS names levels)
      check_source_runs(CXX "int main() { return !__builtin_cpu_supports(\"${level}\") || !__builtin_cpu_supports(\"aes\"); }"
        MIXULA_RUNS_${set})
      if(MIXULA_RUNS_${set})
        set(MIXULA_INSTRUCTION_SETS ${set})
        break()
      endif()
    endforeach()
  endif()
else()
  set(MIXULA_INSTRUCTION_SETS baseline)
endif()
# Without it GCC finishes one vector's chain of operations before it starts the next.
set(MIXULA_SIMD_OPTIONS -fschedule-insns -fsched-pressure)

# Compiles `source` into `target` once per instruction set. Each copy defines the symbol <set>_<table>, which it knows
# as MIXULA_SIMD_TABLE.
function(mixula_add_simd_source target source table)
  foreach(set IN LISTS MIXULA_INSTRUCTION_SETS)
    set(objects mixula_${table}_${set})
    add_library(${objects} OBJECT ${source})
    mixula_configure(${objects})
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${objects} PRIVATE hwy::hwy)
    target_compile_options(${objects} PRIVATE ${MIXULA_FLAGS_${set}} ${MIXULA_SIMD_OPTIONS} ${MIXULA_OPTIONS_${set}})
    target_compile_definitions(${objects} PRIVATE HWY_COMPILE_ONLY_STATIC MIXULA_SIMD_TABLE=${set}_${table})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()
