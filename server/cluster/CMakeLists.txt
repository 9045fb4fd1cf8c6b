cw_library(cw_cluster
  SOURCES
    cluster.c
    courier.c
    dossier.c
    frontier.c
    ghost_records.c
    handover.c
    haunting.c
    mesh.c
    partition.c
    plan.c
    planner.c
    porter.c
    relay.c
    sharing.c
    touches.c
  USES cw_cell)
