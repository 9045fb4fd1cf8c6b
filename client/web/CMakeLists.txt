# The pages are built only where `npm ci` has run in this folder, so the program needs no Node.
file(GLOB packages CONFIGURE_DEPENDS node_modules/.package-lock.json)
find_program(CELLWRIGHT_NODE node)
if(CELLWRIGHT_CLIENT_ONLY)
  return()
elseif(NOT packages OR NOT CELLWRIGHT_NODE)
  string(CONCAT absence "The demo's page and the inspector are left out. They need Node, and "
    "`npm ci` in client/web, which `./run build` sees to.")
  message(WARNING "${absence}")
  install(CODE "message(WARNING [[${absence}]])")
  return()
endif()

set(tool ${CELLWRIGHT_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/tools/build.js)
set(pages ${PROJECT_BINARY_DIR}/share/cellwright/pages)
file(GLOB protos ${PROJECT_SOURCE_DIR}/common/wire/*.proto)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS LIST_DIRECTORIES false pages/* tools/*)
foreach(folder "" motion prediction schema transport wire world)
  file(GLOB more CONFIGURE_DEPENDS src/${folder}/*.ts)
  list(APPEND sources ${more})
endforeach()
add_custom_command(OUTPUT pages.stamp
  COMMAND ${tool} messages
  COMMAND ${tool} pages ${pages}
  COMMAND ${CMAKE_COMMAND} -E touch pages.stamp
  DEPENDS ${sources} ${protos} ${packages}
  COMMENT "Building the pages")
add_custom_target(cw_pages ALL DEPENDS pages.stamp)
install(DIRECTORY ${pages} DESTINATION share/cellwright)
