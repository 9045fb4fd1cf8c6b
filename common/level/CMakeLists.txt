cw_library(cw_level
  SOURCES bevel.c brush.c builder.c entity.c game.c hull.c level.c material.c patch.c
    bsp.c bsp_brushes.c bsp_leaves.c bsp_lumps.c
    map.c map_lexer.c map_parser.c
    tiled.c tiled_files.c tiled_json.c tiled_layer.c tiled_shapes.c
  USES cw_core cw_source PkgConfig::jansson PkgConfig::sodium PkgConfig::zlib PkgConfig::zstd)
