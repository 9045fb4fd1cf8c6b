cw_library(cw_test_rig SOURCES rig.c USES cw_gateway cw_connection cw_test_support)

foreach(name delivery handshake session socket)
  cw_unit_test(gateway_${name} SOURCES test_${name}.c USES cw_test_rig)
endforeach()
