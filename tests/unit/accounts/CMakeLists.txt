cw_unit_test(guard SOURCES test_guard.c USES cw_credentials)
cw_unit_test(token SOURCES test_token.c USES cw_credentials)
