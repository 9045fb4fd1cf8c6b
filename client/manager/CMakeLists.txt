cw_library(cw_client_manager
  SOURCES calls.c changes.c driving.c local.c manager.c markers.c pose.c presence.c update.c
  USES cw_client_motion cw_client_prediction cw_client_resource cw_schema cw_wire)
