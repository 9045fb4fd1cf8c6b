cw_library(cw_base_script
  SOURCES
    cell_data.c
    classes.c
    commons.c
    entity.c
    hooks.c
    module.c
    proxy.c
    reload.c
    runtime.c
    stored.c
  USES cw_base cw_binding cw_cluster cw_persist_script)
