# Both sides of each limit in docs/limits.md. The caps only catch blow-ups and hangs.
function(cw_limits_test name)
  add_test(NAME limits.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/capped 1536 120 ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment
    CELLWRIGHT=$<TARGET_FILE:cellwright>
    CELLWRIGHT_IS_SANITIZED=$<$<BOOL:${CELLWRIGHT_SANITIZE}>:1>
    PYTHONPATH=tests/limits:tests/limits/world/tests:tests/live)
  set_tests_properties(limits.${name} PROPERTIES
    TIMEOUT 300 ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
endfunction()

cw_library(cw_limits_page SOURCES page.c USES cw_source cw_test_support)

# cw_limits_program(NAME USES...): the CUnit program of test_NAME.c.
function(cw_limits_program name)
  add_executable(test_limits_${name} test_${name}.c)
  target_link_libraries(test_limits_${name} PRIVATE cw_limits_page ${ARGN})
  cw_limits_test(${name} $<TARGET_FILE:test_limits_${name}>)
endfunction()

# cw_limits_stand_in(NAME FUNCTION...): that program has a __wrap_FUNCTION in place of each.
function(cw_limits_stand_in name)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(test_limits_${name} PRIVATE ${ARGN})
endfunction()

cw_limits_program(client cw_client_test_support)
cw_limits_program(levels cw_level_test_support)
cw_limits_program(listeners cw_admin)
cw_limits_stand_in(listeners
  cw_http_open cw_udp_address cw_udp_divert uv_tcp_getpeername uv_timer_start)
cw_limits_program(queues cw_cli_loop cw_gateway)
cw_limits_stand_in(queues sendmmsg natsConnection_Connect natsConnection_FlushTimeout
  natsConnection_GetMaxPayload natsConnection_Subscribe)
cw_limits_program(services cw_accounts cw_cluster cw_store_rig)
cw_limits_program(transport cw_test_rig)
cw_limits_program(watching cw_cli_loop)
cw_limits_stand_in(watching readdir)

foreach(name definitions page programs)
  cw_limits_test(${name} ${CELLWRIGHT_PYTHON} -B -m unittest -v test_${name})
endforeach()

set(simulated) # all of the world's tests
if(CELLWRIGHT_SANITIZE)
  file(GLOB simulated CONFIGURE_DEPENDS world/tests/test_*.py)
  list(FILTER simulated EXCLUDE REGEX "/test_multitudes\\.py$")
endif()
cw_limits_test(simulated $<TARGET_FILE:cellwright> test tests/limits/world ${simulated})
