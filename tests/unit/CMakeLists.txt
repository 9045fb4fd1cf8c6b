pkg_check_modules(cunit REQUIRED IMPORTED_TARGET cunit)

cw_library(cw_test_support SOURCES support/suite.c USES cw_core PkgConfig::cunit)

# cw_unit_test(NAME SOURCES file... USES target...): one CUnit program, run from the project's root.
function(cw_unit_test name)
  cmake_parse_arguments(test "" "" "SOURCES;USES" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE cw_test_support ${test_USES})
  add_test(NAME unit.${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(unit.${name} PROPERTIES TIMEOUT 300)
endfunction()

cw_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
