cw_unit_test(core SOURCES test_core.c)
