# A project of its own, since libFuzzer needs clang, and only the parsers are built.
cmake_minimum_required(VERSION 4.4)
project(mixula_fuzz LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(patterns formula/* input/* model/parameters io/check* io/column_* io/conventions io/data_file io/decimal_marks
  io/file_list io/included_files io/last_row io/mapped_file io/npy io/open_file io/other_formats io/sample_*
  io/spec_json io/staged_file io/stan_csv io/table io/text_* io/unpack threads/*)
list(TRANSFORM patterns REPLACE "(.+)" "${root}/src/\\1.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
file(CONFIGURE OUTPUT version.cpp CONTENT "#include <mixula/catalog.hpp>
std::string_view mixula::version() { return \"0\"; }
")

add_executable(mixula_fuzz main.cpp ../support/fuzz_targets.cpp ${sources} ${PROJECT_BINARY_DIR}/version.cpp)
set(MIXULA_UNITY ON)
include(${root}/cmake/Targets.cmake)
mixula_compile_by_folder(mixula_fuzz 1)
set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_features(mixula_fuzz PRIVATE cxx_std_23)
target_compile_options(mixula_fuzz PRIVATE -O1 -g1 ${checks})
target_compile_definitions(mixula_fuzz PRIVATE MIXULA_SANITIZED _GLIBCXX_ASSERTIONS)
target_include_directories(mixula_fuzz PRIVATE ${root}/include ${root}/src ${root}/tests)
target_link_options(mixula_fuzz PRIVATE ${checks})
target_link_libraries(mixula_fuzz PRIVATE fmt::fmt LibArchive::LibArchive nlohmann_json::nlohmann_json)
