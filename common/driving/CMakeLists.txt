cw_library(cw_driving SOURCES state.c step.c vicinity.c USES cw_physics cw_wire)
