cw_library(cw_base SOURCES base.c entity.c logins.c timers.c USES cw_link cw_witness)
