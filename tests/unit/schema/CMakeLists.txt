cw_unit_test(schema_values SOURCES test_values.c world.c USES cw_schema)
cw_unit_test(schema_loader SOURCES test_loader.c world.c USES cw_schema)
