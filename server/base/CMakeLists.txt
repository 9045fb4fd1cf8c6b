cw_library(cw_base SOURCES base.c entity.c logins.c pack.c timers.c USES cw_link cw_witness)
