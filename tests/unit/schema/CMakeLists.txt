cw_unit_test(schema_values SOURCES test_values.c world.c USES cw_schema)
cw_unit_test(schema_loader SOURCES test_loader.c world.c USES cw_schema)
cw_unit_test(schema_sections SOURCES test_sections.c world.c USES cw_schema)
cw_unit_test(schema_encoding_page SOURCES test_encoding_page.c world.c USES cw_schema)
cw_unit_test(schema_stock SOURCES test_stock.c world.c USES cw_placement)

add_test(NAME unit.schema_definitions
  COMMAND ${CELLWRIGHT_PYTHON} -B -m unittest -v test_definitions
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(unit.schema_definitions PROPERTIES
  TIMEOUT 300
  ENVIRONMENT "CELLWRIGHT=$<TARGET_FILE:cellwright>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/live"
  FAIL_REGULAR_EXPRESSION "Ran 0 tests")
