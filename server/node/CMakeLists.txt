cw_library(cw_node SOURCES node.c USES cw_cell_script cw_gateway cw_store)
