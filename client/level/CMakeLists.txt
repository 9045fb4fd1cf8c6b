cw_library(cw_client_level SOURCES levels.c USES cw_client_resource cw_schema cw_wire)
