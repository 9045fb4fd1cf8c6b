cw_unit_test(script_host SOURCES test_host.c USES cw_script)
cw_unit_test(script_values SOURCES test_values.c probe.c USES cw_script)
cw_unit_test(script_loader SOURCES test_loader.c USES cw_script)
cw_unit_test(cli SOURCES test_cli.c USES cw_cli)
