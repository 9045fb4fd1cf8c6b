cw_library(cw_driving SOURCES scene.c state.c step.c USES cw_physics cw_wire)
