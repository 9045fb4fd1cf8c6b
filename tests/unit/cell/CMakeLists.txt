cw_unit_test(cell_motion SOURCES test_motion_codec.c USES cw_wire)
cw_unit_test(cell_requests SOURCES test_requests.c USES cw_cell)
cw_unit_test(cell_inputs SOURCES test_inputs.c USES cw_cell)
cw_unit_test(cell_pack SOURCES test_pack.c USES cw_cell)
