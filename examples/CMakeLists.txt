add_executable(example_ensemble ensemble.cpp)
mixula_configure(example_ensemble)
target_link_libraries(example_ensemble PRIVATE mixula::mixula)

if(MIXULA_WITH_CUDA)
  add_executable(example_own_potential own_potential.cu)
  mixula_configure(example_own_potential)
  target_link_libraries(example_own_potential PRIVATE mixula::mixula)
endif()
