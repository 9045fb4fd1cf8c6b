cw_library(cw_client_motion SOURCES server_clock.c track.c USES cw_wire)
