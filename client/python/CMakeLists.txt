if(NOT TARGET PkgConfig::python)
  return()
endif()

# It takes those two libraries' objects, since linking them would bring in a second libpython.
add_library(cw_native MODULE EXCLUDE_FROM_ALL
  events.c module.c session.c $<TARGET_OBJECTS:cw_client_script> $<TARGET_OBJECTS:cw_script>)
target_include_directories(cw_native SYSTEM PRIVATE ${python_INCLUDE_DIRS})
target_link_libraries(cw_native PRIVATE cw_client)
target_link_options(cw_native PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.ver)
set_target_properties(cw_native PROPERTIES PREFIX "" OUTPUT_NAME modules)

set(tag cp311-cp311-linux_${CMAKE_SYSTEM_PROCESSOR})
set(content ${CMAKE_CURRENT_BINARY_DIR}/content)
configure_file(wheel.cmake.in wheel.cmake @ONLY)
set(always)
if(CELLWRIGHT_WHEEL)
  set(always ALL)
endif()
add_custom_target(wheel ${always}
  COMMAND ${CMAKE_COMMAND} -Dlibrary=$<TARGET_FILE:cw_native> -P wheel.cmake
  COMMENT "Packing the wheel")
add_dependencies(wheel cw_native)
