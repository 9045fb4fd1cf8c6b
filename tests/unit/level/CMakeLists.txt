cw_library(cw_level_test_support SOURCES compiled.c probe.c USES cw_level cw_test_support)

foreach(topic map bsp tiled samples damage)
  cw_unit_test(level_${topic} SOURCES test_${topic}.c USES cw_level_test_support)
endforeach()

add_test(NAME unit.level_command COMMAND ${CELLWRIGHT_PYTHON} -B -m unittest -v test_command
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(unit.level_command PROPERTIES
  TIMEOUT 300
  ENVIRONMENT "CELLWRIGHT=$<TARGET_FILE:cellwright>"
  FAIL_REGULAR_EXPRESSION "Ran 0 tests")
