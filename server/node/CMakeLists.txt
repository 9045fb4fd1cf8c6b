cw_library(cw_node
  SOURCES
    accounts.c
    base_commons.c
    commons.c
    counters.c
    counters_script.c
    exchange.c
    guest_book.c
    joint_reload.c
    member.c
    node.c
    reload.c
  USES cw_accounts cw_base_script cw_cell_script cw_cluster cw_commons cw_gateway cw_store)
