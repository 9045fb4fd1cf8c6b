cw_library(cw_sim
  SOURCES
    client_methods.c
    clients.c
    cluster_methods.c
    cluster_tick.c
    link_methods.c
    module.c
    network.c
    ownership.c
    recording.c
    restart.c
    servers.c
    settle.c
    sim.c
  USES cw_client cw_client_script cw_output cw_node)
