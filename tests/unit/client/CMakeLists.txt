cw_library(cw_client_test_support SOURCES stage.c USES cw_client cw_test_support)

cw_unit_test(client_api SOURCES test_api.c USES cw_client_test_support)
cw_unit_test(client_levels SOURCES test_levels.c USES cw_client_test_support)
cw_unit_test(client_manager SOURCES test_manager.c USES cw_client_test_support)
cw_unit_test(client_motion SOURCES test_motion.c USES cw_client_test_support)
cw_unit_test(client_resources SOURCES test_resources.c USES cw_client_test_support)
cw_unit_test(client_scripts SOURCES test_scripts.c USES cw_client_test_support cw_client_script)
cw_unit_test(client_visual SOURCES test_visual.c USES cw_client_test_support)

# The manual's example, built as an engine would build it: with the header and the shared library.
set(manual ${PROJECT_SOURCE_DIR}/docs/c-client.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
if(NOT text MATCHES "```c\n([^`]*)```")
  message(FATAL_ERROR "${manual} has lost its example")
endif()
file(CONFIGURE OUTPUT example.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(client_example ${CMAKE_CURRENT_BINARY_DIR}/example.c)
target_link_libraries(client_example PRIVATE cellwright_client)

add_test(NAME live.client COMMAND ${CELLWRIGHT_PYTHON} -B -m unittest -v test_commands
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment
  CELLWRIGHT=$<TARGET_FILE:cellwright>
  CLIENT_EXAMPLE=$<TARGET_FILE:client_example>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/live)
set_tests_properties(live.client PROPERTIES
  TIMEOUT 300 ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
cw_unit_test(client_predictor SOURCES test_predictor.c USES cw_client_prediction)
