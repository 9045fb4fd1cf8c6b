cw_library(cw_client_test_support SOURCES stage.c USES cw_client cw_test_support)

cw_unit_test(client_api SOURCES test_api.c USES cw_client_test_support)
cw_unit_test(client_levels SOURCES test_levels.c USES cw_client_test_support)
cw_unit_test(client_manager SOURCES test_manager.c USES cw_client_test_support)
cw_unit_test(client_motion SOURCES test_motion.c USES cw_client_test_support)
cw_unit_test(client_resources SOURCES test_resources.c USES cw_client_test_support)
cw_unit_test(client_scripts SOURCES test_scripts.c USES cw_client_test_support cw_client_script)
cw_unit_test(client_visual SOURCES test_visual.c USES cw_client_test_support)

add_test(NAME live.client COMMAND ${CELLWRIGHT_PYTHON} -B -m unittest -v test_commands
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment
  CELLWRIGHT=$<TARGET_FILE:cellwright>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/live)
set_tests_properties(live.client PROPERTIES
  TIMEOUT 300 ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
cw_unit_test(client_predictor SOURCES test_predictor.c USES cw_client_prediction)
