cw_library(cw_schema
  SOURCES check.c codec.c compare.c edit.c keys.c schema.c value.c
    load/bots.c load/classnames.c load/defaults.c load/definition.c load/digest.c load/extends.c
    load/flatten.c load/layout.c load/misnamed.c
    load/literal.c load/loader.c load/members.c load/parts.c load/reserved.c load/types.c
    load/wire.c
  USES cw_core cw_source PkgConfig::sodium ${CMAKE_DL_LIBS})
add_dependencies(cw_schema cw_stock)

cw_library(cw_placement SOURCES placement/conversion.c placement/fate.c USES cw_schema cw_level)

# The stock classes keep a world's layout: defs/stock and entities/stock. Even a client with no
# Python needs the scripts, since they decide which parts each type has.
set(share ${PROJECT_BINARY_DIR}/share/cellwright)
file(GLOB_RECURSE stock_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/defs/stock/* ${PROJECT_SOURCE_DIR}/entities/stock/*.py)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/stock_files.txt CONTENT "${stock_files}")
set(compile)
if(TARGET PkgConfig::python)
  set(compile COMMAND ${CELLWRIGHT_PYTHON} -I -m compileall -q -f --invalidation-mode checked-hash
    -s ${PROJECT_BINARY_DIR} ${share}/entities)
endif()
add_custom_command(OUTPUT stock.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}/defs ${share}/entities
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/defs/stock ${share}/defs/stock
  COMMAND ${CMAKE_COMMAND} -E copy_directory
    ${PROJECT_SOURCE_DIR}/entities/stock ${share}/entities/stock
  ${compile}
  COMMAND ${CMAKE_COMMAND} -E touch stock.stamp
  DEPENDS ${stock_files} ${CMAKE_CURRENT_BINARY_DIR}/stock_files.txt
  COMMENT "Copying the stock classes")
add_custom_target(cw_stock ALL DEPENDS stock.stamp)

install(DIRECTORY ${share}/defs ${share}/entities DESTINATION share/cellwright)
