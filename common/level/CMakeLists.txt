cw_library(cw_level
  SOURCES bevel.c brush.c builder.c entity.c game.c hull.c level.c map.c map_lexer.c map_parser.c
    material.c patch.c
  USES cw_core cw_source PkgConfig::jansson PkgConfig::sodium PkgConfig::zlib PkgConfig::zstd)
