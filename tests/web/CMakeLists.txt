# The TypeScript client's tests are in client/web/test. Like its pages, they need `npm ci` there.
if(NOT TARGET cw_pages)
  return()
endif()

add_executable(replay_trace replay_trace.c)
target_link_libraries(replay_trace PRIVATE cw_client cw_output)

set(package ${PROJECT_SOURCE_DIR}/client/web)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${package}/test/*.ts)
add_custom_command(OUTPUT tests.stamp
  COMMAND ${CELLWRIGHT_NODE} ${package}/tools/build.js tests ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch tests.stamp
  DEPENDS ${sources} ${PROJECT_BINARY_DIR}/client/web/pages.stamp
  COMMENT "Bundling the TypeScript tests")
add_custom_target(cw_web_tests ALL DEPENDS tests.stamp)
add_dependencies(cw_web_tests cw_pages cellwright replay_trace)

set(environment
  CELLWRIGHT=$<TARGET_FILE:cellwright> CELLWRIGHT_REPLAY=$<TARGET_FILE:replay_trace>
  CELLWRIGHT_ROOT=${PROJECT_SOURCE_DIR} NODE_PATH=${package}/node_modules)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${package}/test ${package}/test/*.test.ts)
if(CELLWRIGHT_SANITIZE)
  list(FILTER tests EXCLUDE REGEX "\\.browser\\.|^package\\.")
endif()
foreach(file ${tests})
  string(REPLACE .test.ts "" name ${file})
  add_test(NAME web.${name} COMMAND ${CELLWRIGHT_NODE} --enable-source-maps ${name}.test.cjs)
  set_tests_properties(web.${name} PROPERTIES TIMEOUT 400 ENVIRONMENT "${environment}")
endforeach()
