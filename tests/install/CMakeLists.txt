# cw_install_test(NAME MODULES VARIABLE=VALUE...): unittest modules that use the live tests' harness.
function(cw_install_test name modules)
  add_test(NAME install.${name} COMMAND ${CELLWRIGHT_PYTHON} -B -m unittest -v ${modules}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
    CELLWRIGHT=$<TARGET_FILE:cellwright> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/live ${ARGN})
  set_tests_properties(install.${name} PROPERTIES
    TIMEOUT 600 ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
endfunction()

add_custom_target(cw_native_for_tests ALL DEPENDS cw_native)

if(CELLWRIGHT_SANITIZE)
  # Python is not built with it, so it has to be loaded first.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
  cw_install_test(wheel test_wheel SANITIZER=${sanitizer})
else()
  cw_install_test(wheel test_wheel)
  cw_install_test(fresh_clone "test_c_client;test_server") # it makes a build of its own
endif()

# The tests build these against an installation. Here they get the project's warnings and linters.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE definitions CONFIGURE_DEPENDS typed/defs/*)
add_custom_command(OUTPUT ${generated}/world.h
  COMMAND cellwright generate c ${CMAKE_CURRENT_SOURCE_DIR}/typed --out ${generated}
  DEPENDS cellwright ${definitions})
add_library(cw_client_samples OBJECT
  ${PROJECT_SOURCE_DIR}/client/examples/c/watch.c typed/client.c ${generated}/world.h)
target_include_directories(cw_client_samples SYSTEM PRIVATE ${generated})
target_link_libraries(cw_client_samples PRIVATE cellwright_client)
