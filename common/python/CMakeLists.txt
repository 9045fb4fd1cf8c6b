if(NOT TARGET PkgConfig::python)
  return()
endif()

# The program finds these files from its own path. Unit tests pass CW_SHARE_FOLDER instead.
set(folder ${PROJECT_BINARY_DIR}/share/cellwright/python)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.pyi)
# Rewritten only when a file comes or goes, so that a deleted one leaves the copy too.
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/files.txt CONTENT "${files}")

# Compiled ahead, since the host writes no bytecode and the simulator starts many interpreters.
add_custom_command(OUTPUT copied.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR} ${folder}
  COMMAND ${CMAKE_COMMAND} -E rm ${folder}/CMakeLists.txt
  COMMAND ${CELLWRIGHT_PYTHON} -I -m compileall -q -f --invalidation-mode checked-hash
    -s ${PROJECT_BINARY_DIR} ${folder}
  COMMAND ${CMAKE_COMMAND} -E touch copied.stamp
  DEPENDS ${files} ${CMAKE_CURRENT_BINARY_DIR}/files.txt
  COMMENT "Copying the Python package")
add_custom_target(cw_python ALL DEPENDS copied.stamp)
add_dependencies(cw_python cw_stock)

install(DIRECTORY ${folder} DESTINATION share/cellwright)
