# Each test_*.py is a unittest file that starts the real program.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
if(CELLWRIGHT_SANITIZE)
  # These take long, and the other cluster tests run the same code.
  list(FILTER files EXCLUDE REGEX "/test_(bench_cells|cluster_bases|partition)\\.py$")
endif()
set(patience 60)
if(CELLWRIGHT_SANITIZE_THREADS)
  set(patience 300)
  # Their workloads need the server's full speed.
  list(FILTER files EXCLUDE REGEX "/test_bench(_cluster)?\\.py$")
endif()
math(EXPR file_patience "5 * ${patience}")
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "live." test ${name})
  add_test(NAME ${test} COMMAND ${CELLWRIGHT_PYTHON} -B -E -m unittest -v ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES
    TIMEOUT ${file_patience}
    ENVIRONMENT "CELLWRIGHT=$<TARGET_FILE:cellwright>;LIVE_TIMEOUT=${patience}"
    FAIL_REGULAR_EXPRESSION "Ran 0 tests")
endforeach()
