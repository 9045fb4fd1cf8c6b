cw_library(cw_core
  SOURCES alloc.c arena.c buffer.c error.c heap_pages.c id_map.c log.c names.c random.c reserve.c
    sorting.c text.c
  USES m)
