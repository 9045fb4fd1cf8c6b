cw_library(cw_client
  SOURCES
    arguments.c data.c definitions.c driving.c entities.c requests.c session.c socket.c visual.c
  USES cw_client_manager cw_connection PkgConfig::uv)
target_include_directories(cw_client INTERFACE ${PROJECT_SOURCE_DIR}/client/include)

# What engines and other languages link. It exports the public header's names alone.
add_library(cellwright_client SHARED $<TARGET_OBJECTS:cw_client>)
target_link_libraries(cellwright_client PRIVATE cw_client_manager cw_connection PkgConfig::uv)
target_include_directories(cellwright_client INTERFACE ${PROJECT_SOURCE_DIR}/client/include)
set_target_properties(cellwright_client PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} VERSION ${PROJECT_VERSION} SOVERSION 0)

install(TARGETS cellwright_client)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client/include/cellwright TYPE INCLUDE)
