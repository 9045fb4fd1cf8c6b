cw_library(cw_cell_script
  SOURCES
    classes.c
    entities_view.c
    entity.c
    entity_motion.c
    entity_physics.c
    entity_sight.c
    entity_timers.c
    gameplay.c
    hooks.c
    module.c
    property.c
    queries.c
    remote.c
    runtime.c
    temporary.c
  USES cw_cell cw_script)
