cw_library(cw_physics SOURCES clip.c collision.c room.c slide.c tree.c walk.c USES cw_core)
