find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(compiler_test|simd_probe).cpp$")
add_executable(mixula_tests ${sources})
if(MIXULA_WITH_CUDA)
  target_sources(mixula_tests PRIVATE compiler_test.cpp library_test.cu stepper_test.cu)
  target_link_libraries(mixula_tests PRIVATE mixula_cuda)
endif()
mixula_configure(mixula_tests)
mixula_compile_by_folder(mixula_tests 4 <gmock/gmock.h>)
mixula_add_simd_source(mixula_tests support/simd_probe.cpp probe)
target_include_directories(mixula_tests PRIVATE .)
target_link_libraries(mixula_tests PRIVATE
  mixula fmt::fmt GTest::gmock_main hwy::hwy LibArchive::LibArchive nlohmann_json::nlohmann_json)
target_compile_definitions(mixula_tests PRIVATE
  MIXULA_DEFAULT_PROGRAM="$<TARGET_FILE:mixula_program>" MIXULA_DEFAULT_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/reference")
# Sanitizers check the library and the program. In the tests' own code they would double the time to compile it.
target_compile_options(mixula_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-shadow;$<IF:$<BOOL:${MIXULA_SANITIZE}>,-g0;-fno-sanitize=all,-O1>>")
add_dependencies(mixula_tests mixula_program)
gtest_discover_tests(mixula_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME Includes.PointOneWay COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake)

# `make fuzz` links it. Here it is only kept compiling.
add_library(mixula_fuzz_main OBJECT fuzz/main.cpp)
mixula_configure(mixula_fuzz_main)
target_include_directories(mixula_fuzz_main PRIVATE .)

file(GLOB simd_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cpu/simd/*.cpp)
foreach(source IN LISTS simd_sources)
  cmake_path(GET source STEM table)
  foreach(set IN LISTS MIXULA_INSTRUCTION_SETS)
    add_test(NAME InstructionSets.${set}_${table}SharesNoCode
      COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=$<TARGET_OBJECTS:mixula_${table}_${set}>
              -P ${CMAKE_CURRENT_SOURCE_DIR}/no_shared_code.cmake)
  endforeach()
endforeach()
