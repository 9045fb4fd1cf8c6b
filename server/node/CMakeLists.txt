cw_library(cw_node SOURCES accounts.c node.c USES cw_accounts cw_cell_script cw_gateway cw_store)
