cw_library(cw_witness
  SOURCES
    audience.c
    budget.c
    changes.c
    compose.c
    detail.c
    flights.c
    pair.c
    replica.c
    replicator.c
    sender.c
    sight.c
    track.c
    witness.c
  USES cw_link cw_schema cw_wire)
