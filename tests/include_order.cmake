# Includes point one way: a file may include only its own layer and those before it. The folders of a layer are joined
# by +. Run it with: cmake -P tests/include_order.cmake
cmake_minimum_required(VERSION 4.4)
set(layers
  include/mixula/maths include/mixula/random include/mixula/potentials include/mixula/schemes
  include/mixula+include/mixula/kernels
  src/threads src/input src/io src/report src/formula src/backend src/ranks src/mpi src/cpu src/gpu src/cuda+kernels
  src/model src/tuning src/theory src/metrics src/study src/sweep src/cli)
set(place 0)
foreach(layer IN LISTS layers)
  string(REPLACE "+" ";" folders ${layer})
  foreach(folder IN LISTS folders)
    set(place_of_${folder} ${place})
  endforeach()
  math(EXPR place "${place} + 1")
endforeach()

function(find_place file result)
  string(REGEX MATCH "^(src/[^/]+|include/mixula/[^/]+|include/mixula|kernels)/" folder ${file})
  if(NOT DEFINED place_of_${CMAKE_MATCH_1})
    message(FATAL_ERROR "${file} is in no layer; add its folder to tests/include_order.cmake")
  endif()
  set(${result} ${place_of_${CMAKE_MATCH_1}} PARENT_SCOPE)
endfunction()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
file(GLOB_RECURSE files RELATIVE ${root} ${root}/include/* ${root}/kernels/* ${root}/src/*)
list(FILTER files INCLUDE REGEX "\\.(cpp|hpp|cu|cuh)$")
foreach(file IN LISTS files)
  find_place(${file} own)
  file(STRINGS ${root}/${file} lines REGEX "^#include [<\"]")
  list(TRANSFORM lines REPLACE "^#include [<\"]([^>\"]+).*" "\\1")
  foreach(name IN LISTS lines)
    foreach(included include/${name} src/${name} kernels/${name})
      if(EXISTS ${root}/${included} AND NOT IS_DIRECTORY ${root}/${included})
        find_place(${included} other)
        if(other GREATER own)
          message(SEND_ERROR "${file} includes ${included}, which is in a later layer")
        endif()
      endif()
    endforeach()
  endforeach()
endforeach()
