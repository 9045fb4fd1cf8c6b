cw_unit_test(address SOURCES test_address.c USES cw_wire)
cw_unit_test(parcel SOURCES test_parcel.c USES cw_wire)
cw_unit_test(table SOURCES test_table.c USES cw_wire)
