cw_library(cw_cell
  SOURCES
    activity.c
    cell.c
    entity.c
    input_queue.c
    movement.c
    players.c
    pool.c
    requests.c
    spaces.c
    temporaries.c
    timers.c
    traps.c
    vehicles.c
    visibility.c
    why.c
  USES cw_interest cw_witness)
