cw_unit_test(core SOURCES test_core.c)
cw_unit_test(sorting SOURCES test_sorting.c USES cw_core)
