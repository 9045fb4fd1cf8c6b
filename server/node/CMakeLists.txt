cw_library(cw_node
  SOURCES accounts.c exchange.c node.c reload.c
  USES cw_accounts cw_base_script cw_cell_script cw_gateway cw_store)
