cw_library(cw_connection SOURCES connection.c dialer.c login.c resumer.c uplink.c USES cw_wire)
