find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_executable(mixula_tests
  calibration_test.cpp
  command_line_test.cpp
  divergence_test.cpp
  estimates_test.cpp
  io_test.cpp
  law_test.cpp
  memory_test.cpp
  model_test.cpp
  noise_test.cpp
  schemes_test.cpp
  simd_test.cpp
  spec_test.cpp
  stepping_test.cpp
  support/backends.cpp
  support/files.cpp
  support/plain.cpp
  support/program.cpp
  support/trajectories.cpp)
if(MIXULA_WITH_CUDA)
  target_sources(mixula_tests PRIVATE compiler_test.cpp stepper_test.cu)
endif()
mixula_configure(mixula_tests)
mixula_add_simd_source(mixula_tests support/simd_probe.cpp probe)
target_include_directories(mixula_tests PRIVATE .)
target_link_libraries(mixula_tests PRIVATE
  mixula GTest::gmock_main hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
target_compile_definitions(mixula_tests PRIVATE
  MIXULA_DEFAULT_PROGRAM="$<TARGET_FILE:mixula_program>" MIXULA_DEFAULT_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/reference")
target_compile_options(mixula_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
add_dependencies(mixula_tests mixula_program)
gtest_discover_tests(mixula_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

foreach(set IN LISTS MIXULA_INSTRUCTION_SETS)
  add_test(NAME InstructionSets.${set}SharesNoCode
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=$<TARGET_OBJECTS:mixula_kernels_${set}>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/no_shared_code.cmake)
endforeach()
