# A package that works wherever it is moved: the program, the library, its headers, the examples and the manual.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET mixula_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
# This adds the toolkit's folder, which the loader seldom knows. LD_LIBRARY_PATH comes before it.
set_target_properties(mixula mixula_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS mixula EXPORT mixula-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS mixula_program)
install(DIRECTORY include/mixula TYPE INCLUDE)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/mixula)
install(FILES CHANGELOG.md CONTRIBUTING.md README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/mixula)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mixula)
install(EXPORT mixula-targets NAMESPACE mixula:: DESTINATION ${package_folder})
set(has_cuda FALSE)
if(MIXULA_WITH_CUDA)
  set(has_cuda TRUE)
endif()
configure_file(cmake/mixula-config.cmake.in package/mixula-config.cmake @ONLY)
write_basic_package_version_file(package/mixula-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
