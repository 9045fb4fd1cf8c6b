cw_library(cw_client_manager
  SOURCES
    calls.c
    changes.c
    driving.c
    epoch.c
    local.c
    manager.c
    markers.c
    pose.c
    presence.c
    props.c
    temporary.c
    update.c
    visual.c
    whereabouts.c
  USES cw_client_level cw_client_motion cw_client_prediction cw_client_resource cw_schema cw_wire)
