cw_library(cw_commons
  SOURCES
    almanac.c
    atlas.c
    base_audit.c
    base_lines.c
    base_orders.c
    base_post.c
    cell_orders.c
    cell_post.c
    chorus.c
    directory.c
    id_blocks.c
    stored_index.c
  USES cw_base cw_cluster)
