cw_library(cw_client_level
  SOURCES levels.c scenery.c
  USES cw_physics cw_client_resource cw_level cw_placement cw_wire)
