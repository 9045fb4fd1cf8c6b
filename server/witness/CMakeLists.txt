cw_library(cw_witness
  SOURCES
    audience.c
    budget.c
    changes.c
    compose.c
    detail.c
    flights.c
    lookahead.c
  pair.c
    reckoning.c
    replica.c
    replicator.c
    sender.c
    sight.c
    temporary.c
    witness.c
  USES cw_link cw_schema cw_wire)
