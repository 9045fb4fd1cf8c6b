cw_unit_test(cell_motion SOURCES test_motion_codec.c USES cw_wire)
cw_unit_test(cell_requests SOURCES test_requests.c USES cw_cell)
