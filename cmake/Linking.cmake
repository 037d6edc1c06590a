# Where binaries are put, and how they find and share libraries.
include(GNUInstallDirs)

# The build folder is laid out like an installation, so both have one search path. To leave room for changing it,
# CMake would pad it with empty entries, which the loader takes for the working folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
  OUTPUT_VARIABLE to_libraries)
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../lib $ORIGIN/${to_libraries})
# LD_LIBRARY_PATH comes before a RUNPATH, but after an RPATH.
add_link_options(LINKER:--enable-new-dtags LINKER:--as-needed)

# Gives a shared library its own copy of libstdc++, so that it works beside a program's older one. What the two copies
# must agree on is exported, and the loader picks one definition of it for the whole process.
function(mixula_link_shared target)
  set(shared_with_program __cxa_get_globals* _Zn[wa]m* _Zd[la]Pv* _ZNSt3_V2*_categoryEv)
  list(JOIN shared_with_program "; " patterns)
  # A program's own copy of Eigen or Boost cannot replace ours either.
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: *6mixula*; mixula_*; ${patterns}; local: *; };\n")
  list(TRANSFORM shared_with_program PREPEND LINKER:--export-dynamic-symbol=)
  set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "" LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions ${shared_with_program})
  mixula_link_statically(${target})
endfunction()

# AddressSanitizer must be able to intercept libstdc++.
function(mixula_link_statically target)
  if(NOT MIXULA_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()
