cw_library(cw_link SOURCES link.c USES cw_core)
