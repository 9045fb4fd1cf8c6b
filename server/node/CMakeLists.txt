cw_library(cw_node
  SOURCES accounts.c counters.c exchange.c member.c node.c reload.c
  USES cw_accounts cw_base_script cw_cell_script cw_cluster cw_gateway cw_store)
