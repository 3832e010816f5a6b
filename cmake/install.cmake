# `cmake --install`: the component "program", and the component "library" for find_package.

include(CMakePackageConfigHelpers)

if(TARGET teamskill)
  # The installed program goes on finding the libraries that it was linked with.
  set_target_properties(teamskill PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS teamskill COMPONENT program)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/teamskill")
install(TARGETS teamskill_ratings teamskill_sharding EXPORT teamskill-targets)
install(DIRECTORY ratings sharding DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/teamskill"
        FILES_MATCHING PATTERN "*.h")
install(EXPORT teamskill-targets NAMESPACE teamskill:: DESTINATION "${package_folder}")
write_basic_package_version_file(teamskill-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/library_dependencies.cmake cmake/teamskill-config.cmake
              "${PROJECT_BINARY_DIR}/teamskill-config-version.cmake"
        DESTINATION "${package_folder}")
