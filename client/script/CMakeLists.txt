if(NOT TARGET PkgConfig::python)
  return()
endif()

cw_library(cw_client_script
  SOURCES
    classes.c client_only.c driving.c entity.c entity_map.c entity_pose.c entity_properties.c
    events.c model.c module.c placed.c remote.c scripts.c timers.c visual.c
  USES cw_client cw_script)
