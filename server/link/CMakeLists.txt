cw_library(cw_link SOURCES account_message.c link.c USES cw_core cw_wire)
