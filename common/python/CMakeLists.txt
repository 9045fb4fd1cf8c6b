# The interpreter of the installation whose headers and library we use, whatever is first on PATH.
pkg_get_variable(python_prefix python-3.11-embed exec_prefix)
find_program(CELLWRIGHT_PYTHON python3.11 PATHS ${python_prefix}/bin NO_DEFAULT_PATH REQUIRED)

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
  COMMAND ${CELLWRIGHT_PYTHON} -I -m compileall -q -f --invalidation-mode checked-hash ${folder}
  COMMAND ${CMAKE_COMMAND} -E touch copied.stamp
  DEPENDS ${files} ${CMAKE_CURRENT_BINARY_DIR}/files.txt
  COMMENT "Copying the Python package")
add_custom_target(cw_python ALL DEPENDS copied.stamp)

install(DIRECTORY ${folder} DESTINATION share/cellwright)

# The stock classes keep a world's layout: defs/stock and entities/stock.
set(share ${PROJECT_BINARY_DIR}/share/cellwright)
file(GLOB_RECURSE stock_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/defs/stock/* ${PROJECT_SOURCE_DIR}/entities/stock/*.py)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/stock_files.txt CONTENT "${stock_files}")
add_custom_command(OUTPUT stock.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}/defs ${share}/entities
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/defs/stock ${share}/defs/stock
  COMMAND ${CMAKE_COMMAND} -E copy_directory
    ${PROJECT_SOURCE_DIR}/entities/stock ${share}/entities/stock
  COMMAND ${CELLWRIGHT_PYTHON} -I -m compileall -q -f --invalidation-mode checked-hash
    ${share}/entities
  COMMAND ${CMAKE_COMMAND} -E touch stock.stamp
  DEPENDS ${stock_files} ${CMAKE_CURRENT_BINARY_DIR}/stock_files.txt
  COMMENT "Copying the stock classes")
add_custom_target(cw_stock ALL DEPENDS stock.stamp)
add_dependencies(cw_python cw_stock)

install(DIRECTORY ${share}/defs ${share}/entities DESTINATION share/cellwright)
