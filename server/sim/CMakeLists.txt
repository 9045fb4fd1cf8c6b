cw_library(cw_sim
  SOURCES client_methods.c clients.c module.c network.c recording.c restart.c settle.c sim.c
  USES cw_client cw_client_script cw_output cw_node)
