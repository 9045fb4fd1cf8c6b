cw_library(cw_bodies
  SOURCES
    body.c
    broad.c
    flight.c
    history.c
    obstacles.c
    physics.c
    push.c
    query.c
    scene.c
    state.c
    triggers.c
    walker.c
  USES cw_driving cw_physics)
