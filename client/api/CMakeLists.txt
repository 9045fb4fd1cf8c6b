cw_library(cw_client
  SOURCES
    arguments.c data.c definitions.c driving.c entities.c lookahead.c requests.c
    session.c socket.c visual.c
  USES cw_client_manager cw_connection PkgConfig::uv)
target_include_directories(cw_client INTERFACE ${PROJECT_SOURCE_DIR}/client/include)

# What engines and other languages link. It exports the public header's names alone.
add_library(cellwright_client SHARED $<TARGET_OBJECTS:cw_client>)
target_link_libraries(cellwright_client PRIVATE cw_client_manager cw_connection PkgConfig::uv)
target_link_options(cellwright_client PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.ver)
target_include_directories(cellwright_client INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(cellwright_client PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} VERSION ${PROJECT_VERSION} SOVERSION 0
  EXPORT_NAME client LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.ver)

install(TARGETS cellwright_client EXPORT cellwright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client/include/cellwright TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client/examples DESTINATION share/cellwright
  PATTERN __pycache__ EXCLUDE)

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/cellwright)
install(EXPORT cellwright NAMESPACE cellwright:: FILE cellwright-config.cmake
  DESTINATION ${package})
write_basic_package_version_file(cellwright-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cellwright-config-version.cmake DESTINATION ${package})

# Its paths start from the file itself, since the prefix may be chosen only when installing.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cellwright-client.pc.in cellwright-client.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cellwright-client.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
